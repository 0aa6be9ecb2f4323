#include "kernels/detect/score.h"

namespace halfbox {

void score_proposals_reference(const Proposals& proposals, const Selection& selection,
                               std::vector<Detection>& found) {
  for (size_t i = 0; i < proposals.count; ++i) {
    const float objectness = proposals.objectness(i);
    if (!(objectness > selection.score_threshold)) continue;
    const size_t before = found.size();
    for (size_t c = 0; c < proposals.classes; ++c) {
      const float score = proposals.scores.activated(i, c) * objectness;
      if (!(score > selection.score_threshold)) continue;
      const Detection detection{proposals.box(i), score,
                                proposals.first_class_id + static_cast<int64_t>(c),
                                proposals.first + i};
      if (selection.multi_label || found.size() == before) {
        found.push_back(detection);
      } else if (score > found.back().score) {
        found.back() = detection;
      }
    }
  }
}

}  // namespace halfbox
