#pragma once

#include <functional>
#include <vector>

#include "base/context.h"
#include "base/tensor.h"
#include "kernels/detect/format.h"
#include "kernels/detect/mapping.h"
#include "kernels/nms/box.h"

namespace halfbox {

// Whose score-weighted mean a kept box and its keypoints become.
enum class Blend : uint8_t {
  kNone,
  kSuppressed,   // Itself, and the candidates that it suppressed.
  kOverlapping,  // Those, and the ones that it overlaps but a better box suppressed first.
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
  Blend blend = Blend::kNone;
};

struct Detection {
  Box box;
  float score;
  int64_t class_id;
  // Counted through all of the image's proposals.
  size_t proposal = 0;
};

// The cells of one level that its heads hold, of a grid with `columns` and `size` cells in all.
struct ScreenedLevel {
  std::vector<uint32_t> cells;
  uint32_t columns;
  size_t size;
};

struct DetectRequest {
  std::vector<FloatTensor> heads;
  HeadFormat format;
  Selection selection;
  ToImage to_image;
  // Empty where the heads hold every cell, as they always do on a GPU.
  std::vector<ScreenedLevel> screened = {};
};

// Scores and boxes go out in fp32, in fp16 or in both. An array that is not wanted is null.
struct DetectionArrays {
  int64_t* class_ids;
  MutableFloats scores, half_scores, boxes, half_boxes;
  // HeadFormat::extras_written values for each detection.
  float* extras = nullptr;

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

// Called once, when the number of results is known.
using AllocateDetections = std::function<DetectionArrays(size_t count)>;

void check_selection(const Selection& selection);

// Thresholds, decodes and suppresses one image's proposals. The best comes first.
void detect(const Context& context, const DetectRequest& request,
            const AllocateDetections& allocate);

}  // namespace halfbox
