// One view over the proposals of every layout.
#pragma once

#include <cmath>
#include <optional>
#include <vector>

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
  // Present when the values are logits relative to a grid.
  std::optional<Grid> grid;
  BoxFormat box_format = BoxFormat::kCentres;
  // For BoxFormat::kCells.
  Grid cells{};

  // For the distances layout, where `values` holds the classes alone.
  Floats distances{};
  size_t bins = 0;

  // The objectness if there is one, and else the first class.
  size_t first_score() const { return bins > 0 ? 0 : kObjectness; }
  size_t first_class() const { return first_score() + (has_objectness ? 1 : 0); }
  float raw(size_t i, size_t value) const { return values[i * proposal_step + value * value_step]; }
  float activated(size_t i, size_t value) const {
    return grid ? 1 / (1 + std::exp(-raw(i, value))) : raw(i, value);
  }
  float objectness(size_t i) const { return has_objectness ? activated(i, kObjectness) : 1; }
  Box box(size_t i) const;
};

// Checks the heads against the format, and returns one picture's proposals in the order in which
// the exported graphs concatenate them, which decides ties.
std::vector<Proposals> view_proposals(const std::vector<FloatTensor>& heads,
                                      const HeadFormat& format);

}  // namespace halfbox
