#include "kernels/letterbox/letterbox.h"

#include "test/harness.h"

namespace halfbox::test {
namespace {

constexpr Normalisation kNormalisation{{1, 20, 127.5F}, {255, 58.4F, 1}, 114};

struct Case {
  int64_t height, width, new_height, new_width;
  PixelFilter filter;
  OpenCvMode mode;
};

void compare(const Kernels& kernels, Random& random, const Case& tried, int round) {
  Image image{nullptr, 0, tried.height, tried.width, random.pick({1, 3, 4}), 0, random.one_in(2)};
  image.row_stride = image.width * image.channels + random.pick({0, 0, 1, 9});
  std::vector<uint8_t> bytes((image.height - 1) * image.row_stride + image.width * image.channels);
  for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(random.integer(0, 255));
  image.bytes = bytes.data();
  image.byte_count = bytes.size();

  Placement place{
      0, 0, random.integer(0, 3), random.integer(0, 20), tried.new_height, tried.new_width};
  place.output_height = place.top + place.height + random.integer(0, 3);
  place.output_width = place.left + place.width + random.integer(0, 20);
  Normalisation normalisation = kNormalisation;
  normalisation.zero_padding = random.one_in(3);
  const LetterboxPlan plan(image, place, normalisation, tried.mode,
                           random.pick({Colours::kThree, Colours::kThree, Colours::kThree,
                                        Colours::kGreyOfRgb, Colours::kGreyOfBgr}));
  Buffer actual(random.type(), element_count(plan.output_shape()));
  Buffer expected = actual;
  kernels.letterbox(plan, tried.filter, actual.write());
  CpuKernels().letterbox(plan, tried.filter, expected.write());
  expect_same(actual, expected, round);
}

Case any_case(Random& random, int round) {
  const auto side = [&] { return round < 3 ? 260 : random.integer(1, random.pick({3, 50})); };
  const OpenCvMode mode = round % 6 != 3
                              ? OpenCvMode::kLinear
                              : random.pick({OpenCvMode::kCubic, OpenCvMode::kNearest,
                                             OpenCvMode::kArea, OpenCvMode::kAreaOrLinear});
  return {side(), side(), side(), side(), static_cast<PixelFilter>(round % 3), mode};
}

// Shrinks by whole factors in every other round. The first rounds are large enough to be split
// among threads, or have windows around the longest that the vector code takes.
Case area_case(Random& random, int round) {
  const auto area = [](int64_t height, int64_t width, int64_t new_height, int64_t new_width) {
    return Case{height, width, new_height, new_width, PixelFilter::kOpenCv, OpenCvMode::kArea};
  };
  if (round == 0) return area(301, 333, 230, 260);
  if (round < 4) return area(254 + round, 2 * (254 + round), 1, 2);
  if (round < 6) return area(32, 3 * (12 + round), 2, 3);
  const int64_t height = random.integer(1, 12), width = random.integer(1, 40);
  const auto grown = [&](int64_t side) {
    return side * random.integer(1, 5) + (round % 2) * random.integer(0, 9);
  };
  return Case{grown(height), grown(width), height, width, PixelFilter::kOpenCv, OpenCvMode::kArea};
}

}  // namespace

void test_letterbox() {
  run_kernels("Letterbox equals the reference", [](const Kernels& kernels) {
    Random random(4);
    for (int round = 0; round < rounds(450); ++round)
      compare(kernels, random, any_case(random, round), round);
  });

  run_kernels("Shrinking by area equals the reference", [](const Kernels& kernels) {
    Random random(5);
    for (int round = 0; round < rounds(200); ++round)
      compare(kernels, random, area_case(random, round), round);
  });

  run("Letterbox refuses what lies outside its buffers", [] {
    const auto call = [](const Image& image, const Placement& place) {
      return [=] { LetterboxPlan(image, place, kNormalisation); };
    };
    const Image image{nullptr, 12, 2, 2, 3, 6, false};
    const Placement place{4, 4, 0, 0, 4, 4};
    call(image, place)();
    expect_invalid("too few bytes", call({nullptr, 11, 2, 2, 3, 6, false}, place));
    expect_invalid("two channels", call({nullptr, 12, 2, 2, 2, 6, false}, place));
    expect_invalid("a short stride", call({nullptr, 12, 2, 2, 3, 5, false}, place));
    expect_invalid("a huge stride", call({nullptr, 12, 2, 2, 3, INT64_MAX, false}, place));
    expect_invalid("no rows", call({nullptr, 12, 0, 2, 3, 6, false}, place));
    expect_invalid("past the right edge", call(image, {4, 4, 0, 1, 4, 4}));
    expect_invalid("above the top", call(image, {4, 4, -1, 0, 4, 4}));
    expect_invalid("far below", call(image, {4, 4, INT64_MAX, 0, 4, 4}));
  });
}

}  // namespace halfbox::test
