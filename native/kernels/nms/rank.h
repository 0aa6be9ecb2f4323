#pragma once

#include <cmath>
#include <vector>

#include "base/half.h"
#include "kernels/nms/box.h"

namespace halfbox {

// Rises as the score falls, and among tied scores with the index.
HALFBOX_SHARED inline uint64_t rank_key(float score, uint32_t index) {
  const auto bits = bit_cast<uint32_t>(score + 0.0F);  // Adding zero ties -0 with +0.
  const uint32_t falling = (bits >> 31) != 0 ? bits : bits ^ 0x7fffffffU;
  return uint64_t{std::isnan(score) ? UINT32_MAX : falling} << 32 | index;
}

HALFBOX_SHARED inline uint32_t index_of_key(uint64_t key) { return static_cast<uint32_t>(key); }

HALFBOX_SHARED inline float score_of_key(uint64_t key) {
  const auto falling = static_cast<uint32_t>(key >> 32);
  return bit_cast<float>((falling >> 31) != 0 ? falling : falling ^ 0x7fffffffU);
}

// Positions by falling score. Ties keep their order, and NaN comes last.
std::vector<uint32_t> rank_by_score(const std::vector<Candidate>& candidates);

}  // namespace halfbox
