#pragma once

#include <array>
#include <optional>
#include <vector>

#include "base/context.h"
#include "base/tensor.h"
#include "kernels/nms/box.h"

namespace halfbox {

// The defaults are what ONNX gives to absent inputs.
struct NmsOptions {
  bool centre_boxes = false;
  int64_t max_per_class = 0;
  float iou_threshold = 0;
  std::optional<float> score_threshold;
};

struct ClassIds {
  const int64_t* values;
  size_t count;
};

struct NmsInput {
  FloatTensor boxes;   // [batches, boxes, 4]
  FloatTensor scores;  // [batches, classes, boxes]
  // One id per box of every batch. Boxes with different ids never suppress each other, while the
  // ranking and the limit span all ids.
  std::optional<ClassIds> class_ids;
};

void check_nms(const NmsInput& input, const NmsOptions& options);

HALFBOX_SHARED inline Box read_box(Floats values, bool centre_box) {
  return centre_box ? Box::from_centre(values[0], values[1], values[2], values[3])
                    : Box::from_corners(values[0], values[1], values[2], values[3]);
}

// Batch, class and box.
using NmsRow = std::array<int64_t, 3>;

// ONNX's NonMaxSuppression. Rows are ordered by batch, class and falling score, then by index.
std::vector<NmsRow> nms(const Context& context, const NmsInput& input, const NmsOptions& options);

}  // namespace halfbox
