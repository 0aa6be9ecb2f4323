#include "kernels/detect/detect.h"

#include <deque>

#include "test/harness.h"

namespace halfbox::test {
namespace {

// Each part has tensors of its own: one for both levels, or one for each.
std::vector<Shape> random_levels(Random& random, HeadFormat& format, int64_t batch,
                                 int64_t classes) {
  format.box_format = static_cast<BoxFormat>(random.integer(0, 8));
  format.strides = {8, 16};
  format.network_input = {40, 48};
  const std::array<int64_t, 2> cells{30, 9};
  const int64_t anchors = random.pick({1, 2, 9});
  for (int64_t i = 0; i < 4 * anchors; ++i) format.anchors.push_back(random.real(5, 90));
  std::vector<Shape> shapes;
  const auto part = [&](int64_t count, bool is_score) {
    const auto next = static_cast<int64_t>(shapes.size());
    const bool joined = random.one_in(2);
    const int64_t start = random.integer(0, 2);
    const int64_t values = anchors * (start + count);
    if (joined) shapes.push_back({batch, (cells[0] + cells[1]) * values});
    for (size_t level = 0; !joined && level < 2; ++level)
      shapes.push_back({batch, cells[level] * values});
    return Part{{next, joined ? next : next + 1},
                static_cast<Order>(random.integer(0, 2)),
                start,
                count,
                {},
                random.one_in(2),
                is_score ? random.pick({1.0F, 1.0F, 0.4F}) : 1};
  };
  LevelsFormat& levels = format.levels;
  levels.anchor_counts = {anchors, anchors};
  levels.cell_offsets = {0.5F, 0};
  levels.variances = {0.1F, 0.2F};
  levels.boxes = part(format.box_format == BoxFormat::kDistances ? random.pick({4, 32}) : 4, false);
  levels.scores = part(classes, true);
  if (random.one_in(2)) levels.objectness = part(1, true);
  if (random.one_in(2)) {
    levels.keypoints = {part(6, false), random.one_in(2),
                        static_cast<KeypointFormat::Unit>(random.integer(0, 2)), 2, 0.5F};
  }
  levels.first_class_id = random.integer(0, 1);
  levels.batch = batch;
  return shapes;
}

ExtrasFormat random_extras(Random& random) {
  using Kind = ExtrasFormat::Kind;
  const auto kind = random.one_in(3) ? Kind::kNone : static_cast<Kind>(random.integer(1, 3));
  const int64_t count = kind == Kind::kNone ? 0 : kind == Kind::kAngle ? 1 : 6;
  return {kind, count, random.one_in(2), random.one_in(2), random.real(1, 3), random.real(-1, 1)};
}

std::vector<Shape> random_heads(Random& random, HeadFormat& format) {
  const int64_t batch = random.integer(1, 2);
  const int64_t classes = random.pick({1, 2, 19, 80});
  format.batch_index = random.integer(0, batch - 1);
  format.layout = static_cast<Layout>(std::min<int64_t>(random.integer(0, 7), 5));
  if (format.layout == Layout::kLevels) return random_levels(random, format, batch, classes);
  format.objectness = random.one_in(2);
  format.extras = random_extras(random);
  if (format.layout == Layout::kAnchors && format.is_rotated()) format.extras = {};
  const int64_t extras = format.extras.count;
  // A GPU takes several turns over more than 512 candidates.
  int64_t count = random.integer(0, format.is_rotated() && classes < 19 ? 1200 : 150);
  const int64_t values = (format.objectness ? 5 : 4) + classes + extras;
  if (format.layout != Layout::kAnchors && format.layout != Layout::kDistances) {
    format.box_format = static_cast<BoxFormat>(random.integer(0, format.is_rotated() ? 0 : 2));
    // The grids at these two strides have 120 and 30 cells.
    format.strides = {8, 16};
    format.network_input = {80, 96};
    if (format.box_format == BoxFormat::kCells) count = 150;
  }
  if (format.layout == Layout::kRows) return {{batch, count, values}};
  if (format.layout == Layout::kColumns) return {{batch, values, count}};
  if (format.layout == Layout::kBoxes) return {{batch, count, 6 + extras}};

  if (format.layout == Layout::kDistances) {
    format.strides = {8};
    const int64_t width = random.integer(1, 30);
    std::vector<Shape> shapes{{batch, random.pick({4, 64}), 3, width}, {batch, classes, 3, width}};
    if (extras > 0) shapes.push_back({batch, extras, 3, width});
    return shapes;
  }

  // Seven make more views than one CUDA launch takes.
  const int64_t anchors = random.pick({1, 2, 3, 7});
  std::vector<Shape> shapes(random.integer(1, 3));
  for (Shape& shape : shapes) {
    shape = {batch, anchors * (5 + classes + extras), random.integer(1, 5), random.integer(1, 9)};
    format.strides.push_back(random.real(4, 32));
    for (int64_t i = 0; i < 2 * anchors; ++i) format.anchors.push_back(random.real(5, 90));
  }
  return shapes;
}

// Class ids, scores, boxes and extras.
struct Found {
  Found(const Kernels& kernels, const DetectRequest& request) {
    kernels.detect(request, [&](size_t count) {
      class_ids.resize(count);
      values = {FloatType::kFloat32, (5 + request.format.extras_written()) * count};
      return DetectionArrays{class_ids.data(),
                             values.write(),
                             {},
                             values.write() + count,
                             {},
                             static_cast<float*>((values.write() + 5 * count).data)};
    });
  }

  std::vector<int64_t> class_ids;
  Buffer values{FloatType::kFloat32, 0};
};

size_t compare_random_case(const Kernels& kernels, Random& random, int round) {
  HeadFormat format;
  const std::vector<Shape> shapes = random_heads(random, format);
  const FloatType type = random.type();
  // Wide logits saturate the sigmoid, where different logits tie.
  const bool logits = format.layout == Layout::kAnchors || format.layout == Layout::kDistances;
  const float reach = logits ? random.pick({4.0F, 120.0F}) : 1.1F;
  std::deque<Buffer> buffers;
  std::vector<FloatTensor> heads;
  for (const Shape& shape : shapes) {
    buffers.emplace_back(type, element_count(shape), [&](size_t) {
      return random.one_in(300) ? random.special() : random.real(-reach, reach);
    });
    heads.push_back({buffers.back().read(), shape});
  }
  Selection selection{random.pick({-1.0F, 0.0F, 0.001F, 0.25F, 0.5F, 0.9999F, 1.0F}),
                      random.pick({0.0F, 0.45F, 1.0F}),
                      random.pick<int64_t>({0, 5, 300, 300}),
                      random.one_in(2),
                      random.one_in(2),
                      {}};
  if (random.one_in(4)) selection.classes = {1, 0, 40};

  if (random.one_in(4)) selection.max_candidates = random.pick({1, 40});
  if (random.one_in(4)) selection.growth = {1, 0.5F};
  if (!selection.multi_label && selection.max_candidates == 0 && format.extras.count == 0)
    selection.blend = static_cast<Blend>(random.integer(0, 2));
  const ToImage to_image{{{{3, 0, 0.5F, 0.5F}, {0, -2, 1, 1.7F}}}, random.one_in(2), {90, 120}};

  const DetectRequest request{heads, format, selection, to_image};
  const Found actual(kernels, request);
  const Found expected(CpuKernels(), request);
  expect(actual.class_ids == expected.class_ids, "round ", round, " has other classes");
  expect_same(actual.values, expected.values, round);
  return actual.class_ids.size();
}

}  // namespace

void test_detect() {
  run_kernels("Detect equals the reference", [](const Kernels& kernels) {
    Random random(5);
    size_t found = 0;
    for (int round = 0; round < rounds(700); ++round)
      found += compare_random_case(kernels, random, round);
    expect(found > size_t{10} * rounds(700), "the cases found only ", found, " detections");
  });

  run_kernels("Detect refuses heads that do not fit their format", [](const Kernels& kernels) {
    const auto call = [&](const std::vector<Shape>& shapes, const HeadFormat& format) {
      return [=, &kernels] {
        std::vector<FloatTensor> heads(shapes.size());
        for (size_t i = 0; i < shapes.size(); ++i) heads[i].shape = shapes[i];
        const Found found(kernels, {heads, format, {}, {}});
      };
    };
    const HeadFormat anchors{Layout::kAnchors, false, {8}, {1, 1, 2, 2}, 0};
    const HeadFormat rows{Layout::kRows, true, {}, {}, 0};
    expect_invalid("no heads", call({}, anchors));
    expect_invalid("odd channels", call({{1, 13, 2, 2}}, anchors));
    expect_invalid("no classes", call({{1, 10, 2, 2}}, anchors));
    expect_invalid("rank 3", call({{1, 12, 4}}, anchors));
    expect_invalid("a head with no stride", call({{1, 6, 2, 2}, {1, 6, 1, 1}}, anchors));
    expect_invalid("no anchors", call({{1, 12, 2, 2}}, {Layout::kAnchors, false, {8}, {}, 0}));
    expect_invalid("an empty batch", call({{0, 3, 6}}, rows));
    expect_invalid("short rows", call({{1, 3, 5}}, rows));
    expect_invalid("long boxes", call({{1, 3, 7}}, {Layout::kBoxes, false, {}, {}, 0}));

    using Kind = ExtrasFormat::Kind;
    const auto with = [](HeadFormat format, const ExtrasFormat& extras) {
      format.extras = extras;
      return format;
    };
    const HeadFormat distances{Layout::kDistances, false, {8}, {}, 0};
    expect_invalid("only extras", call({{1, 3, 9}}, with(rows, {Kind::kCoefficients, 4})));
    expect_invalid("half a keypoint", call({{1, 3, 9}}, with(rows, {Kind::kKeypoints, 3})));
    expect_invalid("two angles", call({{1, 3, 9}}, with(rows, {Kind::kAngle, 2})));
    expect_invalid("turned anchors", call({{1, 14, 2, 2}}, with(anchors, {Kind::kAngle, 1})));
    expect_invalid("extras on another grid", call({{1, 4, 2, 2}, {1, 1, 2, 2}, {1, 1, 2, 1}},
                                                  with(distances, {Kind::kAngle, 1})));
  });
}

}  // namespace halfbox::test
