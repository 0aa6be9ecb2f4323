#pragma once

#include <vector>

#include "kernels/nms/box.h"

namespace halfbox {

// Positions by falling score. Ties keep their order, and NaN comes last.
std::vector<uint32_t> rank_by_score(const std::vector<Candidate>& candidates);

}  // namespace halfbox
