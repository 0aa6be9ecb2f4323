#include "kernels/resize/taps.h"

#include <algorithm>
#include <cmath>

namespace halfbox {
namespace {

// The fp32 operations of ONNX Runtime, in its order: their rounding decides nearest's picks.
float source_position(Coordinates coordinates, float x, float scale, float from, float to) {
  switch (coordinates) {
    case Coordinates::kAsymmetric:
      return x / scale;
    case Coordinates::kAlignCorners:
      return to == 1 ? 0 : x * (from - 1) / (to - 1);
    case Coordinates::kPytorchHalfPixel:
      if (to == 1) return 0;
      break;
    case Coordinates::kHalfPixel:
      break;
  }
  return (x + 0.5F) / scale - 0.5F;
}

// PyTorch multiplies by a step. That is the lengths' ratio, unless it was given a scale factor that
// does not come to a whole length.
float pytorch_position(Coordinates coordinates, float x, float scale, float from, float to) {
  if (coordinates == Coordinates::kAlignCorners) return to == 1 ? 0 : (from - 1) / (to - 1) * x;
  const float step = is_whole_length(scale * from) ? from / to : 1 / scale;
  if (coordinates == Coordinates::kAsymmetric) return step * x;
  return coordinates == Coordinates::kPytorchHalfPixel && to == 1 ? 0 : step * (x + 0.5F) - 0.5F;
}

float round_position(Rounding rounding, float position) {
  constexpr float kTieTolerance = 1e-6F;
  const float below = std::floor(position);
  if (rounding == Rounding::kFloor) return below;
  if (rounding == Rounding::kCeil) return std::ceil(position);
  if (std::abs(position - below - 0.5F) > kTieTolerance) return std::round(position);
  return rounding == Rounding::kPreferFloor ? below : below + 1;
}

int32_t clamp_index(float position, int64_t length) {
  return static_cast<int32_t>(std::clamp<double>(position, 0, static_cast<double>(length - 1)));
}

Tap linear_tap(float position, int64_t length) {
  const int32_t first = clamp_index(position, length);
  const float past_first = position - static_cast<float>(first);
  // Not reading a neighbour of weight zero halves the memory traffic of shrinking by three.
  if (first == length - 1 || past_first <= 0) return {first, first, 0.5F, 0.5F};
  return {first, first + 1, 1 - past_first, past_first};
}

}  // namespace

AxisTaps axis_taps(const ResizePlan& plan, size_t axis) {
  const int64_t from = plan.input[axis];
  const int64_t to = plan.output[axis];
  AxisTaps result;
  result.unchanged = plan.scales[axis] == 1 && from == to;
  result.taps.resize(static_cast<size_t>(to));
  const auto locate =
      plan.options.arithmetic == Arithmetic::kPytorch ? pytorch_position : source_position;
  Rounding rounding = plan.options.rounding;
  if (rounding == Rounding::kFloorOrCeil) {
    rounding = plan.scales[axis] < 1 ? Rounding::kCeil : Rounding::kFloor;
  }
  for (int32_t i = 0; i < to; ++i) {
    Tap& tap = result.taps[static_cast<size_t>(i)];
    if (result.unchanged) {
      tap = {i, i, 1, 0};
      continue;
    }
    const float position =
        locate(plan.options.coordinates, static_cast<float>(i), plan.scales[axis],
               static_cast<float>(from), static_cast<float>(to));
    if (plan.options.interpolation == Interpolation::kLinear) {
      tap = linear_tap(position, from);
    } else {
      const int32_t nearest = clamp_index(round_position(rounding, position), from);
      tap = {nearest, nearest, 1, 0};
    }
  }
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
