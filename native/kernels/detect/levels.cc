// Finds each level's and anchor's values in tensors of any order, however the levels share them.
#include <cmath>

#include "kernels/detect/proposals.h"

namespace halfbox {
namespace {

constexpr int64_t kMostAnchors = 256;

struct Level {
  int64_t rows, columns, anchors;

  int64_t cells() const { return rows * columns; }
};

std::vector<Level> measure_levels(const HeadFormat& format) {
  const LevelsFormat& given = format.levels;
  const size_t count = format.strides.size();
  require(count > 0 && given.anchor_counts.size() == count && given.cell_offsets.size() == count,
          "every level needs a stride, a number of anchors and a cell offset");
  std::vector<Level> levels;
  double proposals = 0;
  size_t all_anchors = 0;
  for (size_t i = 0; i < count; ++i) {
    const double rows = std::ceil(format.network_input.height / format.strides[i]);
    const double columns = std::ceil(format.network_input.width / format.strides[i]);
    const int64_t anchors = given.anchor_counts[i];
    proposals += rows * columns * static_cast<double>(anchors);
    require(rows >= 1 && columns >= 1 && anchors >= 1 && anchors <= kMostAnchors &&
                proposals <= kMaxAxisLength,
            "there is no grid of ", anchors, " anchors at stride ", format.strides[i]);
    levels.push_back({static_cast<int64_t>(rows), static_cast<int64_t>(columns), anchors});
    all_anchors += static_cast<size_t>(anchors);
  }
  require(format.anchors.empty() || format.anchors.size() == 2 * all_anchors, "expected ",
          all_anchors, " anchor sizes; received ", format.anchors.size(), " values");
  return levels;
}

class Locator {
 public:
  Locator(const std::vector<FloatTensor>& heads, const HeadFormat& format,
          const std::vector<Level>& levels)
      : heads_(heads), format_(format), levels_(levels) {}

  Field find(const Part& part, size_t index, int64_t anchor) const {
    const Level& level = levels_[index];
    const FloatTensor& head = head_of(part, index);
    const auto all = static_cast<int64_t>(element_count(head.shape));
    const int64_t size = all / format_.levels.batch;
    // Where a cell has the same values at every level, they are counted by the cell.
    const bool by_cell = part.order == Order::kNchw || part.anchor_step;
    int64_t before = 0;
    int64_t total = 0;
    for (size_t other = 0; other < levels_.size(); ++other) {
      if (part.heads[other] != part.heads[index]) continue;
      if (other == index) before = total;
      total += levels_[other].cells() * (by_cell ? 1 : levels_[other].anchors);
    }
    require(
        total > 0 && size <= kMaxAxisLength && all % format_.levels.batch == 0 && size % total == 0,
        "the head ", head.shape, " does not fill a grid of ", level.rows, " by ", level.columns,
        " at stride ", format_.strides[index]);
    const int64_t width = size / total;
    const int64_t channels = by_cell ? width : width * level.anchors;
    const int64_t step = part.anchor_step.value_or(channels / level.anchors);
    const int64_t room = part.anchor_step ? channels - step * (level.anchors - 1) : step;
    require((part.anchor_step || channels % level.anchors == 0) && part.start + part.count <= room,
            "the head ", head.shape, " has no ", part.count, " values from ", part.start,
            " on for each of ", level.anchors, " anchors");

    const auto field = [&](int64_t first, int64_t proposal_step, int64_t value_step) {
      return Field{head.values + static_cast<size_t>(format_.batch_index * size + first),
                   static_cast<uint32_t>(proposal_step), static_cast<uint32_t>(value_step),
                   part.logits, part.power};
    };
    const int64_t channel = anchor * step + part.start;
    if (part.order == Order::kNchw) return field(channel * total + before, 1, total);
    if (part.order == Order::kNhwc) return field(before * width + channel, channels, 1);
    return field((before + anchor * level.cells()) * width + part.start, width, 1);
  }

 private:
  const FloatTensor& head_of(const Part& part, size_t level) const {
    const auto is_length = [](int64_t value) { return value >= 0 && value <= kMaxAxisLength; };
    require(is_length(part.start) && is_length(part.count) && part.count > 0 &&
                is_length(part.anchor_step.value_or(0)) && part.power > 0 &&
                !(part.anchor_step && part.order == Order::kNahwc),
            "a part of the head has an impossible start, count, anchor step or power");
    require(part.heads.size() == levels_.size() && part.heads[level] >= 0 &&
                static_cast<size_t>(part.heads[level]) < heads_.size(),
            "a part needs one of the ", heads_.size(), " heads for each level");
    return heads_[static_cast<size_t>(part.heads[level])];
  }

  const std::vector<FloatTensor>& heads_;
  const HeadFormat& format_;
  const std::vector<Level>& levels_;
};

Size unit_of(const KeypointFormat& format, const Grid& grid) {
  using Unit = KeypointFormat::Unit;
  const float length = format.unit == Unit::kStride ? grid.stride : 1;
  const Size unit = format.unit == Unit::kAnchor ? grid.anchor : Size{length, length};
  return {unit.height * format.scale, unit.width * format.scale};
}

}  // namespace

std::vector<Proposals> view_levels(const std::vector<FloatTensor>& heads,
                                   const HeadFormat& format) {
  const LevelsFormat& given = format.levels;
  require(format.batch_index >= 0 && format.batch_index < given.batch, "there is no image ",
          format.batch_index, " in a batch of ", given.batch);
  require(given.boxes.count % 4 == 0 &&
              (given.boxes.count == 4 || format.box_format == BoxFormat::kDistances),
          "a box cannot have ", given.boxes.count, " values");
  require(given.first_class_id == 0 || given.first_class_id == 1, "class ids start at 0 or 1");
  const std::vector<Level> levels = measure_levels(format);
  const Locator locator(heads, format, levels);

  std::vector<Proposals> views;
  for (size_t index = 0; index < levels.size(); ++index) {
    const Level& level = levels[index];
    for (int64_t anchor = 0; anchor < level.anchors; ++anchor) {
      const size_t width = 2 * views.size();
      const Size size = format.anchors.empty()
                            ? format.network_input
                            : Size{format.anchors[width + 1], format.anchors[width]};
      Proposals& view = views.emplace_back();
      view.boxes = locator.find(given.boxes, index, anchor);
      view.scores = locator.find(given.scores, index, anchor);
      view.count = static_cast<size_t>(level.cells());
      view.classes = static_cast<size_t>(given.scores.count);
      view.first_class_id = static_cast<int32_t>(given.first_class_id);
      view.box_format = format.box_format;
      view.bins = static_cast<uint32_t>(given.boxes.count / 4);
      view.centre_variance = given.variances[0];
      view.size_variance = given.variances[1];
      view.grid = {static_cast<uint32_t>(level.columns), format.strides[index],
                   given.cell_offsets[index], size};
      view.has_objectness = given.objectness.has_value();
      if (given.objectness) view.objectnesses = locator.find(*given.objectness, index, anchor);
      if (const auto& keypoints = given.keypoints) {
        view.extras = {locator.find(keypoints->part, index, anchor), keypoints->has_scores,
                       unit_of(*keypoints, view.grid), keypoints->cell_offset};
      }
    }
  }
  return views;
}

}  // namespace halfbox
