#include "kernels/letterbox/letterbox.h"
#include "kernels/letterbox/taps.h"

namespace halfbox {

void letterbox_reference(const LetterboxPlan& plan, MutableFloats output) {
  const Picture& picture = plan.picture;
  const Placement& place = plan.placement;
  const FixedTaps rows = row_taps(picture.height, place.height);
  const FixedTaps columns = column_taps(picture.width, place.width, picture.channels);

  const auto level_at = [&](size_t plane, size_t y, size_t x) {
    const auto weighted_row = [&](int64_t source_y, int32_t weight) {
      const uint8_t* row =
          picture.bytes + source_y * picture.row_stride + picture.channel_of(plane);
      const int32_t sum = row[columns.first[x]] * columns.first_weight[x] +
                          row[columns.second[x]] * columns.second_weight[x];
      return ((sum >> kShiftAfterColumns) * weight) >> kShiftAfterRows;
    };
    const int32_t sum = weighted_row(rows.first[y], rows.first_weight[y]) +
                        weighted_row(rows.second[y], rows.second_weight[y]);
    return static_cast<float>((sum + (1 << (kRoundedShift - 1))) >> kRoundedShift);
  };

  size_t written = 0;
  for (size_t plane = 0; plane < 3; ++plane) {
    for (int64_t y = -place.top; y < place.canvas_height - place.top; ++y) {
      for (int64_t x = -place.left; x < place.canvas_width - place.left; ++x) {
        const bool inside = y >= 0 && y < place.height && x >= 0 && x < place.width;
        const float level = inside ? level_at(plane, y, x) : plan.normalisation.padding;
        output.set(written++, plan.normalisation.apply(level, plane));
      }
    }
  }
}

}  // namespace halfbox
