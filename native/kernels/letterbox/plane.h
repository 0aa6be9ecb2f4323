// Walking the output one value at a time, for the kinds of resizing that have no vector code.
#pragma once

#include "kernels/letterbox/letterbox.h"

namespace halfbox {

// `value_at(y, x)` gives a pixel value of the resized image.
template <class ValueAt>
void draw_plane(const Context& context, const LetterboxPlan& plan, size_t plane,
                MutableFloats output, const ValueAt& value_at) {
  const Placement& place = plan.placement;
  const auto height = static_cast<size_t>(place.output_height);
  const auto width = static_cast<size_t>(place.output_width);
  const float padding = plan.normalisation.padding_of(plane);
  context.split(height, width, [&](size_t begin, size_t end) {
    for (size_t output_y = begin; output_y < end; ++output_y) {
      for (size_t output_x = 0; output_x < width; ++output_x) {
        // Ahead of the image these wrap around, and so are outside it too.
        const size_t y = output_y - place.top;
        const size_t x = output_x - place.left;
        const bool inside =
            y < static_cast<size_t>(place.height) && x < static_cast<size_t>(place.width);
        output.set((plane * height + output_y) * width + output_x,
                   inside ? plan.normalisation.apply(value_at(y, x), plane) : padding);
      }
    }
  });
}

}  // namespace halfbox
