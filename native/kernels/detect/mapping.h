// From the network input back to the image.
#pragma once

#include <algorithm>
#include <array>

#include "kernels/rotated/box.h"

namespace halfbox {

struct Size {
  float height, width;
};

HALFBOX_SHARED inline Box grown(const Box& box, Size by) {
  return {box.x1, box.y1, box.x2 + by.width, box.y2 + by.height};
}

struct Mapping {
  float left, top, x_scale, y_scale;

  // For an image scaled to fit the network input and centred on it, with the padding left
  // unrounded.
  static Mapping centred(Size image, Size network_input) {
    const float scale =
        std::min(network_input.height / image.height, network_input.width / image.width);
    return {(network_input.width - image.width * scale) / 2,
            (network_input.height - image.height * scale) / 2, scale, scale};
  }

  static Mapping stretched(Size image, Size network_input) {
    return {0, 0, network_input.width / image.width, network_input.height / image.height};
  }

  HALFBOX_SHARED Box apply(const Box& box) const {
    return {(box.x1 - left) / x_scale, (box.y1 - top) / y_scale, (box.x2 - left) / x_scale,
            (box.y2 - top) / y_scale};
  }

  // The two scales must be alike, or the result would be no rectangle.
  HALFBOX_SHARED RotatedBox apply_rotated(const RotatedBox& box) const {
    return {(box.x - left) / x_scale, (box.y - top) / y_scale, box.width / x_scale,
            box.height / y_scale, box.angle};
  }
};

struct ToImage {
  // In the order in which they apply. The unused ones change nothing.
  std::array<Mapping, 2> mappings{{{0, 0, 1, 1}, {0, 0, 1, 1}}};
  bool clips = false;
  Size image{};

  // One pixel of the image, in the network input.
  Size pixel() const {
    return {mappings[0].y_scale * mappings[1].y_scale, mappings[0].x_scale * mappings[1].x_scale};
  }

  HALFBOX_SHARED RotatedBox apply_rotated(const RotatedBox& in_network_input) const {
    return mappings[1].apply_rotated(mappings[0].apply_rotated(in_network_input));
  }

  HALFBOX_SHARED Box apply(const Box& in_network_input) const {
    return clipped(mappings[1].apply(mappings[0].apply(in_network_input)));
  }

  HALFBOX_SHARED Box clipped(const Box& box) const {
    if (!clips) return box;
    const auto within = [](float value, float end) { return std::max(0.0F, std::min(value, end)); };
    return {within(box.x1, image.width), within(box.y1, image.height), within(box.x2, image.width),
            within(box.y2, image.height)};
  }
};

}  // namespace halfbox
