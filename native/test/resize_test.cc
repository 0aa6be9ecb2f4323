#include "kernels/resize/resize.h"

#include <cmath>

#include "test/harness.h"

namespace halfbox::test {
namespace {

ResizePlan random_plan(Random& random, int round) {
  const ResizeOptions options{static_cast<Interpolation>(random.integer(0, 1)),
                              static_cast<Coordinates>(random.integer(0, 3)),
                              static_cast<Rounding>(random.integer(0, 4)),
                              static_cast<Arithmetic>(random.integer(0, 1))};
  if (round == 0) return {{3, 150, 201}, {{}, {3, 233, 310}, {}}, options};
  if (round % 10 == 0)
    return {{2, random.integer(1, 5), random.integer(1, 50)}, {{1, 2, 2}, {}, {}}, options};
  // Rows of whole 16-byte packs, which the GPU stores at once.
  if (round % 10 == 1) {
    const auto side = [&] { return random.integer(1, 20); };
    return {{3, side(), side()}, {{}, {3, side(), 8 * random.integer(1, 4)}, {}}, options};
  }
  const int64_t rank = random.integer(1, 4);
  const bool by_scales = random.one_in(2);
  Shape shape;
  ResizeTarget target;
  for (int64_t axis = 0; axis < rank; ++axis) {
    // The last axis is long enough for every window size and for gathers.
    const int64_t longest = axis == rank - 1 ? random.pick({8, 40, 200}) : 5;
    shape.push_back(random.integer(1, longest));
    const bool keep = random.one_in(axis < rank - 2 ? 2 : 6);
    if (by_scales) {
      target.scales.push_back(keep ? 1 : random.pick({0.1F, 0.34F, 0.5F, 0.7F, 1.05F, 2.0F, 2.6F}));
    } else {
      target.sizes.push_back(keep ? shape.back() : random.integer(1, longest));
    }
  }
  return {shape, target, options};
}

}  // namespace

void test_resize() {
  run_kernels("Resize equals the reference", [](const Kernels& kernels) {
    Random random(3);
    for (int round = 0; round < rounds(1500); ++round) {
      const ResizePlan plan = random_plan(random, round);
      const FloatType type = random.type();
      const Buffer input(type, element_count(plan.input), [&](size_t) {
        return random.one_in(200) ? random.special() : random.real(-100, 100);
      });
      Buffer actual(type, element_count(plan.output));
      Buffer expected = actual;
      kernels.resize(input.read(), plan, actual.write());
      resize({}, input.read(), plan, expected.write());
      expect_same(actual, expected, round);
    }
  });

  run("Resize refuses bad targets", [] {
    const auto call = [](const Shape& shape, const ResizeTarget& target) {
      return [=] { ResizePlan(shape, target, {}); };
    };
    expect_invalid("a scalar", call({}, {{2}, {}, {}}));
    expect_invalid("no target", call({2}, {}));
    expect_invalid("two targets", call({2}, {{2}, {4}, {}}));
    expect_invalid("too few scales", call({2, 2}, {{2}, {}, {}}));
    for (const float scale : {0.0F, -1.0F, std::nanf(""), INFINITY, 1e30F}) {
      expect_invalid("a bad scale", call({2}, {{scale}, {}, {}}));
    }
    expect_invalid("a negative size", call({2}, {{}, {-1}, {}}));
    expect_invalid("a huge size", call({2}, {{}, {INT64_MAX}, {}}));
    expect_invalid("a huge product", call({2, 2, 2}, {{}, {1 << 30, 1 << 30, 1 << 30}, {}}));
    expect_invalid("enlarging nothing", call({0}, {{}, {3}, {}}));
    expect_invalid("a missing axis", call({2, 2}, {{2}, {}, {2}}));
    expect_invalid("an axis twice", call({2, 2}, {{2, 2}, {}, {1, -1}}));
    expect_invalid("cubic", [] { ResizeOptions::parse("cubic", "half_pixel", "floor"); });
  });
}

}  // namespace halfbox::test
