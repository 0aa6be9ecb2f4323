#include "kernels/nms/suppress.h"

#include <unordered_map>

#include "kernels/nms/rank.h"
#include "simd/vector_loops.h"

namespace halfbox {
namespace {

class KeptBoxes {
 public:
  bool suppresses(const VectorLoops& loops, const Box& box, float iou_threshold) const {
    return loops.overlaps_any(blocks_.data(), blocks_.size(), box, iou_threshold);
  }

  void add(const Box& box) {
    const size_t lane = count_++ % BoxBlock::kSize;
    BoxBlock& block = lane == 0 ? blocks_.emplace_back() : blocks_.back();
    block.x1[lane] = box.x1;
    block.y1[lane] = box.y1;
    block.x2[lane] = box.x2;
    block.y2[lane] = box.y2;
    block.area[lane] = box.area();
  }

 private:
  std::vector<BoxBlock> blocks_;
  size_t count_ = 0;
};

}  // namespace

std::vector<uint32_t> suppress(const VectorLoops* loops, const std::vector<Candidate>& candidates,
                               float iou_threshold, int64_t limit) {
  if (!loops) return suppress_reference(candidates, iou_threshold, limit);

  std::unordered_map<int64_t, KeptBoxes> groups;
  KeptBoxes* group = nullptr;
  int64_t group_id = 0;
  std::vector<uint32_t> kept;
  for (const uint32_t position : rank_by_score(candidates)) {
    if (static_cast<int64_t>(kept.size()) >= limit) break;
    const Candidate& candidate = candidates[position];
    if (!group || candidate.group != group_id) {
      group_id = candidate.group;
      group = &groups[group_id];
    }
    if (group->suppresses(*loops, candidate.box, iou_threshold)) continue;
    group->add(candidate.box);
    kept.push_back(position);
  }
  return kept;
}

}  // namespace halfbox
