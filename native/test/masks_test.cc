#include "kernels/masks/masks.h"

#include "backends/dispatch.h"
#include "test/harness.h"

namespace halfbox::test {
namespace {

std::vector<uint8_t> masks_of(const Kernels& kernels, const MaskPlan& plan) {
  std::vector<uint8_t> bytes(plan.bytes, 7);
  kernels.draw_masks(plan, bytes.data());
  return bytes;
}

PlacedSide random_side(Random& random, int64_t longest) {
  const int64_t network_input = random.integer(1, 160);
  const int64_t length = random.integer(1, network_input);
  return {random.integer(1, longest), network_input, random.integer(0, network_input - length),
          length};
}

size_t compare_random_masks(const Kernels& kernels, Random& random, int round) {
  const PlacedSide rows = random_side(random, 20);
  const PlacedSide columns = random_side(random, random.pick({12, 200}));
  const int64_t channels = random.pick({1, 3, 8});
  const Shape shape{2, channels, random.integer(1, 12), random.integer(1, 50)};
  const auto value = [&](size_t) {
    return random.one_in(900) ? random.special() : random.real(-1, 1);
  };
  std::vector<Box> boxes(random.integer(0, 4));
  for (Box& box : boxes) {
    const auto edge = [&](const PlacedSide& side, float low, float high) {
      return random.one_in(30) ? random.special()
                               : random.real(low, high) * static_cast<float>(side.image);
    };
    box = {edge(columns, -0.2F, 0.6F), edge(rows, -0.2F, 0.6F), edge(columns, 0.4F, 1.2F),
           edge(rows, 0.4F, 1.2F)};
  }
  const Shape by_box{static_cast<int64_t>(boxes.size()), channels};
  const Buffer prototypes(random.type(), element_count(shape), value);
  const Buffer coefficients(FloatType::kFloat32, element_count(by_box), value);
  const MaskPlan plan({prototypes.read(), shape}, random.integer(0, 1),
                      {coefficients.read(), by_box}, boxes, rows, columns);
  const std::vector<uint8_t> actual = masks_of(kernels, plan);
  expect(actual == masks_of(CpuKernels(), plan), "round ", round, " has other masks");
  return static_cast<size_t>(std::count(actual.begin(), actual.end(), 1));
}

}  // namespace

void test_masks() {
  run_kernels("Masks equal the reference", [](const Kernels& kernels) {
    Random random(6);
    size_t set = 0;
    for (int round = 0; round < rounds(150); ++round)
      set += compare_random_masks(kernels, random, round);
    expect(set > size_t{30} * rounds(150), "the cases set only ", set, " pixels");
  });

  run_kernels("A mask's edge lies where its logits cross zero", [](const Kernels& kernels) {
    // The first and last cells are padding. The others' centres are at the pixels 2 and 6.
    const std::vector<float> logits{9, -1, 3, -9};
    const float one = 1;
    const MaskPlan plan({{logits.data()}, {1, 1, 1, 4}}, 0, {{&one}, {1, 1}}, {{0.5F, 0, 8, 1}},
                        {1, 4, 0, 4}, {8, 16, 4, 8});
    expect(masks_of(kernels, plan) == std::vector<uint8_t>{0, 0, 1, 1, 1, 1, 1},
           "it has other pixels");
  });

  run("Masks are the same on any number of threads", [] {
    Random random(7);
    const auto value = [&](size_t) { return random.real(-1, 1); };
    const Buffer prototypes(FloatType::kFloat32, 800, value);
    const Buffer coefficients(FloatType::kFloat32, 6, value);
    const MaskPlan plan({prototypes.read(), {1, 2, 20, 20}}, 0, {coefficients.read(), {3, 2}},
                        {{3, 5, 1001, 903}, {9, 9, 9, 9}, {100, 0, 877, 999}}, {1000, 80, 0, 80},
                        {1200, 80, 0, 80});
    for (const InstructionSet& set : instruction_sets()) {
      if (!set.supported || !set.loops) continue;
      expect(masks_of(CpuKernels(on_two_threads(set.loops)), plan) ==
                 masks_of(CpuKernels({set.loops, nullptr}), plan),
             set.name, " has other masks");
    }
  });

  run("Masks refuse shapes and placements that do not fit", [] {
    const auto plan = [](const Shape& prototypes, const Shape& coefficients, PlacedSide side) {
      return [=] { const MaskPlan made({{}, prototypes}, 0, {{}, coefficients}, {}, side, side); };
    };
    const PlacedSide side{9, 8, 1, 6};
    plan({1, 2, 4, 4}, {0, 2}, side)();
    expect_invalid("rank 3", plan({2, 4, 4}, {0, 2}, side));
    expect_invalid("no cells", plan({1, 2, 0, 4}, {0, 2}, side));
    expect_invalid("other channels", plan({1, 2, 4, 4}, {0, 3}, side));
    expect_invalid("more objects", plan({1, 2, 4, 4}, {1, 2}, side));
    expect_invalid("an overhang", plan({1, 2, 4, 4}, {0, 2}, {9, 8, 3, 6}));
  });
}

}  // namespace halfbox::test
