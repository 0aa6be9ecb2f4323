#include "kernels/detect/screen.h"

#include "kernels/detect/score.h"
#include "kernels/vector_loops.h"

namespace halfbox {
namespace {

// The cells where any of the channels `first`, `first + step` and so on may pass the threshold.
std::vector<uint32_t> promising_cells(const Context& context, const BlockedHead& head, size_t first,
                                      size_t step, float threshold) {
  const size_t pixels = head.extent.pixels();
  require(pixels <= kMaxAxisLength, "a head is too large");
  // Below zero even a logit of minus infinity passes.
  std::vector<uint8_t> flags(pixels, threshold < 0 || !context.loops ? 1 : 0);
  float floor = raw_floor({{}, 0, 0, true}, threshold);
  if (head.quantisation)
    floor = floor / head.quantisation->scale + static_cast<float>(head.quantisation->zero) - 0.5F;
  for (size_t block = 0, channel = first; context.loops && channel < head.channels; ++block) {
    if (channel / kBlock != block) continue;
    std::array<float, kBlock> floors;
    floors.fill(INFINITY);
    for (; channel < head.channels && channel / kBlock == block; channel += step)
      floors[channel % kBlock] = floor;
    context.loops->conv.flag_pixels(head.block(block), head.quantisation.has_value(), pixels,
                                    floors.data(), flags.data());
  }
  std::vector<uint32_t> cells;
  for (uint32_t cell = 0; cell < pixels; ++cell) {
    if (flags[cell] != 0) cells.push_back(cell);
  }
  return cells;
}

// [channel, cell]
std::vector<float> gather_cells(const BlockedHead& head, const std::vector<uint32_t>& cells) {
  std::vector<float> values(head.channels * cells.size());
  float* target = values.data();
  for (size_t channel = 0; channel < head.channels; ++channel) {
    for (const uint32_t cell : cells) {
      const size_t at = cell * kBlock + channel % kBlock;
      *target++ = head.quantisation ? head.quantisation->value_of(head.bytes(channel / kBlock)[at])
                                    : head.block(channel / kBlock)[at];
    }
  }
  return values;
}

}  // namespace

std::vector<std::vector<float>> screen_heads(const Context& context,
                                             const std::vector<BlockedHead>& heads,
                                             DetectRequest& request) {
  const HeadFormat& format = request.format;
  const bool has_anchors = format.layout == Layout::kAnchors;
  const size_t per_level = has_anchors ? 1 : format.extras.count > 0 ? 3 : 2;
  require((has_anchors || format.layout == Layout::kDistances) && !heads.empty() &&
              heads.size() == per_level * format.strides.size(),
          "the heads do not fit the layout and the strides");
  const size_t anchors = std::max<size_t>(format.anchors.size() / (2 * heads.size()), 1);
  std::vector<std::vector<float>> memory;
  for (size_t first = 0; first < heads.size(); first += per_level) {
    const BlockedHead& scores = heads[has_anchors ? first : first + 1];
    const size_t step = has_anchors ? std::max<size_t>(scores.channels / anchors, 1) : 1;
    const std::vector<uint32_t> cells = promising_cells(context, scores, has_anchors ? 4 : 0, step,
                                                        request.selection.score_threshold);
    for (size_t i = first; i < first + per_level; ++i) {
      require(heads[i].extent.height == scores.extent.height &&
                  heads[i].extent.width == scores.extent.width,
              "a level's heads do not fit its classes");
      const Shape shape{1, static_cast<int64_t>(heads[i].channels), 1,
                        static_cast<int64_t>(cells.size())};
      request.heads.push_back({{memory.emplace_back(gather_cells(heads[i], cells)).data()}, shape});
    }
    request.screened.push_back(
        {cells, static_cast<uint32_t>(scores.extent.width), scores.extent.pixels()});
  }
  request.format.batch_index = 0;
  return memory;
}

}  // namespace halfbox
