// Three launches and one wait: score and decode what passes, suppress, and write the detections.
#include "kernels/cuda_kernels.h"
#include "kernels/detect/score.h"
#include "kernels/detect/writer.h"
#include "kernels/nms/suppress.cuh"
#include "kernels/rotated/suppress.cuh"

namespace halfbox::cuda {
namespace {

// Candidates are numbered by proposal and then by class, which is the order of ties.
struct Candidates {
  __device__ uint32_t number(size_t proposal, size_t class_id) const {
    return static_cast<uint32_t>(slots == 1 ? proposal : proposal * slots + class_id);
  }
  __device__ Box box(uint32_t index) const { return boxes[index / slots]; }
  __device__ int64_t class_id(uint32_t index) const {
    return slots == 1 ? class_ids[index] : index % slots;
  }
  __device__ int64_t group(uint32_t index) const { return class_agnostic ? 0 : class_id(index); }
  __device__ const Gaussian& shape(uint32_t index) const { return shapes[index / slots]; }

  __device__ GroupedBox operator()(size_t /*list*/, uint32_t index) const {
    return {grown(box(index), growth), group(index)};
  }

  // How many classes one proposal can be listed under.
  uint32_t slots;
  // By proposal, and written only where one passes.
  Box* boxes;
  uint32_t* class_ids;
  // The same, and only for rotated boxes.
  Gaussian* shapes;
  // By proposal, and zero where none passes. Only blending has them.
  float* scores;
  Size growth;
  bool class_agnostic;
};

struct ClassFilter {
  __device__ bool keeps(int64_t id) const {
    size_t low = 0;
    for (size_t high = count; low < high;) {
      const size_t middle = (low + high) / 2;
      if (sorted[middle] < id) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return count == 0 || (low < count && sorted[low] == id);
  }

  const int64_t* sorted;
  size_t count;
};

struct Scoring {
  // As many as fit a kernel's parameters with room to spare. A YOLO head has up to 12.
  static constexpr size_t kMostViews = 16;

  Proposals views[kMostViews];
  float threshold;
  // A raw class score at or below this cannot pass. NaN rules out none.
  float floor;
  bool ready_boxes, multi_label;
  ClassFilter classes;
};
static_assert(sizeof(Scoring) <= 3900, "a kernel's parameters may take 4,096 bytes");

// Calls `found(class, score)` for each class that passes, in their order.
template <class Found>
__device__ void score_classes(const Scoring& scoring, const Proposals& view, size_t i,
                              const Found& found) {
  const float objectness = view.objectness(i);
  if (!(objectness > scoring.threshold)) return;
  // Loads that wait for no branch overlap, and each takes hundreds of cycles.
  constexpr size_t kAtOnce = 8;
  for (size_t first = 0; first < view.classes; first += kAtOnce) {
    float raw[kAtOnce];
    for (size_t c = 0; c < kAtOnce; ++c) {
      raw[c] = view.scores.raw(i, std::min(first + c, view.classes - 1));
    }
    HALFBOX_UNROLL
    for (size_t c = 0; c < kAtOnce; ++c) {
      if (first + c >= view.classes || raw[c] <= scoring.floor) continue;
      const float score = view.scores.activate(raw[c]) * objectness;
      if (score > scoring.threshold)
        found(view.first_class_id + static_cast<int32_t>(first + c), score);
    }
  }
}

// A thread for each proposal, and a layer of blocks for each view.
__global__ void list_candidates(const __grid_constant__ Scoring scoring, Candidates candidates,
                                KeyLists lists) {
  const Proposals& view = scoring.views[blockIdx.y];
  const size_t i = thread_index();
  if (i >= view.count) return;
  const size_t proposal = view.first + i;
  bool listed = false;
  const auto list = [&](int32_t class_id, float score) {
    if (class_id < 0 || !scoring.classes.keeps(class_id)) return;
    lists.append(0, rank_key(score, candidates.number(proposal, class_id)));
    candidates.class_ids[proposal] = class_id;
    if (candidates.scores) candidates.scores[proposal] = score;
    listed = true;
  };

  if (scoring.ready_boxes) {
    if (view.ready_score(i) > scoring.threshold) list(view.ready_class(i), view.ready_score(i));
  } else if (scoring.multi_label) {
    score_classes(scoring, view, i, list);
  } else {
    int32_t best_class = -1;
    float best = scoring.threshold;
    score_classes(scoring, view, i, [&](int32_t class_id, float score) {
      if (score > best) best_class = class_id;
      best = std::max(best, score);
    });
    list(best_class, best);
  }
  if (!listed) return;
  candidates.boxes[proposal] = view.box(i);
  if (candidates.shapes) candidates.shapes[proposal] = Gaussian::of(view.rotated_box(i));
}

struct Pool {
  __device__ size_t size() const { return proposals; }
  __device__ bool has(size_t place) const { return candidates.scores[place] != 0; }
  __device__ Detection at(size_t place) const {
    return {candidates.boxes[place], candidates.scores[place], candidates.class_ids[place], place};
  }
  __device__ Detection kept(size_t rank) const {
    const uint32_t index = index_of_key(keys[rank]);
    return {candidates.box(index), score_of_key(keys[rank]), candidates.class_id(index),
            index / candidates.slots};
  }

  Candidates candidates;
  size_t proposals;
  const uint64_t* keys;
};

__global__ void write_detections(Pool pool, size_t count, DetectionWriter writer) {
  if (thread_index() < count) writer.write(pool, thread_index());
}

void score_views(const Stream& on, const std::vector<Proposals>& views,
                 const DetectRequest& request, const Candidates& candidates,
                 const KeyLists& lists) {
  const Selection& selection = request.selection;
  std::vector<int64_t> classes = selection.classes;
  std::sort(classes.begin(), classes.end());
  Scoring scoring{};
  scoring.threshold = selection.score_threshold;
  // An objectness that is no sigmoid may exceed one, and lift a low class score.
  const bool has_floor =
      (views[0].has_objectness ? views[0].objectnesses : views[0].scores).logits &&
      scoring.threshold >= 0;
  scoring.floor = has_floor ? raw_floor(views[0].scores, scoring.threshold) : std::nanf("");
  scoring.ready_boxes = request.format.layout == Layout::kBoxes;
  scoring.multi_label = selection.multi_label;
  scoring.classes = {on.upload(classes), classes.size()};

  for (size_t next = 0; next < views.size();) {
    size_t longest = 0;
    uint32_t layers = 0;
    for (; layers < Scoring::kMostViews && next < views.size(); ++layers, ++next) {
      scoring.views[layers] = views[next];
      longest = std::max(longest, views[next].count);
    }
    launch(on, {groups_of(kThreads, longest), kThreads, layers}, list_candidates, scoring,
           candidates, lists);
  }
}

}  // namespace

void CudaKernels::detect(const DetectRequest& request, const AllocateDetections& allocate) const {
  const Selection& selection = request.selection;
  check_selection(selection);
  const std::vector<Proposals> views = view_proposals(request.heads, request.format);
  size_t proposals = 0;
  size_t slots = 1;
  for (const Proposals& view : views) {
    proposals += view.count;
    if (selection.multi_label && request.format.layout != Layout::kBoxes)
      slots = std::max(slots, static_cast<size_t>(view.first_class_id) + view.classes);
  }
  if (selection.max_detections <= 0 || proposals == 0) {
    allocate(0);
    return;
  }
  require(proposals <= kMaxAxisLength / slots, "the heads have more than ", kMaxAxisLength,
          " scores");

  const KeyLists lists(stream_, 1, proposals * slots);
  const Candidates candidates{
      static_cast<uint32_t>(slots),
      stream_.workspace<Box>(proposals),
      stream_.workspace<uint32_t>(proposals),
      stream_.workspace<Gaussian>(request.format.is_rotated() ? proposals : 0),
      selection.blend == Blend::kNone ? nullptr : stream_.zeroed<float>(proposals),
      selection.growth,
      selection.class_agnostic};
  score_views(stream_, views, request, candidates, lists);
  const Suppression rule{
      selection.iou_threshold,
      to_limit(selection.max_candidates > 0 ? selection.max_candidates : INT64_MAX),
      to_limit(selection.max_detections)};
  const uint64_t* kept = lists.keys;
  if (request.format.is_rotated()) {
    kept = suppress_rotated(stream_, lists, candidates, rule);
  } else {
    suppress(stream_, lists, candidates, rule);
  }
  const size_t count = stream_.wait_for(lists.lengths);
  const Proposals* uploaded = request.format.extras_written() > 0 ? stream_.upload(views) : nullptr;
  launch(stream_, threads_for(count), write_detections, Pool{candidates, proposals, kept}, count,
         DetectionWriter(request, uploaded, allocate(count)));
}

}  // namespace halfbox::cuda
