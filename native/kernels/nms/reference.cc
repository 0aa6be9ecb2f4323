#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/nms/suppress.h"

namespace halfbox {

std::vector<uint32_t> suppress_reference(const std::vector<Candidate>& candidates,
                                         float iou_threshold, int64_t limit) {
  std::vector<uint32_t> order(candidates.size());
  std::iota(order.begin(), order.end(), 0U);
  std::stable_sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) {
    const float first = candidates[a].score;
    const float second = candidates[b].score;
    return first > second || (std::isnan(second) && !std::isnan(first));
  });

  std::vector<uint32_t> kept;
  for (const uint32_t position : order) {
    if (static_cast<int64_t>(kept.size()) >= limit) break;
    const Candidate& candidate = candidates[position];
    const bool suppressed = std::any_of(kept.begin(), kept.end(), [&](uint32_t better) {
      return candidates[better].group == candidate.group &&
             overlaps(candidates[better].box, candidate.box, iou_threshold);
    });
    if (!suppressed) kept.push_back(position);
  }
  return kept;
}

}  // namespace halfbox
