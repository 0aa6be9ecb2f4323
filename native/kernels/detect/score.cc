// Almost every proposal is background. Vector scans of the raw values find the few that may pass,
// and only those meet a sigmoid or have their box decoded.
#include "kernels/detect/score.h"

#include <cmath>
#include <limits>
#include <optional>

#include "kernels/scan/scan.h"

namespace halfbox {
namespace {

std::vector<uint32_t> promising(const VectorLoops& loops, const Proposals& proposals,
                                float threshold) {
  const float floor = raw_floor(proposals, threshold);
  const size_t scanned = proposals.has_objectness ? 1 : proposals.classes;
  if (proposals.proposal_step == 1) {
    const Floats rows = proposals.values + proposals.first_score() * proposals.value_step;
    return find_columns_above(loops, rows, scanned, proposals.count, proposals.value_step, floor);
  }
  std::vector<uint32_t> indices;
  for (uint32_t i = 0; i < proposals.count; ++i) {
    // One objectness per row is too sparse for a vector load to help.
    const Floats row = proposals.values + i * proposals.proposal_step + proposals.first_score();
    if (scanned == 1 ? row[0] > floor : !find_above(&loops, row, scanned, floor).empty()) {
      indices.push_back(i);
    }
  }
  return indices;
}

}  // namespace

float raw_floor(const Proposals& proposals, float score) {
  constexpr double kMargin = 1e-3;
  constexpr float kLowest = -std::numeric_limits<float>::infinity();
  if (score < std::numeric_limits<float>::min()) return proposals.logits ? kLowest : 0;
  const double eased = score * (1 - kMargin);
  if (!proposals.logits) return static_cast<float>(eased);
  return eased >= 1 ? -kLowest : static_cast<float>(std::log(eased / (1 - eased)));
}

void score_proposals(const VectorLoops& loops, const Proposals& proposals,
                     const Selection& selection, std::vector<Detection>& found) {
  const float threshold = selection.score_threshold;
  // Below zero even a logit of minus infinity passes, so there is nothing to skip.
  if (threshold < 0) return score_proposals_reference(proposals, selection, found);

  for (const uint32_t i : promising(loops, proposals, threshold)) {
    const float objectness = proposals.objectness(i);
    if (!(objectness > threshold)) continue;
    const float floor = raw_floor(proposals, threshold / objectness);
    std::optional<Box> box;
    for (size_t c = 0; c < proposals.classes; ++c) {
      const size_t value = proposals.first_class() + c;
      if (proposals.raw(i, value) <= floor) continue;
      const float score = proposals.activated(i, value) * objectness;
      if (!(score > threshold)) continue;
      if (box && !selection.multi_label) {
        if (score <= found.back().score) continue;
        found.pop_back();
      }
      if (!box) box = proposals.box(i);
      found.push_back({*box, score, static_cast<int64_t>(c)});
    }
  }
}

}  // namespace halfbox
