// From the network's canvas back to the picture.
#pragma once

#include <algorithm>

#include "kernels/nms/box.h"

namespace halfbox {

struct Size {
  float height, width;
};

struct Mapping {
  float left, top, x_scale, y_scale;

  // For a picture scaled to fit the canvas and centred on it, with the padding left unrounded.
  static Mapping centred(Size picture, Size canvas) {
    const float scale = std::min(canvas.height / picture.height, canvas.width / picture.width);
    return {(canvas.width - picture.width * scale) / 2,
            (canvas.height - picture.height * scale) / 2, scale, scale};
  }

  static Mapping stretched(Size picture, Size canvas) {
    return {0, 0, canvas.width / picture.width, canvas.height / picture.height};
  }

  Box apply(const Box& box) const {
    return {(box.x1 - left) / x_scale, (box.y1 - top) / y_scale, (box.x2 - left) / x_scale,
            (box.y2 - top) / y_scale};
  }
};

inline Box clip(const Box& box, Size size) {
  const auto within = [](float value, float end) { return std::max(0.0F, std::min(value, end)); };
  return {within(box.x1, size.width), within(box.y1, size.height), within(box.x2, size.width),
          within(box.y2, size.height)};
}

}  // namespace halfbox
