// Pillow resizes the rows and then the columns, in fixed point, and rounds to 8 bits after each.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/shared.h"

namespace halfbox {

// The source positions under one output position's triangle.
struct PixelWindow {
  static constexpr int kFractionBits = 22;

  size_t first, count, first_weight;

  HALFBOX_SHARED uint8_t blend(const int32_t* weights, const uint8_t* values, size_t step) const {
    int64_t sum = int64_t{1} << (kFractionBits - 1);
    for (size_t i = 0; i < count; ++i)
      sum += int64_t{values[(first + i) * step]} * weights[first_weight + i];
    return static_cast<uint8_t>(std::min<int64_t>(sum >> kFractionBits, 255));
  }
};

struct PixelWindows {
  PixelWindows(int64_t from, int64_t to);

  uint8_t blend(size_t position, const uint8_t* values, size_t step) const {
    return windows[position].blend(weights.data(), values, step);
  }

  std::vector<PixelWindow> windows;
  std::vector<int32_t> weights;
};

}  // namespace halfbox
