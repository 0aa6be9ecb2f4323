#pragma once

#include <string>
#include <vector>

#include "kernels/context.h"
#include "kernels/nms/box.h"
#include "kernels/tensor.h"

namespace halfbox {

// A proposal is a box by centre and size, an objectness if the head has one, and the class scores.
enum class Layout : uint8_t {
  kAnchors,  // Logits, one tensor per stride: [batch, anchors * (5 + classes), height, width].
  kRows,     // Decoded: [batch, proposals, values].
  kColumns,  // Decoded: [batch, values, proposals].
  kBoxes,    // Already suppressed: [batch, boxes, (x1, y1, x2, y2, score, class id)].
};

Layout parse_layout(const std::string& name);

struct HeadFormat {
  Layout layout = Layout::kAnchors;
  // For rows and columns. Anchors always have one.
  bool objectness = false;
  std::vector<float> strides;
  // Width and height in pixels, with as many anchors for each stride.
  std::vector<float> anchors;
  int64_t batch_index = 0;
};

struct Selection {
  float score_threshold = 0;
  float iou_threshold = 0;
  int64_t max_detections = 0;
  bool multi_label = false;
  bool class_agnostic = false;
  // The ids to keep. Empty keeps all.
  std::vector<int64_t> classes;
};

struct Detection {
  Box box;
  float score;
  int64_t class_id;
};

// Thresholds, decodes and suppresses one picture's proposals. The best comes first.
std::vector<Detection> detect(const Context& context, const std::vector<FloatTensor>& heads,
                              const HeadFormat& format, const Selection& selection);

}  // namespace halfbox
