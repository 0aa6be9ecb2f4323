#include "kernels/resize/resize.h"
#include "kernels/resize/taps.h"

namespace halfbox {
namespace {

// One output value. The first axis is blended first and the last axis last, as in the vector code.
// `axes` counts the axes still to resolve, and `stride` belongs to the last of them.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the rank, which the plan limits.
float sample(Floats input, const ResizePlan& plan, const std::vector<AxisTaps>& taps,
             const std::vector<size_t>& position, size_t axes, size_t stride) {
  if (axes == 0) return input[0];
  const size_t axis = axes - 1;
  const Tap& tap = taps[axis].taps[position[axis]];
  const size_t next_stride = stride * static_cast<size_t>(plan.input[axis]);
  const float first = sample(input + tap.first * stride, plan, taps, position, axis, next_stride);
  if (tap.first == tap.second) return first;
  const float second = sample(input + tap.second * stride, plan, taps, position, axis, next_stride);
  return first * tap.first_weight + second * tap.second_weight;
}

}  // namespace

void resize_reference(Floats input, const ResizePlan& plan, MutableFloats output) {
  const size_t rank = plan.input.size();
  std::vector<AxisTaps> taps(rank);
  for (size_t axis = 0; axis < rank; ++axis) taps[axis] = axis_taps(plan, axis);

  std::vector<size_t> position(rank, 0);
  const size_t count = element_count(plan.output);
  for (size_t i = 0; i < count; ++i) {
    output.set(i, sample(input, plan, taps, position, rank, 1));
    for (size_t axis = rank; axis-- > 0 && ++position[axis] == taps[axis].taps.size();) {
      position[axis] = 0;
    }
  }
}

}  // namespace halfbox
