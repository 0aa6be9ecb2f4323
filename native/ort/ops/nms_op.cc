#include "kernels/nms/nms.h"
#include "ort/ops/domain.h"

namespace halfbox::ort {
namespace {

enum Input : size_t { kBoxes, kScores, kMaxPerClass, kIouThreshold, kScoreThreshold, kClassIds };

Kernel create_kernel(const Attributes& attributes) {
  return [centre_boxes = attributes.flag("center_point_box")](const Call& call) {
    NmsInput input{call.input(kBoxes).float_tensor(), call.input(kScores).float_tensor(), {}};
    if (const auto ids = call.optional_input(kClassIds)) {
      input.class_ids = ClassIds{static_cast<const int64_t*>(ids->data), ids->count()};
    }
    const NmsOptions options{
        centre_boxes, call.scalar<int64_t>(kMaxPerClass, "max_output_boxes_per_class").value_or(0),
        call.scalar<float>(kIouThreshold, "iou_threshold").value_or(0),
        call.scalar<float>(kScoreThreshold, "score_threshold")};
    const std::vector<NmsRow> rows = nms(call.kernel_context(), input, options);
    auto* output =
        static_cast<int64_t*>(call.output(0, {static_cast<int64_t>(rows.size()), 3}).data);
    for (const NmsRow& row : rows) output = std::copy(row.begin(), row.end(), output);
  };
}

}  // namespace

Signature nms_signature(ElementType boxes, ElementType scores) {
  return {"NonMaxSuppression",
          {{boxes},
           {scores},
           {kInt64, kOptional},
           {kFloat32, kOptional},
           {kFloat32, kOptional},
           {kInt64, kOptional}},
          {{kInt64}},
          create_kernel};
}

}  // namespace halfbox::ort
