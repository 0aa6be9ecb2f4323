// Greedy suppression, shared by NonMaxSuppression and Detect.
#pragma once

#include <vector>

#include "base/context.h"
#include "base/error.h"
#include "kernels/nms/box.h"

namespace halfbox {

inline void check_iou_threshold(float threshold) {
  require(threshold >= 0 && threshold <= 1, "the IoU threshold must be from 0 to 1; received ",
          threshold);
}

// Returns the positions of up to `limit` candidates to keep, by falling score. Tied scores keep
// their order, and NaN scores come last.
std::vector<uint32_t> suppress(const VectorLoops* loops, const std::vector<Candidate>& candidates,
                               float iou_threshold, int64_t limit);

std::vector<uint32_t> suppress_reference(const std::vector<Candidate>& candidates,
                                         float iou_threshold, int64_t limit);

}  // namespace halfbox
