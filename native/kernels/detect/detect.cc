#include "kernels/detect/detect.h"

#include <algorithm>

#include "kernels/detect/score.h"
#include "kernels/nms/suppress.h"

namespace halfbox {
namespace {

void read_ready_boxes(const Proposals& rows, float score_threshold, std::vector<Detection>& found) {
  for (size_t i = 0; i < rows.count; ++i) {
    const float score = rows.ready_score(i);
    const int32_t class_id = rows.ready_class(i);
    if (score > score_threshold && class_id >= 0) found.push_back({rows.box(i), score, class_id});
  }
}

// This follows the choice of a box's best class, as in the models' Python code: a dog that is
// filtered out does not come back as a less likely cat.
void keep_classes(std::vector<int64_t> classes, std::vector<Detection>& found) {
  std::sort(classes.begin(), classes.end());
  const auto unwanted = [&](const Detection& detection) {
    return !std::binary_search(classes.begin(), classes.end(), detection.class_id);
  };
  found.erase(std::remove_if(found.begin(), found.end(), unwanted), found.end());
}

void keep_best(size_t count, std::vector<Detection>& found) {
  if (found.size() <= count) return;
  std::stable_sort(found.begin(), found.end(),
                   [](const Detection& a, const Detection& b) { return a.score > b.score; });
  found.resize(count);
}

}  // namespace

std::vector<Detection> detect(const Context& context, const std::vector<FloatTensor>& heads,
                              const HeadFormat& format, const Selection& selection) {
  check_iou_threshold(selection.iou_threshold);
  std::vector<Detection> found;
  for (const Proposals& proposals : view_proposals(heads, format)) {
    // An empty head may claim any number of classes.
    if (proposals.count == 0) continue;
    if (format.layout == Layout::kBoxes) {
      read_ready_boxes(proposals, selection.score_threshold, found);
    } else if (context.loops) {
      score_proposals(*context.loops, proposals, selection, found);
    } else {
      score_proposals_reference(proposals, selection, found);
    }
  }
  if (!selection.classes.empty()) keep_classes(selection.classes, found);
  if (selection.max_candidates > 0) keep_best(static_cast<size_t>(selection.max_candidates), found);

  std::vector<Candidate> candidates(found.size());
  for (size_t i = 0; i < found.size(); ++i) {
    Box box = found[i].box;
    box.x2 += selection.growth.width;
    box.y2 += selection.growth.height;
    candidates[i] = {box, found[i].score, selection.class_agnostic ? 0 : found[i].class_id};
  }
  std::vector<Detection> detections;
  for (const uint32_t i :
       suppress(context.loops, candidates, selection.iou_threshold, selection.max_detections)) {
    detections.push_back(found[i]);
  }
  return detections;
}

}  // namespace halfbox
