#include "kernels/masks/masks.h"

namespace halfbox {

void draw_masks_reference(const MaskPlan& plan, uint8_t* output) {
  const MaskSource& source = plan.source;
  std::vector<float> logits(source.plane());
  const auto logit_at = [&](size_t row, size_t column) -> float& {
    return logits[row * source.columns.cells + column];
  };
  for (size_t object = 0; object < plan.windows.size(); ++object) {
    const auto [left, top, width, height, offset] = plan.windows[object];
    if (height == 0) continue;
    const size_t last_row = source.rows.tap(top + height - 1).second;
    const size_t last_column = source.columns.tap(left + width - 1).second;
    for (size_t row = source.rows.tap(top).first; row <= last_row; ++row) {
      for (size_t column = source.columns.tap(left).first; column <= last_column; ++column)
        logit_at(row, column) = source.logit(object, row, column);
    }
    uint8_t* pixel = output + offset;
    for (uint32_t y = top; y < top + height; ++y) {
      for (uint32_t x = left; x < left + width; ++x)
        *pixel++ = source.covers(x, y, logit_at) ? 1 : 0;
    }
  }
}

}  // namespace halfbox
