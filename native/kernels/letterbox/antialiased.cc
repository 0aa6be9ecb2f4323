// Pillow resizes the rows and then the columns, in fixed point, and rounds to 8 bits after each.
#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/letterbox/letterbox.h"

namespace halfbox {
namespace {

constexpr int kFractionBits = 22;

// The source positions under one output position's triangle.
struct Window {
  size_t first;
  std::vector<int32_t> weights;

  uint8_t blend(const uint8_t* levels, size_t step) const {
    int64_t sum = int64_t{1} << (kFractionBits - 1);
    for (size_t i = 0; i < weights.size(); ++i)
      sum += int64_t{levels[(first + i) * step]} * weights[i];
    return static_cast<uint8_t>(std::min<int64_t>(sum >> kFractionBits, 255));
  }
};

std::vector<Window> windows(int64_t from, int64_t to) {
  const double step = static_cast<double>(from) / static_cast<double>(to);
  const double radius = std::max(step, 1.0);
  std::vector<Window> result;
  for (int64_t position = 0; position < to; ++position) {
    const double centre = (static_cast<double>(position) + 0.5) * step;
    const int64_t first = std::max<int64_t>(std::llround(centre - radius), 0);
    const int64_t end = std::min<int64_t>(std::llround(centre + radius), from);
    const auto height = [&](int64_t source) {
      return std::max(1 - std::abs(static_cast<double>(source) - centre + 0.5) / radius, 0.0);
    };
    double total = 0;
    for (int64_t source = first; source < end; ++source) total += height(source);
    Window& window = result.emplace_back(Window{static_cast<size_t>(first), {}});
    for (int64_t source = first; source < end; ++source) {
      const double weight = std::ldexp(height(source) / total, kFractionBits);
      window.weights.push_back(static_cast<int32_t>(std::lround(weight)));
    }
  }
  return result;
}

}  // namespace

void letterbox_antialiased(const Context& context, const LetterboxPlan& plan,
                           MutableFloats output) {
  const Picture& picture = plan.picture;
  const Placement& place = plan.placement;
  const std::vector<Window> rows = windows(picture.height, place.height);
  const std::vector<Window> columns = windows(picture.width, place.width);
  const auto source_height = static_cast<size_t>(picture.height);
  const auto height = static_cast<size_t>(place.canvas_height);
  const auto width = static_cast<size_t>(place.canvas_width);

  std::vector<uint8_t> narrow(element_count({picture.height, place.width}));
  for (size_t plane = 0; plane < 3; ++plane) {
    context.split(source_height, columns.size(), [&](size_t begin, size_t end) {
      for (size_t y = begin; y < end; ++y) {
        const uint8_t* row = picture.bytes + y * picture.row_stride + picture.channel_of(plane);
        for (size_t x = 0; x < columns.size(); ++x) {
          narrow[y * columns.size() + x] = columns[x].blend(row, picture.channels);
        }
      }
    });
    context.split(height, width, [&](size_t begin, size_t end) {
      for (size_t canvas_y = begin; canvas_y < end; ++canvas_y) {
        for (size_t canvas_x = 0; canvas_x < width; ++canvas_x) {
          // Ahead of the picture these wrap around, and so are outside it too.
          const size_t y = canvas_y - place.top;
          const size_t x = canvas_x - place.left;
          const float level = y < rows.size() && x < columns.size()
                                  ? static_cast<float>(rows[y].blend(&narrow[x], columns.size()))
                                  : plan.normalisation.padding;
          output.set((plane * height + canvas_y) * width + canvas_x,
                     plan.normalisation.apply(level, plane));
        }
      }
    });
  }
}

}  // namespace halfbox
