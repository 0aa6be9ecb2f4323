// A vector scan finds the better boxes that are near, and only those meet the exact test.
#include "kernels/rotated/rotated.h"

#include <unordered_map>

#include "kernels/nms/rank.h"
#include "kernels/nms/suppress.h"
#include "kernels/vector_loops.h"

namespace halfbox {
namespace {

std::vector<uint32_t> rank(const std::vector<RotatedCandidate>& candidates) {
  require(candidates.size() <= kMaxAxisLength, "there are too many boxes");
  std::vector<uint64_t> keys(candidates.size());
  for (uint32_t i = 0; i < keys.size(); ++i) keys[i] = rank_key(candidates[i].score, i);
  std::sort(keys.begin(), keys.end());
  std::vector<uint32_t> ranked(keys.size());
  std::transform(keys.begin(), keys.end(), ranked.begin(), index_of_key);
  return ranked;
}

// The boxes of one group so far.
class Group {
 public:
  bool overlaps(const VectorLoops& loops, const ProbIouTest& test, const Gaussian& shape) const {
    const DiscColumns discs{x_.data(), y_.data(), spread_.data(), shapes_.size()};
    for (size_t i = 0;; ++i) {
      i = loops.find_near(discs, i, shape.disc, test.reach);
      if (i == discs.count) return false;
      if (test.overlap(shapes_[i], shape)) return true;
    }
  }

  void add(const Gaussian& shape) {
    x_.push_back(shape.disc.x);
    y_.push_back(shape.disc.y);
    spread_.push_back(shape.disc.spread);
    shapes_.push_back(shape);
  }

 private:
  std::vector<float> x_, y_, spread_;
  std::vector<Gaussian> shapes_;
};

}  // namespace

std::vector<uint32_t> suppress_rotated(const VectorLoops* loops,
                                       const std::vector<RotatedCandidate>& candidates,
                                       float iou_threshold, int64_t limit) {
  check_iou_threshold(iou_threshold);
  const ProbIouTest test(iou_threshold);
  const std::vector<uint32_t> ranked = rank(candidates);
  if (!loops) return suppress_rotated_reference(candidates, ranked, test, limit);

  std::vector<uint32_t> kept;
  std::unordered_map<int64_t, Group> groups;
  for (const uint32_t position : ranked) {
    if (static_cast<int64_t>(kept.size()) >= limit) break;
    if (test.passes_none()) {
      kept.push_back(position);
      continue;
    }
    const Gaussian shape = Gaussian::of(candidates[position].box);
    Group& group = groups[candidates[position].group];
    if (!group.overlaps(*loops, test, shape)) kept.push_back(position);
    group.add(shape);
  }
  return kept;
}

}  // namespace halfbox
