#include "kernels/nms/suppress.h"

#include <unordered_map>

#include "kernels/nms/kept.h"
#include "kernels/nms/rank.h"
#include "kernels/vector_loops.h"

namespace halfbox {
namespace {

constexpr size_t kMostUnsorted = 512;

// A class of a detector has few candidates and keeps far fewer, so one vector pass over them for
// each kept box costs less than sorting them.
bool is_better_unsorted(const VectorLoops& loops, const std::vector<Candidate>& candidates) {
  return candidates.size() <= std::min(kMostUnsorted, 32 * loops.lanes) &&
         std::all_of(candidates.begin(), candidates.end(), [&](const Candidate& candidate) {
           return candidate.group == candidates[0].group && candidate.score > kRemovedScore;
         });
}

std::vector<uint32_t> suppress_unsorted(const VectorLoops& loops,
                                        const std::vector<Candidate>& candidates,
                                        float iou_threshold, int64_t limit) {
  std::array<BoxBlock, kMostUnsorted / BoxBlock::kSize> blocks;
  alignas(BoxBlock) std::array<float, kMostUnsorted> scores;
  const size_t block_count = (candidates.size() + BoxBlock::kSize - 1) / BoxBlock::kSize;
  const size_t padded = block_count * BoxBlock::kSize;
  for (size_t i = 0; i < padded; ++i) {
    const Candidate candidate =
        i < candidates.size() ? candidates[i] : Candidate{{}, kRemovedScore, 0};
    blocks[i / BoxBlock::kSize].set(i % BoxBlock::kSize, candidate.box);
    scores[i] = candidate.score;
  }

  std::vector<uint32_t> kept;
  kept.reserve(candidates.size());
  Box last_kept{};
  while (static_cast<int64_t>(kept.size()) < limit) {
    const size_t best = loops.remove_overlapping(blocks.data(), scores.data(), block_count,
                                                 last_kept, iou_threshold);
    if (best == padded) break;
    kept.push_back(static_cast<uint32_t>(best));
    scores[best] = kRemovedScore;
    last_kept = candidates[best].box;
  }
  return kept;
}

std::vector<uint32_t> suppress_sorted(const VectorLoops& loops,
                                      const std::vector<Candidate>& candidates, float iou_threshold,
                                      int64_t limit) {
  std::unordered_map<int64_t, KeptBoxes> groups;
  KeptBoxes* group = nullptr;
  int64_t group_id = 0;
  std::vector<uint32_t> kept;
  const std::vector<uint32_t> order = rank_by_score(candidates);
  // By score, the candidates and their cells lie all over memory.
  constexpr size_t kAhead = 8;
  for (size_t i = 0; i < order.size() && static_cast<int64_t>(kept.size()) < limit; ++i) {
    const Candidate& candidate = candidates[order[i]];
    if (!group || candidate.group != group_id) {
      group_id = candidate.group;
      group = &groups.try_emplace(group_id, loops, iou_threshold).first->second;
    }
    if (i + 2 * kAhead < order.size()) {
      prefetch(&candidates[order[i + 2 * kAhead]]);
      group->expect(candidates[order[i + kAhead]].box);
    }
    if (group->offer(candidate.box)) kept.push_back(order[i]);
  }
  return kept;
}

}  // namespace

std::vector<uint32_t> suppress(const VectorLoops* loops, const std::vector<Candidate>& candidates,
                               float iou_threshold, int64_t limit) {
  if (!loops) return suppress_reference(candidates, iou_threshold, limit);
  return is_better_unsorted(*loops, candidates)
             ? suppress_unsorted(*loops, candidates, iou_threshold, limit)
             : suppress_sorted(*loops, candidates, iou_threshold, limit);
}

}  // namespace halfbox
