#include "kernels/letterbox/letterbox.h"
#include "kernels/letterbox/rows.h"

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

  draw_levels(plan, output, level_at);
}

}  // namespace halfbox
