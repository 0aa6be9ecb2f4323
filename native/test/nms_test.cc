#include "kernels/nms/nms.h"

#include <cmath>

#include "test/harness.h"

namespace halfbox::test {
namespace {

void compare_random_case(const Context& context, Random& random, int round) {
  const int64_t count = round == 0 ? 17000 : random.integer(0, random.pick({5, 70, 700}));
  const bool by_id = round > 0 && random.one_in(3);
  const int64_t batches = random.integer(1, 2);
  const int64_t classes = round == 0 ? 8 : random.integer(1, 3);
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
  NmsOptions options{random.one_in(3), random.pick<int64_t>({1, 7, INT64_MAX, INT64_MAX}),
                     random.pick({0.0F, 0.25F, 0.45F, 0.5F, 1.0F}), std::nullopt};
  if (round == 0 || random.one_in(2)) options.score_threshold = round == 0 ? 7.5F : value(8);
  expect(nms(context, input, options) == nms({}, input, options), "round ", round);
}

}  // namespace

void test_nms() {
  run_vector("NMS equals the reference", [](const Context& context) {
    Random random(2);
    for (int round = 0; round < 400; ++round) compare_random_case(context, random, round);
  });

  run("NMS refuses bad shapes and thresholds", [] {
    const auto call = [](const Shape& boxes, const Shape& scores, float iou = 0.5F,
                         std::optional<ClassIds> ids = {}) {
      return [=] { nms({}, {{{}, boxes}, {{}, scores}, ids}, {false, 1, iou, {}}); };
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
