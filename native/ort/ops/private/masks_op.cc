// One image's masks, each for the pixels of its box, end to end. lib/tasks/segment.ts writes it.
#include "ort/ops/domain.h"

namespace halfbox::ort {
namespace {

enum Input : size_t { kPlacement, kImageSize, kBoxes, kCoefficients, kPrototypes };

std::vector<Box> read_boxes(const Call& call) {
  const TensorView tensor = call.input(kBoxes);
  require(tensor.shape.size() == 2 && tensor.shape[1] == 4,
          "the boxes must be [count, 4]; received ", tensor.shape);
  const Floats edges = tensor.floats();
  std::vector<Box> boxes;
  for (size_t i = 0; i < tensor.count(); i += 4)
    boxes.push_back({edges[i], edges[i + 1], edges[i + 2], edges[i + 3]});
  return boxes;
}

// The placement is Letterbox's, and the size is Detect's `clip`. Both start with the height.
PlacedSide read_side(const Call& call, size_t axis) {
  const auto placement = call.values<int64_t>(kPlacement, 6, "placement");
  const auto size = call.values<float>(kImageSize, 2, "image_size");
  require(placement && size && (*size)[axis] >= 1 && (*size)[axis] < 0x1p31F,
          "the image needs a placement and a size");
  return {static_cast<int64_t>((*size)[axis]), (*placement)[axis], (*placement)[2 + axis],
          (*placement)[4 + axis]};
}

Kernel create_kernel(const Attributes& attributes) {
  const int64_t most_bytes = attributes.integer("most_bytes", 0);
  require(most_bytes > 0 && most_bytes <= INT32_MAX, "most_bytes must be from 1 to 2^31 - 1");
  return [most_bytes, batch_index = attributes.integer("batch_index", 0)](const Call& call) {
    const MaskPlan plan(call.input(kPrototypes).float_tensor(), batch_index,
                        call.input(kCoefficients).float_tensor(), read_boxes(call),
                        read_side(call, 0), read_side(call, 1));
    // Too many give no bytes and no error, which would fail the other images of the batch too.
    const auto bytes = static_cast<int64_t>(plan.bytes);
    const TensorView output = call.output(0, {bytes <= most_bytes ? bytes : 0});
    if (output.count() > 0) call.kernels()->draw_masks(plan, static_cast<uint8_t*>(output.data));
  };
}

}  // namespace

Signature masks_signature(ElementType prototypes) {
  return {"Masks",
          {setting(kInt64, kRequired),
           setting(kFloat32, kRequired),
           setting(kFloat32, kRequired),
           {kFloat32},
           {prototypes}},
          {{kUint8}},
          create_kernel};
}

}  // namespace halfbox::ort
