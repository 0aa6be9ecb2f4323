// How a model's tensors hold its proposals.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "kernels/detect/mapping.h"
#include "kernels/rotated/box.h"

namespace halfbox {

// A proposal is a box, an objectness if the head has one, and the class scores.
enum class Layout : uint8_t {
  kAnchors,  // Logits, one tensor per stride: [batch, anchors * (5 + classes), height, width].
  kRows,     // Decoded: [batch, proposals, values].
  kColumns,  // Decoded: [batch, values, proposals].
  kBoxes,    // Already suppressed: [batch, boxes, (box, score, class id)].
  // Logits, two tensors per stride: [batch, 4 * bins, height, width] for the distances from a
  // cell's centre to the box's edges, and [batch, classes, height, width].
  kDistances,
  kLevels,  // As a LevelsFormat says.
};

// The values of a box. A cell's point is its top left corner, moved by its level's cell offset.
// The released Detect takes only the first three by name.
enum class BoxFormat : uint8_t {
  kCentres,     // x, y, width, height.
  kCorners,     // x1, y1, x2, y2.
  kCells,       // The centre's offset from the point and the logarithm of the size, in strides.
  kAnchors,     // A centre of 2 x - 0.5 strides from the point, and a size of (2 w)^2 anchors.
  kLogAnchors,  // A centre of x strides from the point, and a size of exp(w) anchors.
  kPriors,      // With variances a and b: a centre of a x anchors, and a size of exp(b w) anchors.
  kDistances,   // From the point to the four edges, in strides.
  kOffsets,     // The centre's offset from the point and the size, in pixels.
  kFractions,   // A centre of tanh(x) strides, and a size of sigmoid(w) network inputs.
};

// The order of one level's values in a tensor, from the slowest axis to the fastest.
enum class Order : uint8_t {
  kNchw,   // Anchor, value, cell. Levels that share a tensor lie side by side along the cells.
  kNhwc,   // Cell, anchor, value.
  kNahwc,  // Anchor, cell, value.
};

// Where some of each proposal's values are.
struct Part {
  // Which tensor holds each level.
  std::vector<int64_t> heads;
  Order order = Order::kNchw;
  int64_t start = 0, count = 0;
  // From one anchor's values to the next one's, within a cell. Left out, the anchors share a cell's
  // values equally.
  std::optional<int64_t> anchor_step;
  bool logits = false;
  // A score is raised to this.
  float power = 1;
};

struct KeypointFormat {
  enum class Unit : uint8_t { kPixel, kStride, kAnchor };

  Part part;
  // Each keypoint is x and y, and perhaps a score.
  bool has_scores = false;
  // A keypoint lies `scale` units from its cell's corner for each 1 of its values, plus
  // `cell_offset` strides.
  Unit unit = Unit::kPixel;
  float scale = 1, cell_offset = 0;

  int64_t values_each() const { return has_scores ? 3 : 2; }
  size_t count() const { return static_cast<size_t>(part.count / values_each()); }
};

// A grid of cells over the network input at each stride, with some proposals in each cell.
struct LevelsFormat {
  std::vector<int64_t> anchor_counts;
  std::vector<float> cell_offsets;
  std::array<float, 2> variances{1, 1};
  Part boxes, scores;
  std::optional<Part> objectness;
  std::optional<KeypointFormat> keypoints;
  int64_t first_class_id = 0;
  // How many images the tensors hold. They need not have an axis for that.
  int64_t batch = 1;
};

// What follows a proposal's scores, in any layout but the levels. The distances layout has them in
// a third tensor for each stride.
struct ExtrasFormat {
  enum class Kind : uint8_t {
    kNone,
    kCoefficients,  // Of a mask. They go out as they are.
    // x and y, and perhaps a score. On a grid, x lies at (cell + shift + x * scale) strides.
    kKeypoints,
    kAngle,  // The box is turned by (value + shift) * scale. It must be centres or distances.
  };

  Kind kind = Kind::kNone;
  int64_t count = 0;
  bool has_scores = false;
  // Of a keypoint's score, or of the angle's value.
  bool logits = false;
  float scale = 1, shift = 0;

  int64_t values_each() const { return has_scores ? 3 : 2; }
};

struct HeadFormat {
  Layout layout = Layout::kAnchors;
  // For rows and columns. Anchors always have one.
  bool objectness = false;
  std::vector<float> strides;
  // Width and height in pixels, stride by stride. The anchors layout has as many for each.
  std::vector<float> anchors;
  int64_t batch_index = 0;
  BoxFormat box_format = BoxFormat::kCentres;
  // For cells and levels. The proposals cover it row by row, once for each stride.
  Size network_input{};
  LevelsFormat levels{};
  ExtrasFormat extras{};

  ExtrasFormat::Kind extras_kind() const {
    return levels.keypoints ? ExtrasFormat::Kind::kKeypoints : extras.kind;
  }
  bool is_rotated() const { return extras.kind == ExtrasFormat::Kind::kAngle; }

  // How many extras go out with each detection: its coefficients, the x, y and score of each of its
  // keypoints, or its RotatedBox.
  size_t extras_written() const {
    if (levels.keypoints) return 3 * levels.keypoints->count();
    if (is_rotated()) return RotatedBox::kValues;
    const bool has_keypoints = extras.kind == ExtrasFormat::Kind::kKeypoints;
    return static_cast<size_t>(has_keypoints ? extras.count / extras.values_each() * 3
                                             : extras.count);
  }
};

}  // namespace halfbox
