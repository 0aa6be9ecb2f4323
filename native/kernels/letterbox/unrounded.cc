// A bilinear Resize of the image as floats, without ever holding it as floats.
#include "kernels/letterbox/letterbox.h"
#include "kernels/letterbox/rows.h"

namespace halfbox {

void letterbox_unrounded(const Context& context, const LetterboxPlan& plan, MutableFloats output) {
  const Image& image = plan.image;
  const auto rows = unrounded_taps(image.height, plan.placement.height, 1);
  const auto columns = unrounded_taps(image.width, plan.placement.width, image.channels);
  if (!context.loops) return draw_pixel_values(plan, rows, columns, output);
  const VectorLoops& loops = *context.loops;
  draw_rows(context, plan, columns, loops.sample_pixel_row, output,
            [&](ResizedRows<float>& resized, size_t y, size_t plane, MutableFloats row) {
              const PixelTap<float> tap = rows[y];
              loops.blend_sampled_rows(
                  {resized.get(tap.first, plane), resized.get(tap.second, plane), tap.first_weight,
                   tap.second_weight, plan.normalisation.mean[plane],
                   plan.normalisation.deviation[plane]},
                  columns.count, row);
            });
}

}  // namespace halfbox
