// Greedy suppression on the device, shared by NonMaxSuppression and Detect. One block ranks and
// suppresses each list. Only kept boxes are ever compared with, so there is no mask of all pairs.
#pragma once

#include "cuda/launch.cuh"
#include "kernels/nms/rank.h"

namespace halfbox::cuda {

// Each list has room for all that could pass. Keys arrive in any order, and no two are equal.
struct KeyLists {
  KeyLists(const Stream& on, size_t count, size_t capacity)
      : count(count),
        capacity(capacity),
        lengths(on.zeroed<uint32_t>(count)),
        keys(on.workspace<uint64_t>(count * capacity)) {}

  __device__ uint64_t* of(size_t list) const { return keys + list * capacity; }
  __device__ void append(size_t list, uint64_t key) const {
    of(list)[atomicAdd(&lengths[list], 1U)] = key;
  }

  size_t count, capacity;
  uint32_t* lengths;
  uint64_t* keys;
};

struct Suppression {
  float iou_threshold;
  uint32_t most_candidates, most_kept;
};

// A list has fewer than 2^31 keys, so a higher limit is none.
inline uint32_t to_limit(int64_t limit) {
  return static_cast<uint32_t>(std::min<int64_t>(limit, INT32_MAX));
}

struct GroupedBox {
  Box box;
  int64_t group;
};

constexpr uint32_t kChunk = 512;
constexpr uint32_t kMostSharedKeys = 4096;

// A bitonic sort whose every comparison points the same way, so the length need not be a power of
// two: a partner past the end counts as the highest key, and stays where it is.
__device__ inline void sort_keys(uint64_t* keys, uint32_t length) {
  for (uint32_t half = 1; half < length; half *= 2) {
    for (uint32_t step = half; step > 0; step /= 2) {
      for (uint32_t pair = threadIdx.x;; pair += kChunk) {
        const uint32_t low = 2 * pair - (pair & (step - 1));
        if (low >= length) break;
        const uint32_t high = step == half ? low ^ (2 * step - 1) : low + step;
        if (high >= length) continue;
        const uint64_t first = keys[low];
        const uint64_t second = keys[high];
        if (second < first) {
          keys[low] = second;
          keys[high] = first;
        }
      }
      __syncthreads();
    }
  }
}

// One thread's candidate.
struct Contender {
  __device__ void meet(const GroupedBox* kept, uint32_t begin, uint32_t end) {
    for (uint32_t i = begin; alive && i < end; ++i) {
      alive = kept[i].group != self.group || !overlaps(kept[i].box, self.box, iou_threshold);
    }
  }

  bool alive;
  uint64_t key;
  GroupedBox self;
  float iou_threshold;
};

// The warp keeps its best live candidate, the others meet that one, and so on. Returns the new
// number of boxes in `tile`, whose keys go to `kept_keys`.
__device__ inline uint32_t settle_warp(Contender& mine, GroupedBox* tile, uint64_t* kept_keys,
                                       uint32_t kept, uint32_t room) {
  for (; kept < room; ++kept) {
    const uint32_t live = __ballot_sync(kWholeWarp, mine.alive);
    if (live == 0) break;
    if (static_cast<int>(threadIdx.x % kWarp) == __ffs(static_cast<int>(live)) - 1) {
      tile[kept] = mine.self;
      kept_keys[kept] = mine.key;
      mine.alive = false;
    }
    __syncwarp();
    mine.meet(tile, kept, kept + 1);
  }
  return kept;
}

// Leaves each list's kept keys at its start, best first, and their number as its length.
// `box_of(list, index)` gives a candidate.
template <class Boxes>
__global__ void __launch_bounds__(kChunk)
    suppress_lists(KeyLists lists, Boxes box_of, Suppression rule) {
  __shared__ uint64_t near_keys[kMostSharedKeys];
  __shared__ GroupedBox tile[kChunk];
  __shared__ uint32_t kept_after[kChunk / kWarp];
  const size_t list = blockIdx.x;
  uint64_t* keys = lists.of(list);
  const uint32_t length = lists.lengths[list];
  uint64_t* ranked = keys;
  if (length <= kMostSharedKeys) {
    ranked = near_keys;
    for (uint32_t i = threadIdx.x; i < length; i += kChunk) ranked[i] = keys[i];
    __syncthreads();
  }
  sort_keys(ranked, length);

  const uint32_t candidates = std::min(length, rule.most_candidates);
  const uint32_t warp = threadIdx.x / kWarp;
  uint32_t kept = 0;
  for (uint32_t start = 0; start < candidates && kept < rule.most_kept; start += kChunk) {
    Contender mine{start + threadIdx.x < candidates, 0, {}, rule.iou_threshold};
    if (mine.alive) {
      mine.key = ranked[start + threadIdx.x];
      mine.self = box_of(list, index_of_key(mine.key));
    }
    // The tile is free again, and this chunk's keys may now be overwritten.
    __syncthreads();

    for (uint32_t first = 0; first < kept; first += kChunk) {
      const uint32_t earlier = std::min(kept - first, uint32_t{kChunk});
      if (threadIdx.x < earlier)
        tile[threadIdx.x] = box_of(list, index_of_key(keys[first + threadIdx.x]));
      __syncthreads();
      mine.meet(tile, 0, earlier);
      __syncthreads();
    }

    const uint32_t room = rule.most_kept - kept;
    const uint32_t chunk = std::min(candidates - start, uint32_t{kChunk});
    uint32_t fresh = 0;
    for (uint32_t turn = 0; turn * kWarp < chunk && fresh < room; ++turn) {
      if (warp == turn) {
        const uint32_t settled = settle_warp(mine, tile, keys + kept, fresh, room);
        if (threadIdx.x % kWarp == 0) kept_after[turn] = settled;
      }
      __syncthreads();
      if (warp > turn) mine.meet(tile, fresh, kept_after[turn]);
      fresh = kept_after[turn];
    }
    kept += fresh;
  }
  if (threadIdx.x == 0) lists.lengths[list] = kept;
}

template <class Boxes>
void suppress(const Stream& on, const KeyLists& lists, const Boxes& box_of, Suppression rule) {
  launch(on, {lists.count, kChunk}, suppress_lists<Boxes>, lists, box_of, rule);
}

}  // namespace halfbox::cuda
