#include "kernels/resize/resize.h"
#include "kernels/resize/taps.h"

namespace halfbox {
namespace {

struct Axis {
  AxisTaps taps;
  size_t stride, position;
};

// One output value. `count` is how many of the axes are still to resolve, of which the last one is
// blended last.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the rank, which the plan limits.
float sample(Floats input, const std::vector<Axis*>& axes, size_t count) {
  if (count == 0) return input[0];
  const Axis& axis = *axes[count - 1];
  const Tap& tap = axis.taps.taps[axis.position];
  const float first = sample(input + tap.first * axis.stride, axes, count - 1);
  if (tap.first == tap.second) return first;
  return tap.blend(first, sample(input + tap.second * axis.stride, axes, count - 1));
}

}  // namespace

void resize_reference(Floats input, const ResizePlan& plan, MutableFloats output) {
  const size_t rank = plan.input.size();
  std::vector<Axis> axes(rank);
  std::vector<Axis*> order(rank);
  for (size_t axis = rank, stride = 1; axis-- > 0;
       stride *= static_cast<size_t>(plan.input[axis])) {
    axes[axis] = {axis_taps(plan, axis), stride, 0};
    order[axis] = &axes[axis];
  }
  // The order of the vector code, which samples along a row first where there are fewer of those.
  if (rank >= 2 && plan.output[rank - 2] > plan.input[rank - 2])
    std::swap(order[rank - 2], order[rank - 1]);

  const size_t count = element_count(plan.output);
  for (size_t i = 0; i < count; ++i) {
    output.set(i, sample(input, order, rank));
    for (size_t axis = rank; axis-- > 0 && ++axes[axis].position == axes[axis].taps.taps.size();) {
      axes[axis].position = 0;
    }
  }
}

}  // namespace halfbox
