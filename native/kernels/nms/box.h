#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "base/shared.h"

namespace halfbox {

// NMS treats both axes alike, so x and y may trade places.
struct Box {
  float x1, y1, x2, y2;

  HALFBOX_SHARED float area() const { return (x2 - x1) * (y2 - y1); }

  HALFBOX_SHARED static Box from_corners(float xa, float ya, float xb, float yb) {
    // Unlike std::min and std::max, this keeps a NaN in the box, whose area is then NaN.
    const bool flip_x = xa >= xb;
    const bool flip_y = ya >= yb;
    return {flip_x ? xb : xa, flip_y ? yb : ya, flip_x ? xa : xb, flip_y ? ya : yb};
  }

  // A negative size is not repaired: such a box overlaps nothing.
  HALFBOX_SHARED static Box from_centre(float x, float y, float width, float height) {
    return {x - width / 2, y - height / 2, x + width / 2, y + height / 2};
  }
};

// The order of these fp32 operations is ONNX Runtime's. Any other flips borderline pairs.
HALFBOX_SHARED inline bool overlaps(const Box& a, const Box& b, float iou_threshold) {
  const float width = std::min(a.x2, b.x2) - std::max(a.x1, b.x1);
  const float height = std::min(a.y2, b.y2) - std::max(a.y1, b.y1);
  if (width <= 0 || height <= 0) return false;
  const float intersection = width * height;
  return intersection / (a.area() + b.area() - intersection) > iou_threshold;
}

// Boxes laid out for vector loads. Unused lanes hold empty boxes, which overlap nothing.
struct alignas(64) BoxBlock {
  static constexpr size_t kSize = 16;
  float x1[kSize], y1[kSize], x2[kSize], y2[kSize], area[kSize];

  void set(size_t lane, const Box& box) {
    x1[lane] = box.x1;
    y1[lane] = box.y1;
    x2[lane] = box.x2;
    y2[lane] = box.y2;
    area[lane] = box.area();
  }
};

struct Candidate {
  Box box;
  float score;
  // Only candidates of one group suppress each other.
  int64_t group;
};

}  // namespace halfbox
