#include "kernels/nms/suppress.h"

#include <unordered_map>

#include "kernels/nms/kept.h"
#include "kernels/nms/rank.h"
#include "kernels/scan/scan.h"
#include "kernels/vector_loops.h"

namespace halfbox {
namespace {

constexpr size_t kMostUnsorted = 1024;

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

// A class of a detector has few candidates and keeps far fewer, so one vector pass over them for
// each kept box costs less than sorting them.
bool is_better_unsorted(const std::vector<Candidate>& candidates) {
  return candidates.size() <= kMostUnsorted &&
         std::all_of(candidates.begin(), candidates.end(), [&](const Candidate& candidate) {
           return candidate.group == candidates[0].group && candidate.score > kRemovedScore;
         });
}

// Goes on with the candidates that none of those in `kept` has removed.
void append_sorted(const VectorLoops& loops, const std::vector<Candidate>& candidates,
                   const float* scores, float iou_threshold, int64_t limit,
                   std::vector<uint32_t>& kept) {
  const std::vector<uint32_t> left =
      find_above(&loops, Floats{scores}, candidates.size(), kRemovedScore);
  std::vector<Candidate> rest(left.size());
  for (size_t i = 0; i < left.size(); ++i) rest[i] = candidates[left[i]];
  const int64_t room = limit - static_cast<int64_t>(kept.size());
  for (const uint32_t i : suppress_sorted(loops, rest, iou_threshold, room))
    kept.push_back(left[i]);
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
  // A long list that keeps more than this is no such class after all.
  const size_t most_passes = candidates.size() > 32 * loops.lanes ? 40 : candidates.size();
  while (static_cast<int64_t>(kept.size()) < limit) {
    const size_t best = loops.remove_overlapping(blocks.data(), scores.data(), block_count,
                                                 last_kept, iou_threshold);
    if (best == padded) break;
    if (kept.size() == most_passes) {
      append_sorted(loops, candidates, scores.data(), iou_threshold, limit, kept);
      break;
    }
    kept.push_back(static_cast<uint32_t>(best));
    scores[best] = kRemovedScore;
    last_kept = candidates[best].box;
  }
  return kept;
}

}  // namespace

std::vector<uint32_t> suppress(const VectorLoops* loops, const std::vector<Candidate>& candidates,
                               float iou_threshold, int64_t limit) {
  if (!loops) return suppress_reference(candidates, iou_threshold, limit);
  return is_better_unsorted(candidates)
             ? suppress_unsorted(*loops, candidates, iou_threshold, limit)
             : suppress_sorted(*loops, candidates, iou_threshold, limit);
}

}  // namespace halfbox
