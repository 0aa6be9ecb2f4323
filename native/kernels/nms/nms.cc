#include "kernels/nms/nms.h"

#include <numeric>

#include "kernels/nms/suppress.h"
#include "kernels/scan/scan.h"
#include "kernels/vector_loops.h"

namespace halfbox {
namespace {

constexpr size_t kRun = 256;

template <size_t kWidth, class T>
void copy_rows(const void* from, const uint32_t* indices, size_t count, T* to) {
  for (size_t i = 0; i < count; ++i)
    std::memcpy(to + i * kWidth, static_cast<const T*>(from) + indices[i] * kWidth,
                kWidth * sizeof(T));
}

// Reads up to kRun rows. Halves are widened together, which is far quicker than one by one.
template <size_t kWidth>
void gather(const VectorLoops* loops, Floats rows, const uint32_t* indices, size_t count,
            float* output) {
  if (rows.type == FloatType::kFloat32) return copy_rows<kWidth>(rows.data, indices, count, output);
  std::array<Half, kWidth * kRun> halves;
  copy_rows<kWidth>(rows.data, indices, count, halves.data());
  if (loops)
    return loops->convert({halves.data(), rows.type}, kWidth * count, MutableFloats{output});
  for (size_t i = 0; i < kWidth * count; ++i) output[i] = to_float(halves[i]);
}

// Returns the indices that one class of one batch keeps.
std::vector<uint32_t> select(const VectorLoops* loops, const NmsInput& input,
                             const NmsOptions& options, size_t batch, Floats scores) {
  const auto count = static_cast<size_t>(input.boxes.shape[1]);
  std::vector<uint32_t> indices;
  if (options.score_threshold) {
    indices = find_above(loops, scores, count, *options.score_threshold);
  } else {
    indices.resize(count);
    std::iota(indices.begin(), indices.end(), 0U);
  }

  if (indices.empty()) return {};

  const Floats boxes = input.boxes.values + batch * count * 4;
  // The scores have pushed the boxes out of the cache.
  for (const uint32_t index : indices) prefetch((boxes + size_t{index} * 4).data);
  std::vector<Candidate> candidates(indices.size());
  for (size_t first = 0; first < indices.size(); first += kRun) {
    const size_t length = std::min(kRun, indices.size() - first);
    std::array<float, 4 * kRun> edges;
    std::array<float, kRun> ranks;
    gather<4>(loops, boxes, &indices[first], length, edges.data());
    gather<1>(loops, scores, &indices[first], length, ranks.data());
    for (size_t i = 0; i < length; ++i) {
      const size_t box = batch * count + indices[first + i];
      candidates[first + i] = {read_box(Floats{&edges[4 * i]}, options.centre_boxes), ranks[i],
                               input.class_ids ? input.class_ids->values[box] : 0};
    }
  }

  std::vector<uint32_t> kept =
      suppress(loops, candidates, options.iou_threshold, options.max_per_class);
  for (uint32_t& position : kept) position = indices[position];
  return kept;
}

}  // namespace

void check_nms(const NmsInput& input, const NmsOptions& options) {
  const Shape& boxes = input.boxes.shape;
  const Shape& scores = input.scores.shape;
  require(boxes.size() == 3 && boxes[2] == 4,
          "boxes must have the shape [batches, boxes, 4]; received ", boxes);
  require(scores.size() == 3 && scores[0] == boxes[0] && scores[2] == boxes[1],
          "scores must have the shape [", boxes[0], ", classes, ", boxes[1], "]; received ",
          scores);
  require(boxes[1] <= kMaxAxisLength, "at most ", kMaxAxisLength, " boxes; received ", boxes[1]);
  if (input.class_ids) {
    const size_t count = element_count({boxes[0], boxes[1]});
    require(input.class_ids->count == count, "there must be one class id for each of the ", count,
            " boxes; received ", input.class_ids->count);
  }
  check_iou_threshold(options.iou_threshold);
}

std::vector<NmsRow> nms(const Context& context, const NmsInput& input, const NmsOptions& options) {
  check_nms(input, options);
  if (options.max_per_class <= 0 || element_count(input.scores.shape) == 0) return {};

  const auto classes = static_cast<size_t>(input.scores.shape[1]);
  const auto boxes = static_cast<size_t>(input.scores.shape[2]);
  std::vector<std::vector<uint32_t>> kept(static_cast<size_t>(input.scores.shape[0]) * classes);
  context.split(kept.size(), boxes, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      kept[i] = select(context.loops, input, options, i / classes, input.scores.values + i * boxes);
    }
  });

  std::vector<NmsRow> rows;
  for (size_t i = 0; i < kept.size(); ++i) {
    const auto batch = static_cast<int64_t>(i / classes);
    const auto class_index = static_cast<int64_t>(i % classes);
    for (const uint32_t box : kept[i]) rows.push_back({batch, class_index, box});
  }
  return rows;
}

}  // namespace halfbox
