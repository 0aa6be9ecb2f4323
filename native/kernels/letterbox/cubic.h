// OpenCV's 8-bit INTER_CUBIC: four fixed-point taps along a row, and four in fp32 down a column.
#pragma once

#include <cmath>

#include "kernels/letterbox/taps.h"

namespace halfbox {

struct CubicTap {
  int32_t positions[4];
  int32_t weights[4];
};

// Positions are in units of `step`.
std::vector<CubicTap> cubic_taps(int64_t from, int64_t to, int64_t step);

// OpenCV's vector code rounds as this does. The few values that it leaves to scalar code, at the
// end of a row, are rounded from integers, and on a tie may be one larger.
HALFBOX_SHARED inline float pixel_value_at(const uint8_t* bytes, int64_t row_stride,
                                           const CubicTap& row, const CubicTap& column) {
  constexpr float kScale = 1.0F / (1 << (2 * kWeightBits));
  float value = 0;
  for (int i = 3; i >= 0; --i) {
    const uint8_t* values = bytes + row.positions[i] * row_stride;
    int32_t sum = 0;
    for (int j = 0; j < 4; ++j) sum += values[column.positions[j]] * column.weights[j];
    value += static_cast<float>(sum) * (static_cast<float>(row.weights[i]) * kScale);
  }
  return value <= 0 ? 0 : value >= 255 ? 255 : rintf(value);
}

}  // namespace halfbox
