#include "kernels/nms/nms.h"

#include <numeric>

#include "kernels/nms/suppress.h"
#include "kernels/scan/scan.h"
#include "kernels/vector_loops.h"

namespace halfbox {
namespace {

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

  // The scores have pushed the boxes out of the cache.
  for (const uint32_t index : indices)
    prefetch((input.boxes.values + (batch * count + index) * 4).data);
  std::vector<Candidate> candidates(indices.size());
  for (size_t i = 0; i < indices.size(); ++i) {
    const size_t box = batch * count + indices[i];
    candidates[i] = {read_box(input.boxes.values + box * 4, options.centre_boxes),
                     scores[indices[i]], input.class_ids ? input.class_ids->values[box] : 0};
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
