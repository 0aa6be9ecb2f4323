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
  const Field& field = proposals.has_objectness ? proposals.objectnesses : proposals.scores;
  const float floor = raw_floor(field, threshold);
  const size_t scanned = proposals.has_objectness ? 1 : proposals.classes;
  if (field.proposal_step == 1)
    return find_columns_above(loops, field.values, scanned, proposals.count, field.value_step,
                              floor);
  std::vector<uint32_t> indices;
  for (uint32_t i = 0; i < proposals.count; ++i) {
    // One objectness per row is too sparse for a vector load to help.
    const Floats row = field.values + size_t{i} * field.proposal_step;
    if (scanned == 1 ? row[0] > floor : !find_above(&loops, row, scanned, floor).empty()) {
      indices.push_back(i);
    }
  }
  return indices;
}

}  // namespace

float raw_floor(const Field& field, float score) {
  constexpr double kMargin = 1e-3;
  constexpr float kLowest = -std::numeric_limits<float>::infinity();
  if (score < std::numeric_limits<float>::min()) return field.logits ? kLowest : 0;
  double eased = score * (1 - kMargin);
  if (field.power != 1) eased = std::pow(eased, 1 / static_cast<double>(field.power));
  if (!field.logits) return static_cast<float>(eased);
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
    const float floor = raw_floor(proposals.scores, threshold / objectness);
    std::optional<Box> box;
    for (size_t c = 0; c < proposals.classes; ++c) {
      const float raw = proposals.scores.raw(i, c);
      if (raw <= floor) continue;
      const float score = proposals.scores.activate(raw) * objectness;
      if (!(score > threshold)) continue;
      if (box && !selection.multi_label) {
        if (score <= found.back().score) continue;
        found.pop_back();
      }
      if (!box) box = proposals.box(i);
      found.push_back(
          {*box, score, proposals.first_class_id + static_cast<int64_t>(c), proposals.first + i});
    }
  }
}

}  // namespace halfbox
