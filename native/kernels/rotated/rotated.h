// Suppression of rotated boxes, by Ultralytics' rule: a box goes if any better one of its group
// overlaps it, even one that has gone itself.
#pragma once

#include <vector>

#include "base/context.h"
#include "kernels/rotated/box.h"

namespace halfbox {

struct RotatedCandidate {
  RotatedBox box;
  float score;
  int64_t group;
};

// Returns the positions of up to `limit` candidates to keep, by falling score. Tied scores keep
// their order, and NaN scores come last.
std::vector<uint32_t> suppress_rotated(const VectorLoops* loops,
                                       const std::vector<RotatedCandidate>& candidates,
                                       float iou_threshold, int64_t limit);

std::vector<uint32_t> suppress_rotated_reference(const std::vector<RotatedCandidate>& candidates,
                                                 const std::vector<uint32_t>& ranked,
                                                 const ProbIouTest& test, int64_t limit);

}  // namespace halfbox
