// From the network's canvas back to the picture.
#pragma once

#include <algorithm>
#include <array>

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

  HALFBOX_SHARED Box apply(const Box& box) const {
    return {(box.x1 - left) / x_scale, (box.y1 - top) / y_scale, (box.x2 - left) / x_scale,
            (box.y2 - top) / y_scale};
  }
};

struct ToPicture {
  // In the order in which they apply. The unused ones change nothing.
  std::array<Mapping, 2> mappings{{{0, 0, 1, 1}, {0, 0, 1, 1}}};
  bool clips = false;
  Size picture{};

  // One pixel of the picture, on the canvas.
  Size pixel() const {
    return {mappings[0].y_scale * mappings[1].y_scale, mappings[0].x_scale * mappings[1].x_scale};
  }

  HALFBOX_SHARED Box apply(const Box& on_canvas) const {
    const Box box = mappings[1].apply(mappings[0].apply(on_canvas));
    if (!clips) return box;
    const auto within = [](float value, float end) { return std::max(0.0F, std::min(value, end)); };
    return {within(box.x1, picture.width), within(box.y1, picture.height),
            within(box.x2, picture.width), within(box.y2, picture.height)};
  }
};

}  // namespace halfbox
