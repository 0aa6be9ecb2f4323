#include "kernels/nms/nms.h"

#include <cmath>

#include "test/harness.h"

namespace halfbox::test {
namespace {

std::vector<int64_t> rows_from(const Kernels& kernels, const NmsInput& input,
                               const NmsOptions& options) {
  std::vector<int64_t> rows;
  kernels.nms(input, options, [&](size_t count) {
    rows.resize(3 * count);
    return rows.data();
  });
  return rows;
}

void compare(const Kernels& kernels, const NmsInput& input, const NmsOptions& options, int round) {
  expect(rows_from(kernels, input, options) == rows_from(CpuKernels(), input, options), "round ",
         round);
}

void compare_random_case(const Kernels& kernels, Random& random, int round) {
  const int64_t count = round == 0 ? 17000 : random.integer(0, random.pick({5, 70, 700}));
  const bool by_id = round > 0 && random.one_in(3);
  const int64_t batches = random.integer(1, 2);
  const int64_t classes = round == 0 ? 8 : random.integer(1, count <= 5 ? 40 : 3);
  // Whole numbers make ties, touching edges and quotients that equal the threshold.
  const bool whole = random.one_in(2);
  const bool specials = random.one_in(3);
  const auto value = [&](float high) {
    if (specials && random.one_in(30)) return random.special();
    return whole ? std::floor(random.real(-2, high)) : random.real(-2, high);
  };
  const Buffer boxes(random.type(), batches * count * 4, [&](size_t) { return value(12); });
  const Buffer scores(random.type(), batches * classes * count, [&](size_t) { return value(8); });
  std::vector<int64_t> ids(batches * count);
  for (int64_t& id : ids) id = random.pick<int64_t>({0, 1, -7, INT64_MAX});

  NmsInput input{
      {boxes.read(), {batches, count, 4}}, {scores.read(), {batches, classes, count}}, {}};
  if (by_id) input.class_ids = ClassIds{ids.data(), ids.size()};
  NmsOptions options{random.one_in(3), random.pick<int64_t>({1, 7, 50, INT64_MAX, INT64_MAX}),
                     random.pick({0.0F, 0.25F, 0.45F, 0.5F, 1.0F}), std::nullopt};
  if (round == 0 || random.one_in(2)) options.score_threshold = round == 0 ? 7.5F : value(8);
  compare(kernels, input, options, round);
}

// Enough kept boxes for the CPU's grid, in sizes and at positions that strain its rounding. The
// longer lists do not fit a GPU's shared memory.
void compare_random_crowd(const Kernels& kernels, Random& random, int round) {
  const float unit = random.pick({1.0F, 1.0F, 1e-3F, 1e-22F, 1e17F});
  const float origin = random.pick({0.0F, -300.0F, 4e6F});
  const float spread = random.pick({100.0F, 600.0F});
  const float stretch = random.pick({1.0F, 3.0F, 300.0F});
  const bool whole = random.one_in(2);
  const int64_t count = round % 50 == 1 ? 4500 : 1500;
  std::vector<Box> boxes(count);
  std::vector<float> scores(count);
  std::vector<int64_t> ids(count);
  for (int64_t i = 0; i < count; ++i) {
    const auto length = [&](float most) {
      const float value = random.real(0, most);
      return (whole ? std::floor(value) : value) * unit;
    };
    const auto side = [&] { return length(random.one_in(10) ? 12 * stretch : 12); };
    const Box near = boxes[random.integer(0, i)];
    const bool follows = random.one_in(2);
    const float x = follows ? near.x1 + length(4) : origin * unit + length(spread);
    const float y = follows ? near.y1 - length(4) : length(spread);
    boxes[i] = {x, y, x + side(), y + side()};
    scores[i] = random.real(0, 1);
    ids[i] = random.one_in(5) ? 1 : 0;
    if (random.one_in(100)) boxes[i].x2 = random.special();
  }
  const float threshold = random.pick({0.0F, 0.005F, 0.1F, 0.25F, 0.45F, 0.5F, 0.7F, 1.0F});
  const NmsInput input{{{boxes.data()}, {1, count, 4}},
                       {{scores.data()}, {1, 1, count}},
                       ClassIds{ids.data(), ids.size()}};
  compare(kernels, input, {false, round % 5 == 4 ? 600 : INT64_MAX, threshold, {}}, round);
}

}  // namespace

void test_nms() {
  run_kernels("NMS equals the reference", [](const Kernels& kernels) {
    Random random(2);
    for (int round = 0; round < rounds(400); ++round) compare_random_case(kernels, random, round);
  });

  run_kernels("NMS equals the reference in a crowd", [](const Kernels& kernels) {
    Random random(9);
    for (int round = 0; round < rounds(150); ++round) compare_random_crowd(kernels, random, round);
  });

  run_kernels("NMS refuses bad shapes and thresholds", [](const Kernels& kernels) {
    const auto call = [&](const Shape& boxes, const Shape& scores, float iou = 0.5F,
                          std::optional<ClassIds> ids = {}) {
      return [=, &kernels] {
        rows_from(kernels, {{{}, boxes}, {{}, scores}, ids}, {false, 1, iou, {}});
      };
    };
    expect_invalid("rank 2", call({2, 4}, {1, 1, 2}));
    expect_invalid("three coordinates", call({1, 2, 3}, {1, 1, 2}));
    expect_invalid("more scores than boxes", call({1, 2, 4}, {1, 1, 3}));
    expect_invalid("more batches of scores", call({1, 2, 4}, {2, 1, 2}));
    expect_invalid("a threshold above 1", call({1, 2, 4}, {1, 1, 2}, 1.5F));
    expect_invalid("a NaN threshold", call({1, 2, 4}, {1, 1, 2}, std::nanf("")));
    expect_invalid("too few ids", call({1, 2, 4}, {1, 1, 2}, 0.5F, ClassIds{nullptr, 1}));
  });
}

}  // namespace halfbox::test
