// One view over the proposals of every layout.
#pragma once

#include <vector>

#include "base/exp.h"
#include "kernels/detect/detect.h"

namespace halfbox {

HALFBOX_SHARED inline float sigmoid(float x) { return 1 / (1 + portable_exp(-x)); }

// Some values of each proposal.
struct Field {
  Floats values{};
  uint32_t proposal_step = 0, value_step = 0;
  bool logits = false;
  float power = 1;

  HALFBOX_SHARED float raw(size_t i, size_t value) const {
    return values[i * proposal_step + value * value_step];
  }
  HALFBOX_SHARED float activate(float value) const {
    const float share = logits ? sigmoid(value) : value;
    return power == 1 ? share : portable_power(share, power);
  }
  HALFBOX_SHARED float activated(size_t i, size_t value) const { return activate(raw(i, value)); }

  // The same from a later proposal and value on.
  Field from(size_t i, size_t value) const {
    Field rest = *this;
    // An empty tensor may have no address.
    if (values.data) rest.values = values + (i * proposal_step + value * value_step);
    return rest;
  }
};

// The cells at one stride, and their anchor if they have one.
struct Grid {
  uint32_t columns = 1;
  float stride = 0, cell_offset = 0;
  Size anchor{};
  // Null, or which cell each proposal is.
  const uint32_t* cells = nullptr;

  HALFBOX_SHARED size_t cell(size_t i) const { return cells ? cells[i] : i; }
};

struct Keypoint {
  float x, y, score;
};

// Coefficients, keypoints or an angle.
struct Extras {
  Field field;
  bool has_scores = false;
  // A keypoint's is in pixels of the network input. An angle's is the width.
  Size scale{};
  float shift = 0;
};

struct Proposals {
  // How many proposals the views before this one have.
  size_t first = 0;
  size_t count = 0, classes = 0;
  int32_t first_class_id = 0;
  bool has_objectness = false;
  BoxFormat box_format = BoxFormat::kCentres;
  // How many values give each distance.
  uint32_t bins = 1;
  float centre_variance = 1, size_variance = 1;
  Field boxes, scores, objectnesses;
  Grid grid;
  Extras extras;

  HALFBOX_SHARED float objectness(size_t i) const {
    return has_objectness ? objectnesses.activated(i, 0) : 1;
  }

  // For the boxes layout. A negative id marks a padding row.
  HALFBOX_SHARED float ready_score(size_t i) const { return scores.raw(i, 0); }
  HALFBOX_SHARED int32_t ready_class(size_t i) const {
    const float id = scores.raw(i, 1);
    return id >= 0 && id < 0x1p31F ? static_cast<int32_t>(id) : -1;
  }

  HALFBOX_SHARED Box box(size_t i) const {
    if (box_format == BoxFormat::kDistances) return box_around_point(i);
    if (box_format == BoxFormat::kCorners)
      return {boxes.raw(i, 0), boxes.raw(i, 1), boxes.raw(i, 2), boxes.raw(i, 3)};
    return Box::from_centre(centre(i, 0, column(i), grid.anchor.width),
                            centre(i, 1, row(i), grid.anchor.height),
                            length(i, 2, grid.anchor.width), length(i, 3, grid.anchor.height));
  }

  HALFBOX_SHARED Keypoint keypoint(size_t i, size_t index) const {
    const auto& [field, has_scores, unit, cell_offset] = extras;
    const size_t x = index * (has_scores ? 3 : 2);
    return {(column(i) + cell_offset) * grid.stride + field.raw(i, x) * unit.width,
            (row(i) + cell_offset) * grid.stride + field.raw(i, x + 1) * unit.height,
            has_scores ? field.activated(i, x + 2) : 1};
  }

  HALFBOX_SHARED RotatedBox rotated_box(size_t i) const {
    const float angle = (extras.field.activated(i, 0) + extras.shift) * extras.scale.width;
    if (box_format != BoxFormat::kDistances)
      return {boxes.raw(i, 0), boxes.raw(i, 1), boxes.raw(i, 2), boxes.raw(i, 3), angle};
    // The distances run along the box's own axes.
    const Box edges{distance(i, 0), distance(i, 1), distance(i, 2), distance(i, 3)};
    const float along = (edges.x2 - edges.x1) / 2;
    const float across = (edges.y2 - edges.y1) / 2;
    const Direction turn = direction_of(angle);
    const auto cos = static_cast<float>(turn.cos);
    const auto sin = static_cast<float>(turn.sin);
    return {(along * cos - across * sin + (column(i) + grid.cell_offset)) * grid.stride,
            (along * sin + across * cos + (row(i) + grid.cell_offset)) * grid.stride,
            (edges.x1 + edges.x2) * grid.stride, (edges.y1 + edges.y2) * grid.stride, angle};
  }

 private:
  HALFBOX_SHARED float column(size_t i) const {
    return static_cast<float>(grid.cell(i) % grid.columns);
  }
  HALFBOX_SHARED float row(size_t i) const {
    const size_t whole = grid.cell(i) / grid.columns;
    return static_cast<float>(whole);
  }

  HALFBOX_SHARED float centre(size_t i, size_t value, float cell, float anchor) const {
    const float x = boxes.activated(i, value);
    const float point = cell + grid.cell_offset;
    switch (box_format) {
      case BoxFormat::kCells:
      case BoxFormat::kLogAnchors:
        return (x + point) * grid.stride;
      case BoxFormat::kAnchors:
        return (x * 2 - 0.5F + point) * grid.stride;
      case BoxFormat::kPriors:
        return point * grid.stride + x * centre_variance * anchor;
      case BoxFormat::kOffsets:
        return point * grid.stride + x;
      case BoxFormat::kFractions:
        return (2 * sigmoid(2 * x) - 1 + point) * grid.stride;
      default:
        return x;
    }
  }

  HALFBOX_SHARED float length(size_t i, size_t value, float anchor) const {
    const float raw = boxes.raw(i, value);
    switch (box_format) {
      case BoxFormat::kCells:
        return portable_exp(raw) * grid.stride;
      case BoxFormat::kAnchors: {
        const float root = boxes.activate(raw) * 2;
        return root * root * anchor;
      }
      case BoxFormat::kLogAnchors:
      case BoxFormat::kPriors:
        return portable_exp(raw * size_variance) * anchor;
      case BoxFormat::kFractions:
        return sigmoid(raw) * anchor;
      default:
        return raw;
    }
  }

  // One value is the distance itself. Several are the logits of a distribution over 0, 1, 2 and so
  // on.
  HALFBOX_SHARED float distance(size_t i, size_t edge) const {
    const auto logit = [&](size_t bin) { return boxes.raw(i, edge * bins + bin); };
    float highest = logit(0);
    if (bins == 1) return highest;
    for (size_t bin = 1; bin < bins; ++bin) highest = std::max(highest, logit(bin));
    float total = 0;
    float moment = 0;
    for (size_t bin = 0; bin < bins; ++bin) {
      const float weight = portable_exp(logit(bin) - highest);
      total += weight;
      moment += weight * static_cast<float>(bin);
    }
    return moment / total;
  }

  HALFBOX_SHARED Box box_around_point(size_t i) const {
    const float x = column(i) + grid.cell_offset;
    const float y = row(i) + grid.cell_offset;
    return {(x - distance(i, 0)) * grid.stride, (y - distance(i, 1)) * grid.stride,
            (x + distance(i, 2)) * grid.stride, (y + distance(i, 3)) * grid.stride};
  }
};

// The view that has a proposal, which is counted through all of them.
HALFBOX_SHARED inline const Proposals& view_with(const Proposals* views, size_t proposal) {
  while (proposal >= views->first + views->count) ++views;
  return *views;
}

// Checks the heads against the format, and returns one image's proposals in the order in which
// the exported graphs concatenate them, which decides ties.
std::vector<Proposals> view_proposals(const std::vector<FloatTensor>& heads,
                                      const HeadFormat& format);

// The part of that for Layout::kLevels: level by level, and within each anchor by anchor.
std::vector<Proposals> view_levels(const std::vector<FloatTensor>& heads, const HeadFormat& format);

}  // namespace halfbox
