#include "kernels/letterbox/cubic.h"

#include <algorithm>
#include <array>

#include "kernels/letterbox/plane.h"

namespace halfbox {
namespace {

// Keys' kernel with OpenCV's constant, in OpenCV's order of operations.
std::array<float, 4> cubic_weights(float fraction) {
  constexpr float kA = -0.75F;
  const auto inner = [](float x) { return ((kA + 2) * x - (kA + 3)) * x * x + 1; };
  const auto outer = [](float x) { return ((kA * x - 5 * kA) * x + 8 * kA) * x - 4 * kA; };
  const float first = outer(fraction + 1), second = inner(fraction), third = inner(1 - fraction);
  return {first, second, third, 1 - first - second - third};
}

}  // namespace

std::vector<CubicTap> cubic_taps(int64_t from, int64_t to, int64_t step) {
  std::vector<CubicTap> taps(static_cast<size_t>(to));
  for (size_t i = 0; i < taps.size(); ++i) {
    const float position = source_position(i, from, to);
    const auto first = static_cast<int64_t>(std::floor(position)) - 1;
    const std::array<float, 4> weights = cubic_weights(position - std::floor(position));
    for (int j = 0; j < 4; ++j) {
      taps[i].positions[j] =
          static_cast<int32_t>(std::clamp<int64_t>(first + j, 0, from - 1) * step);
      taps[i].weights[j] = static_cast<int32_t>(std::nearbyint(weights[j] * (1 << kWeightBits)));
    }
  }
  return taps;
}

void letterbox_cubic(const Context& context, const LetterboxPlan& plan, MutableFloats output) {
  const Image& image = plan.image;
  const auto rows = cubic_taps(image.height, plan.placement.height, 1);
  const auto columns = cubic_taps(image.width, plan.placement.width, image.channels);
  for (size_t plane = 0; plane < plan.planes(); ++plane) {
    const uint8_t* bytes = image.bytes + image.channel_of(plane);
    draw_plane(context, plan, plane, output, [&](size_t y, size_t x) {
      return pixel_value_at(bytes, image.row_stride, rows[y], columns[x]);
    });
  }
}

}  // namespace halfbox
