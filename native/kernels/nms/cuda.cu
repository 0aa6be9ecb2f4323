// Four launches and one wait, whatever the numbers of batches, classes and boxes.
#include "cuda/pack.cuh"
#include "kernels/cuda_kernels.h"
#include "kernels/nms/suppress.cuh"

namespace halfbox::cuda {
namespace {

// The scores lie list after list, so they are read as one array.
template <class T>
__global__ void list_passing(const T* scores, bool filters, float threshold, KeyLists lists) {
  const size_t count = lists.count * lists.capacity;
  const size_t start = thread_index() * Pack<T>::kSize;
  if (start >= count) return;
  const auto pack = Pack<T>::load(scores + start, count - start);
  HALFBOX_UNROLL
  for (uint32_t i = 0; i < Pack<T>::kSize; ++i) {
    const size_t at = start + i;
    if (at >= count || (filters && !(pack[i] > threshold))) continue;
    lists.append(at / lists.capacity,
                 rank_key(pack[i], static_cast<uint32_t>(at % lists.capacity)));
  }
}

struct InputBoxes {
  __device__ GroupedBox operator()(size_t list, uint32_t index) const {
    const size_t box = list / classes * count + index;
    return {read_box(values + 4 * box, centres), class_ids ? class_ids[box] : 0};
  }

  Floats values;
  const int64_t* class_ids;
  size_t classes, count;
  bool centres;
};

// One warp sums the lists' lengths, so that each list knows the row at which it ends.
__global__ void sum_lengths(KeyLists lists, uint64_t* ends) {
  uint64_t before = 0;
  for (size_t first = 0; first < lists.count; first += kWarp) {
    const size_t list = first + threadIdx.x;
    uint64_t sum = list < lists.count ? lists.lengths[list] : 0;
    for (uint32_t distance = 1; distance < kWarp; distance *= 2) {
      const uint64_t earlier = __shfl_up_sync(kWholeWarp, sum, distance);
      if (threadIdx.x >= distance) sum += earlier;
    }
    if (list < lists.count) ends[list] = before + sum;
    before += __shfl_sync(kWholeWarp, sum, kWarp - 1);
  }
}

__global__ void write_rows(KeyLists lists, const uint64_t* ends, size_t classes, int64_t* rows) {
  const size_t list = blockIdx.x;
  const uint32_t length = lists.lengths[list];
  for (uint32_t i = threadIdx.x; i < length; i += blockDim.x) {
    int64_t* row = rows + 3 * (ends[list] - length + i);
    row[0] = static_cast<int64_t>(list / classes);
    row[1] = static_cast<int64_t>(list % classes);
    row[2] = index_of_key(lists.of(list)[i]);
  }
}

}  // namespace

void CudaKernels::nms(const NmsInput& input, const NmsOptions& options,
                      const AllocateRows& allocate) const {
  check_nms(input, options);
  const size_t scores = element_count(input.scores.shape);
  if (options.max_per_class <= 0 || scores == 0) {
    allocate(0);
    return;
  }
  const auto classes = static_cast<size_t>(input.scores.shape[1]);
  const auto boxes = static_cast<size_t>(input.scores.shape[2]);
  const KeyLists lists(stream_, scores / boxes, boxes);
  auto* ends = stream_.workspace<uint64_t>(lists.count);

  typed(input.scores.values, [&](const auto* values) {
    using T = Pointee<decltype(values)>;
    launch(stream_, threads_for(groups_of(Pack<T>::kSize, scores)), list_passing<T>, values,
           options.score_threshold.has_value(), options.score_threshold.value_or(0), lists);
  });
  const int64_t* ids = input.class_ids ? input.class_ids->values : nullptr;
  suppress(stream_, lists,
           InputBoxes{input.boxes.values, ids, classes, boxes, options.centre_boxes},
           {options.iou_threshold, to_limit(INT64_MAX), to_limit(options.max_per_class)});
  launch(stream_, {1, kWarp}, sum_lengths, lists, ends);

  const size_t count = stream_.wait_for(ends + lists.count - 1);
  int64_t* rows = allocate(count);
  if (count > 0) launch(stream_, {lists.count}, write_rows, lists, ends, classes, rows);
}

}  // namespace halfbox::cuda
