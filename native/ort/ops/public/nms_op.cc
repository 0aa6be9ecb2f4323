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
    call.kernels()->nms(input, options, [&](size_t count) {
      return static_cast<int64_t*>(call.output(0, {static_cast<int64_t>(count), 3}).data);
    });
  };
}

}  // namespace

Signature nms_signature(ElementType boxes, ElementType scores) {
  return {"NonMaxSuppression",
          {{boxes},
           {scores},
           setting(kInt64),
           setting(kFloat32),
           setting(kFloat32),
           {kInt64, kOptional}},
          {{kInt64}},
          create_kernel};
}

}  // namespace halfbox::ort
