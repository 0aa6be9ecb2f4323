#include "kernels/detect/detect.h"

#include <algorithm>

#include "kernels/detect/score.h"
#include "kernels/detect/writer.h"
#include "kernels/nms/suppress.h"
#include "kernels/rotated/rotated.h"

namespace halfbox {
namespace {

void read_ready_boxes(const Proposals& rows, float score_threshold, std::vector<Detection>& found) {
  for (size_t i = 0; i < rows.count; ++i) {
    const float score = rows.ready_score(i);
    const int32_t class_id = rows.ready_class(i);
    if (score > score_threshold && class_id >= 0)
      found.push_back({rows.box(i), score, class_id, rows.first + i});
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

int64_t group_of(const Detection& detection, const Selection& selection) {
  return selection.class_agnostic ? 0 : detection.class_id;
}

std::vector<uint32_t> keep_upright(const Context& context, const std::vector<Detection>& found,
                                   const Selection& selection) {
  std::vector<Candidate> candidates(found.size());
  for (size_t i = 0; i < found.size(); ++i) {
    candidates[i] = {grown(found[i].box, selection.growth), found[i].score,
                     group_of(found[i], selection)};
  }
  return suppress(context.loops, candidates, selection.iou_threshold, selection.max_detections);
}

std::vector<uint32_t> keep_rotated(const Context& context, const std::vector<Detection>& found,
                                   const Selection& selection, const Proposals* views) {
  std::vector<RotatedCandidate> candidates(found.size());
  for (size_t i = 0; i < found.size(); ++i) {
    const Proposals& view = view_with(views, found[i].proposal);
    candidates[i] = {view.rotated_box(found[i].proposal - view.first), found[i].score,
                     group_of(found[i], selection)};
  }
  return suppress_rotated(context.loops, candidates, selection.iou_threshold,
                          selection.max_detections);
}

struct Pool {
  size_t size() const { return found.size(); }
  static bool has(size_t /*place*/) { return true; }
  const Detection& at(size_t place) const { return found[place]; }
  const Detection& kept(size_t rank) const { return found[places[rank]]; }

  const std::vector<Detection>& found;
  std::vector<uint32_t> places;
};

}  // namespace

void check_selection(const Selection& selection) {
  check_iou_threshold(selection.iou_threshold);
  require(
      selection.blend == Blend::kNone || (!selection.multi_label && selection.max_candidates <= 0),
      "blending takes every candidate, each with one class");
}

void detect(const Context& context, const DetectRequest& request,
            const AllocateDetections& allocate) {
  const auto& [heads, format, selection, to_image, screened] = request;
  check_selection(selection);
  std::vector<Proposals> views = view_proposals(heads, format);
  for (size_t i = 0; !screened.empty() && i < views.size(); ++i) {
    const ScreenedLevel& level = screened[i / (views.size() / screened.size())];
    views[i].grid.cells = level.cells.data();
    views[i].grid.columns = level.columns;
  }
  std::vector<Detection> found;
  for (const Proposals& proposals : views) {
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

  const Pool pool{found, format.is_rotated() ? keep_rotated(context, found, selection, views.data())
                                             : keep_upright(context, found, selection)};
  const DetectionWriter writer(request, views.data(), allocate(pool.places.size()));
  for (size_t rank = 0; rank < pool.places.size(); ++rank) writer.write(pool, rank);
}

}  // namespace halfbox
