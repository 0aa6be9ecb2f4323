// Suppression of rotated boxes on the device. No candidate's fate depends on another's, so a block
// judges a whole chunk at once, and stops when it has kept enough.
#pragma once

#include "kernels/nms/suppress.cuh"
#include "kernels/rotated/box.h"

namespace halfbox::cuda {

// For one list. Its kept keys go to `kept_keys`, best first, and their number becomes its length.
// `shapes` gives a candidate's `shape(index)` and `group(index)`.
template <class Shapes>
__global__ void __launch_bounds__(kChunk)
    suppress_rotated_list(KeyLists list, Shapes shapes, ProbIouTest test, Suppression rule,
                          uint64_t* kept_keys) {
  __shared__ bool survives[kChunk];
  __shared__ uint32_t kept_so_far;
  const uint32_t length = *list.lengths;
  sort_keys(list.keys, length);

  const uint32_t candidates = std::min(length, rule.most_candidates);
  uint32_t kept = 0;
  for (uint32_t start = 0; start < candidates && kept < rule.most_kept; start += kChunk) {
    const uint32_t rank = start + threadIdx.x;
    bool alive = rank < candidates;
    if (alive && !test.passes_none()) {
      const uint32_t index = index_of_key(list.keys[rank]);
      const Gaussian mine = shapes.shape(index);
      const int64_t group = shapes.group(index);
      for (uint32_t better = 0; alive && better < rank; ++better) {
        const uint32_t other = index_of_key(list.keys[better]);
        alive = shapes.group(other) != group || test.are_far(shapes.shape(other).disc, mine.disc) ||
                !test.overlap(shapes.shape(other), mine);
      }
    }
    survives[threadIdx.x] = alive;
    __syncthreads();
    if (threadIdx.x == 0) {
      for (uint32_t i = 0; i < kChunk && kept < rule.most_kept; ++i) {
        if (survives[i]) kept_keys[kept++] = list.keys[start + i];
      }
      kept_so_far = kept;
    }
    __syncthreads();
    kept = kept_so_far;
  }
  // Every thread has read the length by now, as a list that has one met a barrier.
  if (threadIdx.x == 0 && length > 0) *list.lengths = kept;
}

// Returns where the kept keys will be.
template <class Shapes>
const uint64_t* suppress_rotated(const Stream& on, const KeyLists& list, const Shapes& shapes,
                                 Suppression rule) {
  auto* kept_keys = on.workspace<uint64_t>(std::min<size_t>(list.capacity, rule.most_kept));
  launch(on, {1, kChunk}, suppress_rotated_list<Shapes>, list, shapes,
         ProbIouTest(rule.iou_threshold), rule, kept_keys);
  return kept_keys;
}

}  // namespace halfbox::cuda
