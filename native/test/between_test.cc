#include "kernels/conv/between.h"

#include "test/features.h"

namespace halfbox::test {
namespace {

using Layer = std::function<void(const Context&, MutableFloats output)>;

void compare_random_layers(const Context& context, Random& random, int round) {
  const FloatType type = random.type();
  const Features input(random, 2, type, random_extent(random, 1));
  const Extent extent = input.extent;
  const auto compare = [&](size_t count, const Layer& layer) {
    Buffer actual(type, count);
    Buffer expected(type, count);
    layer(context, actual.write());
    layer({}, expected.write());
    expect_same(actual, expected, round);
  };
  const size_t size = 2 * kBlock * extent.pixels();

  const std::vector<size_t> channels{static_cast<size_t>(random.integer(1, kBlock)), kBlock};
  const size_t planes = channels[0] + kBlock;
  compare(planes * extent.pixels(), [&](const Context& where, MutableFloats output) {
    to_nchw(where, input, channels, output);
  });
  const Buffer nchw = noise(random, type, planes * extent.pixels());
  compare(size, [&](const Context& where, MutableFloats output) {
    to_nchwc(where, nchw.read(), planes, extent.pixels(), output);
  });

  const int64_t side = random.pick({2, 3, 5, 13});
  const Window window(side, random.pick({1, 2}), (side - 1) / 2, side / 2, 1);
  for (const Pooling pooling : {Pooling::kMax, Pooling::kAverage}) {
    compare(2 * kBlock * window.output(extent).pixels(),
            [&](const Context& where, MutableFloats output) {
              pool(where, input, window, pooling, output);
            });
  }
  compare(2 * kBlock,
          [&](const Context& where, MutableFloats output) { average_all(where, input, output); });

  std::vector<int64_t> positions(random.integer(1, 40));
  for (int64_t& position : positions) position = random.integer(0, 2 * kBlock - 1);
  compare(blocks_for(positions.size()) * size / 2, [&](const Context& where, MutableFloats output) {
    gather_channels(where, input, positions, output);
  });

  const Features other(random, 2, type,
                       {random.one_in(2) ? 1 : extent.height, random.one_in(2) ? 1 : extent.width});
  for (const Combining combining : {Combining::kAdd, Combining::kMultiply}) {
    compare(size, [&](const Context& where, MutableFloats output) {
      combine(where, input, other, combining, output);
    });
    compare(size, [&](const Context& where, MutableFloats output) {
      combine(where, other, input, combining, output);
    });
  }
}

}  // namespace

void test_between() {
  run_vector("The layers between convolutions equal their references", [](const Context& context) {
    Random random(8);
    for (int round = 0; round < 40; ++round) compare_random_layers(context, random, round);
  });

  run("Features of other sizes cannot be combined", [] {
    expect_invalid("other widths", [] { combined_extent({3, 2}, {3, 4}); });
  });
}

}  // namespace halfbox::test
