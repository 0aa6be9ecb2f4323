// A bilinear Resize of the picture as floats, without ever holding it as floats.
#include "kernels/letterbox/letterbox.h"
#include "kernels/letterbox/rows.h"
#include "kernels/resize/taps.h"

namespace halfbox {
namespace {

std::vector<Tap> half_pixel_taps(int64_t from, int64_t to) {
  const ResizeOptions options{Interpolation::kLinear, Coordinates::kHalfPixel, Rounding::kFloor};
  return axis_taps(ResizePlan({from}, {{}, {to}, {}}, options), 0).taps;
}

PixelTaps<float> column_taps(const Picture& picture, int64_t to) {
  PixelTaps<float> columns(static_cast<size_t>(to));
  const std::vector<Tap> taps = half_pixel_taps(picture.width, to);
  for (size_t x = 0; x < taps.size(); ++x) {
    columns.first[x] = static_cast<int32_t>(taps[x].first * picture.channels);
    columns.second[x] = static_cast<int32_t>(taps[x].second * picture.channels);
    columns.first_weight[x] = taps[x].first_weight;
    columns.second_weight[x] = taps[x].second_weight;
  }
  return columns;
}

void unrounded_reference(const LetterboxPlan& plan, const std::vector<Tap>& rows,
                         const PixelTaps<float>& columns, MutableFloats output) {
  const Picture& picture = plan.picture;
  draw_levels(plan, output, [&](size_t plane, size_t y, size_t x) {
    const auto along_row = [&](int64_t source_y) {
      const uint8_t* row =
          picture.bytes + source_y * picture.row_stride + picture.channel_of(plane);
      return static_cast<float>(row[columns.first[x]]) * columns.first_weight[x] +
             static_cast<float>(row[columns.second[x]]) * columns.second_weight[x];
    };
    return along_row(rows[y].first) * rows[y].first_weight +
           along_row(rows[y].second) * rows[y].second_weight;
  });
}

}  // namespace

void letterbox_unrounded(const Context& context, const LetterboxPlan& plan, MutableFloats output) {
  const std::vector<Tap> rows = half_pixel_taps(plan.picture.height, plan.placement.height);
  const PixelTaps<float> columns = column_taps(plan.picture, plan.placement.width);
  if (!context.loops) return unrounded_reference(plan, rows, columns, output);
  const VectorLoops& loops = *context.loops;
  draw_rows(context, plan, columns, loops.sample_pixel_row, output,
            [&](ResizedRows<float>& resized, size_t y, size_t plane, MutableFloats row) {
              const Tap& tap = rows[y];
              loops.blend_sampled_rows(
                  {resized.get(tap.first, plane), resized.get(tap.second, plane), tap.first_weight,
                   tap.second_weight, plan.normalisation.mean[plane],
                   plan.normalisation.deviation[plane]},
                  columns.count, row);
            });
}

}  // namespace halfbox
