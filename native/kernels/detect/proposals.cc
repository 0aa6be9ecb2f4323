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

// `stride` is 1 where the values are decoded already.
Extras extras_at(Field field, const ExtrasFormat& format, float stride) {
  field.logits = format.logits;
  const float scale = format.scale * (format.kind == ExtrasFormat::Kind::kKeypoints ? stride : 1);
  return {field, format.has_scores, {scale, scale}, format.shift};
}

void check_extras(const HeadFormat& format) {
  using Kind = ExtrasFormat::Kind;
  const auto& [kind, count, has_scores, logits, scale, shift] = format.extras;
  const bool fits = kind == Kind::kNone    ? count == 0
                    : kind == Kind::kAngle ? count == 1
                    : kind == Kind::kKeypoints
                        ? count > 0 && count % format.extras.values_each() == 0
                        : count > 0;
  require(fits && count <= kMaxAxisLength, "such extras cannot have ", count, " values");
  require(kind == Kind::kNone || format.layout != Layout::kLevels, "levels have only keypoints");
  require(kind != Kind::kAngle || format.layout == Layout::kDistances ||
              (format.layout != Layout::kAnchors && format.box_format == BoxFormat::kCentres),
          "only centres and distances can have an angle");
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
    const auto extras = static_cast<size_t>(format.extras.count);
    require(channels % anchors == 0 && per_anchor > 5 + extras && shape[1] == heads[0].shape[1],
            "every head must have ", anchors, " * (5 + classes) channels; received ", shape);
    const size_t cells = element_count({shape[2], shape[3]});
    for (size_t anchor = 0; anchor < anchors; ++anchor) {
      const float* size = &format.anchors[2 * (level * anchors + anchor)];
      Proposals& view = views.emplace_back();
      view.count = cells;
      view.classes = per_anchor - 5 - extras;
      view.has_objectness = true;
      view.box_format = BoxFormat::kAnchors;
      view.boxes = planes(values, cells).from(0, anchor * per_anchor);
      view.objectnesses = view.boxes.from(0, 4);
      view.scores = view.boxes.from(0, 5);
      view.grid = {static_cast<uint32_t>(shape[3]), format.strides[level], 0, {size[1], size[0]}};
      if (extras > 0)
        view.extras = extras_at(view.scores.from(0, view.classes), format.extras, view.grid.stride);
    }
  }
  return views;
}

std::vector<Proposals> view_distances(const std::vector<FloatTensor>& heads,
                                      const HeadFormat& format) {
  const size_t each = format.extras.count > 0 ? 3 : 2;
  require(heads.size() == each * format.strides.size(), "expected ", each == 2 ? "two" : "three",
          " heads for each of the ", format.strides.size(), " strides; received ", heads.size());
  std::vector<Proposals> views;
  for (size_t level = 0; level < format.strides.size(); ++level) {
    const Floats distances = image_values(heads[each * level], 4, format.batch_index);
    const Floats scores = image_values(heads[each * level + 1], 4, format.batch_index);
    const Shape& boxes = heads[each * level].shape;
    const Shape& shape = heads[each * level + 1].shape;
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
    if (each == 2) continue;
    const FloatTensor& extras = heads[each * level + 2];
    const Floats values = image_values(extras, 4, format.batch_index);
    require(extras.shape == Shape{extras.shape[0], format.extras.count, shape[2], shape[3]},
            "the extras ", extras.shape, " do not fit the classes ", shape);
    view.extras = extras_at(planes(values, view.count), format.extras, view.grid.stride);
  }
  return views;
}

Proposals view_matrix(const FloatTensor& head, const HeadFormat& format) {
  const Floats values = image_values(head, 3, format.batch_index);
  const bool columns = format.layout == Layout::kColumns;
  const auto count = static_cast<size_t>(head.shape[columns ? 2 : 1]);
  const auto size = static_cast<size_t>(head.shape[columns ? 1 : 2]);
  const size_t before_classes = format.objectness ? 5 : 4;
  const auto extras = static_cast<size_t>(format.extras.count);
  require(format.layout == Layout::kBoxes ? size == 6 + extras : size > before_classes + extras,
          "a head of shape ", head.shape, " has the wrong number of values per box for its layout");
  Proposals view;
  view.count = count;
  view.classes = size - before_classes - extras;
  view.has_objectness = format.objectness;
  view.box_format = format.box_format;
  view.boxes = {values, static_cast<uint32_t>(columns ? 1 : size),
                static_cast<uint32_t>(columns ? count : 1)};
  view.objectnesses = view.boxes.from(0, 4);
  view.scores = view.boxes.from(0, format.layout == Layout::kBoxes ? 4 : before_classes);
  if (extras > 0) view.extras = extras_at(view.boxes.from(0, size - extras), format.extras, 1);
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
    view.extras = extras_at(all.extras.field.from(first, 0), format.extras, stride);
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
  check_extras(format);
  std::vector<Proposals> views = view_layout(heads, format);
  for (size_t i = 1; i < views.size(); ++i)
    views[i].first = views[i - 1].first + views[i - 1].count;
  return views;
}

}  // namespace halfbox
