#include "kernels/conv/conv.h"

#include <cmath>
#include <numeric>
#include <set>

#include "test/harness.h"

namespace halfbox::test {
namespace {

Buffer noise(Random& random, FloatType type, size_t count) {
  return {type, count, [&](size_t) { return random.real(-1, 1); }};
}

// Each block is an allocation of its own, so that AddressSanitizer sees any access past one.
struct Features : NchwcView {
  Features(Random& random, size_t count, Extent size) : NchwcView{{}, size} {
    for (size_t i = 0; i < count; ++i) {
      memory.push_back(noise(random, FloatType::kFloat32, size.pixels() * kBlock));
      blocks.push_back(static_cast<const float*>(memory.back().read().data));
    }
  }

  std::vector<Buffer> memory;
};

Extent random_extent(Random& random, size_t least) {
  return {least + random.integer(0, 9), least + random.integer(0, random.pick({3, 30}))};
}

ConvSpec random_spec(Random& random) {
  const int64_t kernel_size = random.pick({1, 3, 3, 3, 5, 6});
  const Window window(kernel_size, random.pick({1, 1, 2}), random.integer(0, kernel_size / 2));
  const bool from_nchw = random.one_in(5);
  const bool depthwise = !from_nchw && random.one_in(5);
  std::vector<size_t> channels(from_nchw ? 0 : random.integer(1, 2), kBlock);
  if (!from_nchw) channels[depthwise ? channels.size() - 1 : 0] = random.integer(1, kBlock);
  const int64_t inputs =
      from_nchw
          ? 3
          : static_cast<int64_t>(std::accumulate(channels.begin(), channels.end(), size_t{0}));
  const int64_t outputs = depthwise ? inputs : random.integer(1, random.pick({20, 20, 100}));

  const Shape shape{outputs, depthwise ? 1 : inputs, kernel_size, kernel_size};
  const Activation activation{static_cast<Activation::Kind>(random.integer(0, 3)), 0.1F};
  return {shape, channels, depthwise, window, activation};
}

// Runs every algorithm that supports a random layer, not only the one that would be chosen.
void compare_random_conv(const Context& context, Random& random, int round,
                         std::set<const ConvAlgorithm*>& exercised) {
  const ConvSpec spec = random_spec(random);
  const Buffer weights = noise(random, random.type(), element_count(spec.weight_shape));
  const Buffer bias = noise(random, random.type(), spec.output_channels());
  PlainWeights plain{{weights.read(), spec.weight_shape}, {}};
  if (!random.one_in(5)) plain.bias = FloatTensor{bias.read(), {spec.weight_shape[0]}};

  const Features features(random, spec.input_blocks(),
                          random_extent(random, spec.window.kernel_size));
  const Buffer nchw = noise(random, random.type(), 3 * features.extent.pixels());
  const ConvInput input{features, nchw.read()};
  const Extent extent = spec.window.output(input.extent);
  const Features residual(random, random.one_in(2) ? spec.output_blocks() : 0, extent);
  std::vector<float> expected(spec.output_blocks() * extent.pixels() * kBlock, NAN);
  convolve_reference(spec, plain, input, {expected.data(), residual.blocks});

  for (const ConvAlgorithm* algorithm : kConvAlgorithms) {
    if (!algorithm->supports(spec)) continue;
    exercised.insert(algorithm);
    std::vector<float> actual(expected.size(), NAN);
    Conv(spec, plain, *algorithm).run(context, plain, input, {actual.data(), residual.blocks});
    // The sums reach about 30.
    for (size_t i = 0; i < actual.size(); ++i) {
      expect(std::abs(actual[i] - expected[i]) <= 3e-4F, algorithm->name, ", round ", round, ": ",
             actual[i], " is not ", expected[i]);
    }
  }
}

void expect_choice(const ConvAlgorithm& expected, const Shape& shape, size_t input_blocks,
                   int64_t stride) {
  const ConvSpec spec(shape, std::vector<size_t>(input_blocks, kBlock), shape[1] == 1,
                      Window(shape[2], stride, 0), {});
  const ConvAlgorithm& chosen = choose_algorithm(spec);
  expect(&chosen == &expected, shape, " went to ", chosen.name, ", not ", expected.name);
}

void compare_random_layout(const Context& context, Random& random, int round) {
  const Features input(random, 2, random_extent(random, 1));
  const size_t pixels = input.extent.pixels();
  const std::vector<size_t> channels{static_cast<size_t>(random.integer(1, kBlock)), kBlock};
  const FloatType type = random.type();
  const Window window(5, 1, 2);
  const auto results = [&](const Context& where) {
    std::pair both{Buffer(type, (channels[0] + kBlock) * pixels),
                   Buffer(FloatType::kFloat32, 2 * kBlock * pixels)};
    to_nchw(where, input, channels, both.first.write());
    max_pool(where, input, window, static_cast<float*>(both.second.write().data));
    return both;
  };
  expect_same(results(context).first, results({}).first, round);
  expect_same(results(context).second, results({}).second, round);
}

}  // namespace

void test_conv() {
  run_vector("Every Conv algorithm is close to the reference", [](const Context& context) {
    Random random(7);
    std::set<const ConvAlgorithm*> exercised;
    for (int round = 0; round < 80; ++round) compare_random_conv(context, random, round, exercised);
    for (const ConvAlgorithm* algorithm : kConvAlgorithms)
      expect(exercised.count(algorithm) > 0, "no random layer exercised ", algorithm->name);
  });

  run("Conv chooses the most specialised algorithm", [] {
    expect_choice(kFirstLayerConv, {16, 3, 3, 3}, 0, 1);
    expect_choice(kFirstLayerConv, {16, 3, 1, 1}, 0, 1);
    expect_choice(kDepthwiseConv, {32, 1, 3, 3}, 2, 1);
    expect_choice(kDepthwiseConv, {32, 1, 1, 1}, 2, 1);
    expect_choice(kWinogradConv, {256, 256, 3, 3}, 16, 1);
    expect_choice(kDirectConv, {257, 256, 3, 3}, 16, 1);
    expect_choice(kDirectConv, {16, 16, 3, 3}, 1, 2);
    expect_choice(kPointwiseConv, {16, 16, 1, 1}, 1, 1);
    expect_choice(kDirectConv, {16, 16, 1, 1}, 1, 2);
  });

  run_vector("Pooling and conversion to NCHW equal the reference", [](const Context& context) {
    Random random(8);
    for (int round = 0; round < 50; ++round) compare_random_layout(context, random, round);
  });

  run("Conv refuses weights and inputs that do not fit", [] {
    const Window window(3, 1, 0);
    const auto call = [&](const Shape& shape, bool depthwise) {
      return [=] { ConvSpec(shape, {kBlock, 4}, depthwise, window, {}); };
    };
    expect_invalid("another kernel size", call({8, 20, 1, 1}, false));
    expect_invalid("other channels", call({8, 21, 3, 3}, false));
    expect_invalid("other depthwise channels", call({21, 1, 3, 3}, true));
    const ConvSpec spec({8, 16, 3, 3}, {kBlock}, false, window, {});
    const FloatTensor fitting{{}, spec.weight_shape};
    const FloatTensor short_bias{{}, {7}};
    const FloatTensor other{{}, {4, 16, 3, 3}};
    expect_invalid("a short bias", [&] { Conv(spec, {fitting, short_bias}, kDirectConv); });
    expect_invalid("other weights for the reference", [&] {
      convolve_reference(spec, {other, {}}, {}, {});
    });
    expect_invalid("a small input", [&] { window.output({2, 9}); });
    expect_invalid("a long stride", [] { Window(3, 3, 0); });
  });
}

}  // namespace halfbox::test
