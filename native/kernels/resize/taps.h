// The taps of a whole axis, as tables for the CPU.
#pragma once

#include <vector>

#include "base/aligned.h"
#include "kernels/resize/axis_map.h"

namespace halfbox {

struct AxisTaps {
  std::vector<Tap> taps;
  bool unchanged = true;
};

AxisTaps axis_taps(const ResizePlan& plan, size_t axis);

// Source rows `step` apart, from the one that the first of `count` output rows reads.
struct RowBand {
  const float* rows;
  size_t step;
  const Tap* taps;
  size_t count;
};

// The taps of a row, cut into blocks of one vector. Each block reads a short window of the source
// row, which a few loads and shuffles cover much faster than a gather.
struct ColumnTable {
  static constexpr size_t kMaxWindowVectors = 4;

  ColumnTable(const AxisTaps& columns, size_t lanes);

  size_t width;
  bool blends = false;
  // 1, 2 or 4; or 0 when the positions are too far apart and have to be gathered.
  size_t window_vectors = 1;
  std::vector<int32_t> window_start;
  // Relative to the window, and padded to whole vectors.
  AlignedVector<int32_t> first, second;
  AlignedVector<float> first_weight, second_weight;
};

}  // namespace halfbox
