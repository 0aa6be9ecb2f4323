#include "kernels/letterbox/taps.h"

#include <algorithm>
#include <cmath>

#include "kernels/resize/axis_map.h"

namespace halfbox {
namespace {

// Past an edge both taps read the edge. OpenCV then gives one tap all the weight along a row, but
// keeps the two weights down a column, where they truncate differently.
FixedTaps make_taps(int64_t from, int64_t to, int64_t step, bool single_tap_at_edges) {
  constexpr float kOne = 1 << kWeightBits;
  const auto count = static_cast<size_t>(to);
  FixedTaps taps(count);
  for (size_t i = 0; i < count; ++i) {
    const float position = source_position(i, from, to);
    const auto before = static_cast<int64_t>(std::floor(position));
    const bool past_edge = before < 0 || before >= from - 1;
    const float fraction = past_edge && single_tap_at_edges ? 0 : position - std::floor(position);
    taps.first[i] = static_cast<int32_t>(std::clamp<int64_t>(before, 0, from - 1) * step);
    taps.second[i] = static_cast<int32_t>(std::clamp<int64_t>(before + 1, 0, from - 1) * step);
    taps.first_weight[i] = static_cast<int32_t>(std::nearbyint((1 - fraction) * kOne));
    taps.second_weight[i] = static_cast<int32_t>(std::nearbyint(fraction * kOne));
    // Shrinking by three then reads a third of the rows, and not two thirds.
    if (taps.second_weight[i] == 0) taps.second[i] = taps.first[i];
  }
  return taps;
}

}  // namespace

FixedTaps column_taps(int64_t from, int64_t to, int64_t channels) {
  return make_taps(from, to, channels, true);
}

FixedTaps row_taps(int64_t from, int64_t to) { return make_taps(from, to, 1, false); }

PixelTaps<float> unrounded_taps(int64_t from, int64_t to, int64_t step) {
  const ResizeOptions options{Interpolation::kLinear, Coordinates::kHalfPixel, Rounding::kFloor};
  const AxisMap map(ResizePlan({from}, {{}, {to}, {}}, options), 0);
  PixelTaps<float> taps(static_cast<size_t>(to));
  for (size_t i = 0; i < taps.count; ++i) {
    const Tap tap = map.tap(static_cast<int32_t>(i));
    taps.first[i] = static_cast<int32_t>(tap.first * step);
    taps.second[i] = static_cast<int32_t>(tap.second * step);
    taps.first_weight[i] = tap.first_weight;
    taps.second_weight[i] = tap.second_weight;
  }
  return taps;
}

}  // namespace halfbox
