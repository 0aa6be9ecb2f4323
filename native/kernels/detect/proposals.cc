#include "kernels/detect/proposals.h"

#include <cmath>

namespace halfbox {
namespace {

Floats image_values(const FloatTensor& head, size_t rank, int64_t batch_index) {
  require(head.shape.size() == rank, "a head of this layout has ", rank, " axes; received ",
          head.shape);
  require(batch_index >= 0 && batch_index < head.shape[0], "there is no image ", batch_index,
          " in a head of shape ", head.shape);
  const size_t size = element_count(Shape(head.shape.begin() + 1, head.shape.end()));
  require(size <= kMaxAxisLength, "the head ", head.shape, " is too large");
  return head.values + static_cast<size_t>(batch_index) * size;
}

// A plane of `cells` logits for each value.
Field planes(Floats values, size_t cells) {
  return {values, 1, static_cast<uint32_t>(cells), true};
}

std::vector<Proposals> view_anchors(const std::vector<FloatTensor>& heads,
                                    const HeadFormat& format) {
  require(format.strides.size() == heads.size(), "expected a stride for each of the ", heads.size(),
          " heads; received ", format.strides.size());
  const size_t anchors = format.anchors.size() / (2 * heads.size());
  require(anchors > 0 && format.anchors.size() == anchors * 2 * heads.size(),
          "every head needs the same number of anchor widths and heights; received ",
          format.anchors.size(), " values for ", heads.size(), " heads");

  std::vector<Proposals> views;
  for (size_t level = 0; level < heads.size(); ++level) {
    const Floats values = image_values(heads[level], 4, format.batch_index);
    const Shape& shape = heads[level].shape;
    const auto channels = static_cast<size_t>(shape[1]);
    const size_t per_anchor = channels / anchors;
    require(channels % anchors == 0 && per_anchor > 5 && shape[1] == heads[0].shape[1],
            "every head must have ", anchors, " * (5 + classes) channels; received ", shape);
    const size_t cells = element_count({shape[2], shape[3]});
    for (size_t anchor = 0; anchor < anchors; ++anchor) {
      const float* size = &format.anchors[2 * (level * anchors + anchor)];
      Proposals& view = views.emplace_back();
      view.count = cells;
      view.classes = per_anchor - 5;
      view.has_objectness = true;
      view.box_format = BoxFormat::kAnchors;
      view.boxes = planes(values, cells).from(0, anchor * per_anchor);
      view.objectnesses = view.boxes.from(0, 4);
      view.scores = view.boxes.from(0, 5);
      view.grid = {static_cast<uint32_t>(shape[3]), format.strides[level], 0, {size[1], size[0]}};
    }
  }
  return views;
}

std::vector<Proposals> view_distances(const std::vector<FloatTensor>& heads,
                                      const HeadFormat& format) {
  require(heads.size() == 2 * format.strides.size(), "expected two heads for each of the ",
          format.strides.size(), " strides; received ", heads.size());
  std::vector<Proposals> views;
  for (size_t level = 0; level < format.strides.size(); ++level) {
    const Floats distances = image_values(heads[2 * level], 4, format.batch_index);
    const Floats scores = image_values(heads[2 * level + 1], 4, format.batch_index);
    const Shape& boxes = heads[2 * level].shape;
    const Shape& shape = heads[2 * level + 1].shape;
    require(boxes[1] > 0 && boxes[1] % 4 == 0 && boxes[2] == shape[2] && boxes[3] == shape[3] &&
                shape[1] > 0,
            "the distances ", boxes, " do not fit the classes ", shape);
    Proposals& view = views.emplace_back();
    view.count = element_count({shape[2], shape[3]});
    view.classes = static_cast<size_t>(shape[1]);
    view.box_format = BoxFormat::kDistances;
    view.bins = static_cast<uint32_t>(boxes[1] / 4);
    view.boxes = planes(distances, view.count);
    view.scores = planes(scores, view.count);
    view.grid = {static_cast<uint32_t>(shape[3]), format.strides[level], 0.5F};
  }
  return views;
}

Proposals view_matrix(const FloatTensor& head, const HeadFormat& format) {
  const Floats values = image_values(head, 3, format.batch_index);
  const bool columns = format.layout == Layout::kColumns;
  const auto count = static_cast<size_t>(head.shape[columns ? 2 : 1]);
  const auto size = static_cast<size_t>(head.shape[columns ? 1 : 2]);
  const size_t before_classes = format.objectness ? 5 : 4;
  require(format.layout == Layout::kBoxes ? size == 6 : size > before_classes, "a head of shape ",
          head.shape, " has the wrong number of values per box for its layout");
  Proposals view;
  view.count = count;
  view.classes = size - before_classes;
  view.has_objectness = format.objectness;
  view.box_format = format.box_format;
  view.boxes = {values, static_cast<uint32_t>(columns ? 1 : size),
                static_cast<uint32_t>(columns ? count : 1)};
  view.objectnesses = view.boxes.from(0, 4);
  view.scores = view.boxes.from(0, format.layout == Layout::kBoxes ? 4 : before_classes);
  return view;
}

std::vector<Proposals> split_by_stride(const Proposals& all, const HeadFormat& format) {
  std::vector<Proposals> views;
  size_t first = 0;
  for (const float stride : format.strides) {
    const double columns = std::ceil(format.network_input.width / stride);
    const double rows = std::ceil(format.network_input.height / stride);
    require(columns >= 1 && rows >= 1 && columns * rows <= static_cast<double>(all.count - first),
            "the head's ", all.count, " proposals do not fill a grid at stride ", stride);
    Proposals& view = views.emplace_back(all);
    for (Field* field : {&view.boxes, &view.objectnesses, &view.scores})
      *field = field->from(first, 0);
    view.count = static_cast<size_t>(columns * rows);
    view.grid = {static_cast<uint32_t>(columns), stride};
    first += view.count;
  }
  require(first == all.count, "the strides give ", first, " cells, and the head has ", all.count);
  return views;
}

std::vector<Proposals> view_layout(const std::vector<FloatTensor>& heads,
                                   const HeadFormat& format) {
  if (format.layout == Layout::kLevels) return view_levels(heads, format);
  if (format.layout == Layout::kAnchors) return view_anchors(heads, format);
  if (format.layout == Layout::kDistances) return view_distances(heads, format);
  require(heads.size() == 1, "this layout has one head; received ", heads.size());
  const Proposals all = view_matrix(heads[0], format);
  return format.box_format == BoxFormat::kCells ? split_by_stride(all, format) : std::vector{all};
}

}  // namespace

std::vector<Proposals> view_proposals(const std::vector<FloatTensor>& heads,
                                      const HeadFormat& format) {
  require(!heads.empty(), "there must be at least one head");
  std::vector<Proposals> views = view_layout(heads, format);
  for (size_t i = 1; i < views.size(); ++i)
    views[i].first = views[i - 1].first + views[i - 1].count;
  return views;
}

}  // namespace halfbox
