#pragma once

#include <string>
#include <vector>

#include "base/context.h"
#include "base/tensor.h"
#include "kernels/detect/mapping.h"
#include "kernels/nms/box.h"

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
};

// The four values of a box, in every layout but anchors.
enum class BoxFormat : uint8_t {
  kCentres,  // x, y, width, height.
  kCorners,  // x1, y1, x2, y2.
  kCells,    // The centre's offset from its grid cell and the logarithm of the size, in strides.
};

Layout parse_layout(const std::string& name);
BoxFormat parse_box_format(const std::string& name);

struct HeadFormat {
  Layout layout = Layout::kAnchors;
  // For rows and columns. Anchors always have one.
  bool objectness = false;
  std::vector<float> strides;
  // Width and height in pixels, with as many anchors for each stride.
  std::vector<float> anchors;
  int64_t batch_index = 0;
  BoxFormat box_format = BoxFormat::kCentres;
  // For cells. The proposals cover it row by row, once for each stride.
  Size network_input{};
};

struct Selection {
  float score_threshold = 0;
  float iou_threshold = 0;
  int64_t max_detections = 0;
  bool multi_label = false;
  bool class_agnostic = false;
  // The ids to keep. Empty keeps all.
  std::vector<int64_t> classes;
  // Added to each box's size for suppression alone, where the model's Python code counts both
  // edges' pixels.
  Size growth{};
  // Only this many of the best take part in suppression. 0 is all of them.
  int64_t max_candidates = 0;
};

struct Detection {
  Box box;
  float score;
  int64_t class_id;
};

struct DetectRequest {
  std::vector<FloatTensor> heads;
  HeadFormat format;
  Selection selection;
  ToImage to_image;
};

// Scores and boxes go out in fp32, in fp16 or in both. An array that is not wanted is null.
struct DetectionArrays {
  int64_t* class_ids;
  MutableFloats scores, half_scores, boxes, half_boxes;

  HALFBOX_SHARED void set(size_t i, const Detection& detection) const {
    class_ids[i] = detection.class_id;
    const auto write = [&](MutableFloats score, MutableFloats box) {
      if (score.data) score.set(i, detection.score);
      if (!box.data) return;
      box.set(4 * i, detection.box.x1);
      box.set(4 * i + 1, detection.box.y1);
      box.set(4 * i + 2, detection.box.x2);
      box.set(4 * i + 3, detection.box.y2);
    };
    write(scores, boxes);
    write(half_scores, half_boxes);
  }
};

// Thresholds, decodes and suppresses one image's proposals. The best comes first.
std::vector<Detection> detect(const Context& context, const std::vector<FloatTensor>& heads,
                              const HeadFormat& format, const Selection& selection);

}  // namespace halfbox
