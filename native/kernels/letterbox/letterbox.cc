#include "kernels/letterbox/letterbox.h"

#include "kernels/letterbox/rows.h"

namespace halfbox {

void letterbox(const Context& context, const LetterboxPlan& plan, MutableFloats output) {
  if (plan.mode == OpenCvMode::kCubic) return letterbox_cubic(context, plan, output);
  if (plan.mode == OpenCvMode::kArea) return letterbox_area(context, plan, output);
  const FixedTaps rows = row_taps(plan.image.height, plan.placement.height, plan.mode);
  const FixedTaps columns =
      column_taps(plan.image.width, plan.placement.width, plan.image.channels, plan.mode);
  if (!context.loops) return draw_pixel_values(plan, rows, columns, output);
  const VectorLoops& loops = *context.loops;
  draw_rows(context, plan, columns, loops.resize_pixel_row, output,
            [&](ResizedRows<int32_t>& resized, size_t y, size_t plane, MutableFloats row) {
              loops.blend_pixel_rows(
                  {resized.get(rows.first[y], plane), resized.get(rows.second[y], plane),
                   rows.first_weight[y], rows.second_weight[y], plan.normalisation.mean[plane],
                   plan.normalisation.deviation[plane]},
                  columns.count, row);
            });
}

}  // namespace halfbox
