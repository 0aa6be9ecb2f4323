#include <cmath>

#include "kernels/letterbox/plane.h"
#include "kernels/letterbox/windows.h"

namespace halfbox {

PixelWindows::PixelWindows(int64_t from, int64_t to) {
  const double step = static_cast<double>(from) / static_cast<double>(to);
  const double radius = std::max(step, 1.0);
  for (int64_t position = 0; position < to; ++position) {
    const double centre = (static_cast<double>(position) + 0.5) * step;
    const int64_t first = std::max<int64_t>(std::llround(centre - radius), 0);
    const int64_t end = std::min<int64_t>(std::llround(centre + radius), from);
    const auto height = [&](int64_t source) {
      return std::max(1 - std::abs(static_cast<double>(source) - centre + 0.5) / radius, 0.0);
    };
    double total = 0;
    for (int64_t source = first; source < end; ++source) total += height(source);
    windows.push_back(
        {static_cast<size_t>(first), static_cast<size_t>(end - first), weights.size()});
    for (int64_t source = first; source < end; ++source) {
      const double weight = std::ldexp(height(source) / total, PixelWindow::kFractionBits);
      weights.push_back(static_cast<int32_t>(std::lround(weight)));
    }
  }
}

void letterbox_antialiased(const Context& context, const LetterboxPlan& plan,
                           MutableFloats output) {
  const Image& image = plan.image;
  const Placement& place = plan.placement;
  const PixelWindows rows(image.height, place.height);
  const PixelWindows columns(image.width, place.width);
  const auto source_height = static_cast<size_t>(image.height);
  const auto narrow_width = static_cast<size_t>(place.width);

  std::vector<uint8_t> narrow(element_count({image.height, place.width}));
  for (size_t plane = 0; plane < plan.planes(); ++plane) {
    context.split(source_height, narrow_width, [&](size_t begin, size_t end) {
      for (size_t y = begin; y < end; ++y) {
        const uint8_t* row = image.bytes + y * image.row_stride + image.channel_of(plane);
        for (size_t x = 0; x < narrow_width; ++x) {
          narrow[y * narrow_width + x] = columns.blend(x, row, image.channels);
        }
      }
    });
    draw_plane(context, plan, plane, output, [&](size_t y, size_t x) {
      return static_cast<float>(rows.blend(y, &narrow[x], narrow_width));
    });
  }
}

}  // namespace halfbox
