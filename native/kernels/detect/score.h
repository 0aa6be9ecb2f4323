// Turning proposals into scored boxes, before suppression.
#pragma once

#include <vector>

#include "kernels/detect/proposals.h"

namespace halfbox {

// A raw value at or below the result cannot give more than `score`, which is 0 or more. It errs
// low, since the exact test follows.
float raw_floor(const Field& field, float score);

// Both append the same boxes, by proposal and then by class. A score is objectness * class score,
// and both it and the objectness must exceed the threshold.
void score_proposals(const VectorLoops& loops, const Proposals& proposals,
                     const Selection& selection, std::vector<Detection>& found);

void score_proposals_reference(const Proposals& proposals, const Selection& selection,
                               std::vector<Detection>& found);

}  // namespace halfbox
