// OpenCV resizes 8-bit pictures in fixed point. Detectors are trained on its levels, so we follow
// its positions, weights and truncations exactly.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace halfbox {

// A weight of one is 2^11. The 22 bits that two passes add are dropped in three steps.
constexpr int kWeightBits = 11;
constexpr int kShiftAfterColumns = 4;
constexpr int kShiftAfterRows = 16;
constexpr int kRoundedShift = 2;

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

  size_t count;
  std::vector<int32_t> first, second;
  std::vector<Weight> first_weight, second_weight;
};

using FixedTaps = PixelTaps<int32_t>;

// Positions are byte offsets into a row.
FixedTaps column_taps(int64_t from, int64_t to, int64_t channels);
FixedTaps row_taps(int64_t from, int64_t to);

}  // namespace halfbox
