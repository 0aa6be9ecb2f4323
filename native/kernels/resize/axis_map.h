// Which source positions an output position reads. Every backend shares this.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/resize/resize.h"

namespace halfbox {

// Where both positions are the same, the output is a copy.
struct Tap {
  int32_t first, second;
  float first_weight, second_weight;

  HALFBOX_SHARED float blend(float at_first, float at_second) const {
    return first == second ? at_first : at_first * first_weight + at_second * second_weight;
  }
};

class AxisMap {
 public:
  // An axis of length one.
  AxisMap() = default;
  AxisMap(const ResizePlan& plan, size_t axis)
      : from(static_cast<int32_t>(plan.input[axis])),
        to(static_cast<int32_t>(plan.output[axis])),
        unchanged(plan.scales[axis] == 1 && from == to),
        options_(plan.options),
        scale_(plan.scales[axis]) {
    if (options_.rounding == Rounding::kFloorOrCeil) {
      options_.rounding = scale_ < 1 ? Rounding::kCeil : Rounding::kFloor;
    }
    if (to > 0) pytorch_step_ = pytorch_step(static_cast<float>(from), static_cast<float>(to));
  }

  HALFBOX_SHARED Tap tap(int32_t i) const {
    if (unchanged) return {i, i, 1, 0};
    const float position = locate(static_cast<float>(i));
    if (options_.interpolation == Interpolation::kNearest) {
      const int32_t nearest = clamp_index(round_position(position));
      return {nearest, nearest, 1, 0};
    }
    const int32_t first = clamp_index(position);
    const float past_first = position - static_cast<float>(first);
    // Not reading a neighbour of weight zero halves the memory traffic of shrinking by three.
    if (first == from - 1 || past_first <= 0) return {first, first, 0.5F, 0.5F};
    return {first, first + 1, 1 - past_first, past_first};
  }

  int32_t from = 1, to = 1;
  bool unchanged = true;

 private:
  // PyTorch multiplies by a step. That is the lengths' ratio, unless it was given a scale factor
  // that does not come to a whole length.
  float pytorch_step(float source, float target) const {
    if (options_.coordinates != Coordinates::kAlignCorners) {
      return is_whole_length(scale_ * source) ? source / target : 1 / scale_;
    }
    return to == 1 ? 0 : (source - 1) / (target - 1);
  }

  // The fp32 operations of ONNX Runtime or PyTorch, in their order: rounding decides nearest's
  // picks.
  HALFBOX_SHARED float locate(float x) const {
    const Coordinates coordinates = options_.coordinates;
    const bool aligns = coordinates == Coordinates::kAlignCorners;
    if (to == 1 && (aligns || coordinates == Coordinates::kPytorchHalfPixel)) return 0;
    const float shift = aligns || coordinates == Coordinates::kAsymmetric ? 0 : 0.5F;
    if (options_.arithmetic == Arithmetic::kPytorch) return pytorch_step_ * (x + shift) - shift;
    if (aligns) return x * (static_cast<float>(from) - 1) / (static_cast<float>(to) - 1);
    return (x + shift) / scale_ - shift;
  }

  HALFBOX_SHARED float round_position(float position) const {
    constexpr float kTieTolerance = 1e-6F;
    const float below = std::floor(position);
    if (options_.rounding == Rounding::kFloor) return below;
    if (options_.rounding == Rounding::kCeil) return std::ceil(position);
    if (std::abs(position - below - 0.5F) > kTieTolerance) return std::round(position);
    return options_.rounding == Rounding::kPreferFloor ? below : below + 1;
  }

  HALFBOX_SHARED int32_t clamp_index(float position) const {
    if (position >= 0x1p31F) return from - 1;
    return position > 0 ? std::min(static_cast<int32_t>(position), from - 1) : 0;
  }

  ResizeOptions options_{};
  float scale_ = 1, pytorch_step_ = 1;
};

}  // namespace halfbox
