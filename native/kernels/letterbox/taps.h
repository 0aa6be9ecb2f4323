// OpenCV resizes 8-bit images in fixed point. Detectors are trained on its pixel values, so we
// follow its positions, weights and truncations exactly.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/shared.h"

namespace halfbox {

// A weight of one is 2^11. The 22 bits that two passes add are dropped in three steps.
constexpr int kWeightBits = 11;
constexpr int kShiftAfterColumns = 4;
constexpr int kShiftAfterRows = 16;
constexpr int kRoundedShift = 2;

enum class OpenCvMode : uint8_t {
  kLinear,
  kCubic,
  kNearest,
  kArea,
  kAreaOrLinear,   // INTER_AREA where neither side grows, and otherwise INTER_LINEAR.
  kEnlargingArea,  // What INTER_AREA does to both sides once one grows: two taps, as in kLinear.
};

// OpenCV divides twice, which can differ from one division in the last bit.
inline double shrink_factor(int64_t from, int64_t to) {
  return 1 / (static_cast<double>(to) / static_cast<double>(from));
}

// Where the centre of an output pixel lies in the source.
inline float source_position(size_t index, int64_t from, int64_t to) {
  return static_cast<float>((static_cast<double>(index) + 0.5) * shrink_factor(from, to) - 0.5);
}

template <class Weight>
struct alignas(16) PixelTap {
  int32_t first, second;
  Weight first_weight, second_weight;
};

// One resized pixel value, from one colour's bytes.
HALFBOX_SHARED inline float pixel_value_at(const uint8_t* bytes, int64_t row_stride,
                                           PixelTap<int32_t> row, PixelTap<int32_t> column) {
  const auto weighted_row = [&](int32_t y, int32_t weight) {
    const uint8_t* values = bytes + y * row_stride;
    const int32_t sum =
        values[column.first] * column.first_weight + values[column.second] * column.second_weight;
    return ((sum >> kShiftAfterColumns) * weight) >> kShiftAfterRows;
  };
  const int32_t sum =
      weighted_row(row.first, row.first_weight) + weighted_row(row.second, row.second_weight);
  return static_cast<float>((sum + (1 << (kRoundedShift - 1))) >> kRoundedShift);
}

HALFBOX_SHARED inline float pixel_value_at(const uint8_t* bytes, int64_t row_stride,
                                           PixelTap<float> row, PixelTap<float> column) {
  const auto along_row = [&](int32_t y) {
    const uint8_t* values = bytes + y * row_stride;
    return static_cast<float>(values[column.first]) * column.first_weight +
           static_cast<float>(values[column.second]) * column.second_weight;
  };
  return along_row(row.first) * row.first_weight + along_row(row.second) * row.second_weight;
}

// The arrays are padded to whole vectors with taps that read position 0.
template <class Weight>
struct PixelTaps {
  static constexpr size_t kPadding = 16;

  explicit PixelTaps(size_t count)
      : count(count),
        first(count + kPadding),
        second(first.size()),
        first_weight(first.size()),
        second_weight(first.size()) {}

  PixelTap<Weight> operator[](size_t i) const {
    return {first[i], second[i], first_weight[i], second_weight[i]};
  }

  size_t count;
  std::vector<int32_t> first, second;
  std::vector<Weight> first_weight, second_weight;
};

using FixedTaps = PixelTaps<int32_t>;

// For the modes with at most two taps. Along a row, positions are byte offsets.
FixedTaps column_taps(int64_t from, int64_t to, int64_t channels, OpenCvMode mode);
FixedTaps row_taps(int64_t from, int64_t to, OpenCvMode mode);

// ONNX's taps instead, with positions in units of `step`.
PixelTaps<float> unrounded_taps(int64_t from, int64_t to, int64_t step);

}  // namespace halfbox
