// One view over the proposals of every layout.
#pragma once

#include <vector>

#include "base/exp.h"
#include "kernels/detect/detect.h"

namespace halfbox {

// The cells at one stride, and their anchor if they have one.
struct Grid {
  size_t columns;
  float stride, anchor_width, anchor_height;
};

struct Proposals {
  static constexpr size_t kObjectness = 4;

  Floats values;
  size_t count, classes;
  size_t proposal_step, value_step;
  bool has_objectness;
  bool logits;
  // For logits, and for BoxFormat::kCells.
  Grid grid;
  BoxFormat box_format = BoxFormat::kCentres;

  // For the distances layout, where `values` holds the classes alone.
  Floats distances{};
  size_t bins = 0;

  // The objectness if there is one, and else the first class.
  HALFBOX_SHARED size_t first_score() const { return bins > 0 ? 0 : kObjectness; }
  HALFBOX_SHARED size_t first_class() const { return first_score() + (has_objectness ? 1 : 0); }
  HALFBOX_SHARED float raw(size_t i, size_t value) const {
    return values[i * proposal_step + value * value_step];
  }
  HALFBOX_SHARED float activate(float value) const {
    return logits ? 1 / (1 + portable_exp(-value)) : value;
  }
  HALFBOX_SHARED float activated(size_t i, size_t value) const { return activate(raw(i, value)); }
  HALFBOX_SHARED float objectness(size_t i) const {
    return has_objectness ? activated(i, kObjectness) : 1;
  }

  // For the boxes layout. A negative id marks a padding row.
  HALFBOX_SHARED float ready_score(size_t i) const { return raw(i, 4); }
  HALFBOX_SHARED int32_t ready_class(size_t i) const {
    const float id = raw(i, 5);
    return id >= 0 && id < 0x1p31F ? static_cast<int32_t>(id) : -1;
  }

  HALFBOX_SHARED Box box(size_t i) const {
    if (bins > 0) return box_around_cell(i);
    const float x = activated(i, 0);
    const float y = activated(i, 1);
    const float width = activated(i, 2);
    const float height = activated(i, 3);
    if (box_format == BoxFormat::kCorners) return {x, y, width, height};
    if (box_format == BoxFormat::kCells) {
      return Box::from_centre((x + cell_x(i)) * grid.stride, (y + cell_y(i)) * grid.stride,
                              portable_exp(width) * grid.stride,
                              portable_exp(height) * grid.stride);
    }
    if (!logits) return Box::from_centre(x, y, width, height);
    return Box::from_centre((x * 2 - 0.5F + cell_x(i)) * grid.stride,
                            (y * 2 - 0.5F + cell_y(i)) * grid.stride,
                            (width * 2) * (width * 2) * grid.anchor_width,
                            (height * 2) * (height * 2) * grid.anchor_height);
  }

 private:
  HALFBOX_SHARED float cell_x(size_t i) const { return static_cast<float>(i % grid.columns); }
  HALFBOX_SHARED float cell_y(size_t i) const {
    const size_t row = i / grid.columns;
    return static_cast<float>(row);
  }

  // One value is the distance itself. Several are the logits of a distribution over 0, 1, 2 and so
  // on.
  HALFBOX_SHARED float distance(size_t i, size_t edge) const {
    const Floats spread = distances + edge * bins * count + i;
    float highest = spread[0];
    if (bins == 1) return highest;
    for (size_t bin = 1; bin < bins; ++bin) highest = std::max(highest, spread[bin * count]);
    float total = 0;
    float moment = 0;
    for (size_t bin = 0; bin < bins; ++bin) {
      const float weight = portable_exp(spread[bin * count] - highest);
      total += weight;
      moment += weight * static_cast<float>(bin);
    }
    return moment / total;
  }

  HALFBOX_SHARED Box box_around_cell(size_t i) const {
    const float x = cell_x(i) + 0.5F;
    const float y = cell_y(i) + 0.5F;
    return {(x - distance(i, 0)) * grid.stride, (y - distance(i, 1)) * grid.stride,
            (x + distance(i, 2)) * grid.stride, (y + distance(i, 3)) * grid.stride};
  }
};

// Checks the heads against the format, and returns one image's proposals in the order in which
// the exported graphs concatenate them, which decides ties.
std::vector<Proposals> view_proposals(const std::vector<FloatTensor>& heads,
                                      const HeadFormat& format);

}  // namespace halfbox
