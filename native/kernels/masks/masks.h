// Instance masks. An object's logits are the sum of some prototype planes, each times one of its
// coefficients. A pixel is on the object where they are above zero, sampled bilinearly.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "base/context.h"
#include "base/tensor.h"
#include "kernels/nms/box.h"

namespace halfbox {

// One side of the image, and the stretch of the network input that it was drawn on.
struct PlacedSide {
  int64_t image, network_input, start, length;
};

// From the image's pixels to the prototypes' cells, along one axis.
struct MaskAxis {
  struct Tap {
    uint32_t first, second;
    // The second cell's.
    float share;
  };

  MaskAxis(const PlacedSide& side, int64_t cells);

  HALFBOX_SHARED Tap tap(uint32_t pixel) const {
    const float exact = (static_cast<float>(pixel) + 0.5F) * step + start;
    const float at =
        std::min(std::max(exact, static_cast<float>(lowest)), static_cast<float>(highest));
    const auto first = static_cast<uint32_t>(at);
    return {first, std::min(first + 1, highest), at - static_cast<float>(first)};
  }

  uint32_t cells;
  // The cells that lie on the image. Those on the padding have no say.
  uint32_t lowest, highest;
  float start, step;
};

// The pixels with x1 <= column < x2 and y1 <= row < y2, which lie row by row from `offset` on.
struct MaskWindow {
  uint32_t x, y, width, height;
  size_t offset;
};

// One image's prototypes, and `channels` coefficients for each object.
struct MaskSource {
  HALFBOX_SHARED size_t plane() const { return size_t{rows.cells} * columns.cells; }

  HALFBOX_SHARED float logit(size_t object, size_t row, size_t column) const {
    const Floats cell = prototypes + (row * columns.cells + column);
    float sum = 0;
    for (size_t i = 0; i < channels; ++i)
      sum += coefficients[object * channels + i] * cell[i * plane()];
    return sum;
  }

  // `logit_at(row, column)` gives the object's logit in a cell.
  template <class Logits>
  HALFBOX_SHARED bool covers(uint32_t x, uint32_t y, const Logits& logit_at) const {
    const MaskAxis::Tap across = columns.tap(x);
    const MaskAxis::Tap down = rows.tap(y);
    const auto along = [&](uint32_t row) {
      const float left = logit_at(row, across.first);
      return left + (logit_at(row, across.second) - left) * across.share;
    };
    const float upper = along(down.first);
    return upper + (along(down.second) - upper) * down.share > 0;
  }

  Floats prototypes;
  const float* coefficients;
  size_t channels;
  MaskAxis rows, columns;
};

struct MaskPlan {
  // The prototypes are [batch, channels, height, width], and span the network input. The boxes are
  // in the image's pixels, and in the host's memory. The coefficients are fp32 [boxes, channels].
  MaskPlan(const FloatTensor& prototypes, int64_t batch_index, const FloatTensor& coefficients,
           const std::vector<Box>& boxes, const PlacedSide& rows, const PlacedSide& columns);

  MaskSource source;
  std::vector<MaskWindow> windows;
  // Of all the windows, with one for each pixel.
  size_t bytes = 0;
};

// Writes 1 on each object and 0 elsewhere in its window.
void draw_masks(const Context& context, const MaskPlan& plan, uint8_t* output);
void draw_masks_reference(const MaskPlan& plan, uint8_t* output);

}  // namespace halfbox
