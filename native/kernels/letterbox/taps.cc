#include "kernels/letterbox/taps.h"

#include <algorithm>
#include <cmath>

#include "kernels/resize/axis_map.h"

namespace halfbox {
namespace {

// A source pixel, and the share of the one after it.
struct Sample {
  int64_t before;
  float fraction;
};

Sample sample_at(size_t index, int64_t from, int64_t to, OpenCvMode mode) {
  if (mode == OpenCvMode::kLinear) {
    const float position = source_position(index, from, to);
    return {static_cast<int64_t>(std::floor(position)), position - std::floor(position)};
  }
  const double before = std::floor(static_cast<double>(index) * shrink_factor(from, to));
  if (mode == OpenCvMode::kNearest) return {static_cast<int64_t>(before), 0};
  // How far the output pixel reaches past the end of that source pixel.
  const double growth = static_cast<double>(to) / static_cast<double>(from);
  const auto reach = static_cast<float>(static_cast<double>(index + 1) - (before + 1) * growth);
  return {static_cast<int64_t>(before), reach <= 0 ? 0 : reach - std::floor(reach)};
}

// Past an edge both taps read the edge. OpenCV then gives one tap all the weight along a row, but
// keeps the two weights down a column, where they truncate differently.
FixedTaps make_taps(int64_t from, int64_t to, int64_t step, OpenCvMode mode,
                    bool single_tap_at_edges) {
  constexpr float kOne = 1 << kWeightBits;
  const auto count = static_cast<size_t>(to);
  FixedTaps taps(count);
  for (size_t i = 0; i < count; ++i) {
    const auto [before, share] = sample_at(i, from, to, mode);
    const bool past_edge = before < 0 || before >= from - 1;
    const float fraction = past_edge && single_tap_at_edges ? 0 : share;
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

FixedTaps column_taps(int64_t from, int64_t to, int64_t channels, OpenCvMode mode) {
  return make_taps(from, to, channels, mode, true);
}

FixedTaps row_taps(int64_t from, int64_t to, OpenCvMode mode) {
  return make_taps(from, to, 1, mode, false);
}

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
