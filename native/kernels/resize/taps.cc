#include "kernels/resize/taps.h"

#include <algorithm>

namespace halfbox {

AxisTaps axis_taps(const ResizePlan& plan, size_t axis) {
  const AxisMap map(plan, axis);
  AxisTaps result{std::vector<Tap>(static_cast<size_t>(map.to)), map.unchanged};
  for (int32_t i = 0; i < map.to; ++i) result.taps[static_cast<size_t>(i)] = map.tap(i);
  return result;
}

ColumnTable::ColumnTable(const AxisTaps& columns, size_t lanes) : width(columns.taps.size()) {
  const size_t padded = (width + lanes - 1) / lanes * lanes;
  window_start.resize(padded / lanes);
  first.resize(padded);
  second.resize(padded);
  first_weight.resize(padded);
  second_weight.resize(padded);
  size_t widest = 0;
  for (size_t block = 0; block < window_start.size(); ++block) {
    // Positions never fall along a row, so a block's first one is its lowest.
    const int32_t start = window_start[block] = columns.taps[block * lanes].first;
    for (size_t x = block * lanes; x < std::min(width, (block + 1) * lanes); ++x) {
      const Tap& tap = columns.taps[x];
      first[x] = tap.first - start;
      second[x] = tap.second - start;
      first_weight[x] = tap.first_weight;
      second_weight[x] = tap.second_weight;
      blends = blends || tap.first != tap.second;
      widest = std::max(widest, static_cast<size_t>(second[x]) + 1);
    }
  }
  while (window_vectors * lanes < widest) window_vectors *= 2;
  if (window_vectors > kMaxWindowVectors) window_vectors = 0;
}

}  // namespace halfbox
