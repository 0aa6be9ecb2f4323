#include "kernels/conv/conv.h"

#include <cmath>
#include <set>

#include "test/features.h"

namespace halfbox::test {
namespace {

// Where the weights and the inputs are within 1.
float tolerance(const ConvSpec& spec, FloatType type, float expected) {
  const float usual_sum = std::sqrt(static_cast<float>(spec.channels_per_output() * spec.taps()));
  // Rounding to fp16 moves a value by up to 2^-11 of it, so two results can be twice that apart.
  const float storage = type == FloatType::kFloat16 ? 1.1e-3F * (std::abs(expected) + 0.1F) : 0;
  return storage + (spec.is_int16() ? 1.5e-3F : 2e-5F) * usual_sum;
}

// Runs every algorithm that supports a random layer, not only the one that would be chosen.
void compare_random_conv(const Context& context, Random& random, int round,
                         std::set<const ConvAlgorithm*>& exercised) {
  const ConvSpec spec = random_spec(random);
  const Buffer weights = noise(random, random.type(), element_count(spec.weight_shape));
  const Buffer bias = noise(random, random.type(), spec.output_channels());
  PlainWeights plain{{weights.read(), spec.weight_shape}, {}};
  if (!random.one_in(5)) plain.bias = FloatTensor{bias.read(), {spec.weight_shape[0]}};

  const FloatType type = random.type();
  const Features features(random, spec.input_blocks(), type,
                          random_extent(random, spec.window.span()));
  const Buffer nchw = noise(random, type, 3 * features.extent.pixels());
  const ConvInput input{features, nchw.read()};
  const Extent extent = spec.window.output(input.extent);
  const Features residual(random, random.one_in(2) ? spec.output_blocks() : 0, type, extent);
  const size_t block_size = extent.pixels() * kBlock;
  Buffer expected(type, spec.output_blocks() * block_size);
  convolve_reference(spec, plain, input, {expected.write(), residual.blocks});

  for (const ConvAlgorithm* algorithm : kConvAlgorithms) {
    if (!algorithm->supports(spec)) continue;
    exercised.insert(algorithm);
    Buffer actual(type, expected.count(), [](size_t) { return NAN; });
    Conv(spec, plain, *algorithm).run(context, plain, input, {actual.write(), residual.blocks});
    for (size_t i = 0; i < actual.count(); ++i) {
      const auto [value, wanted] = std::pair(actual.read()[i], expected.read()[i]);
      const bool pads = i / block_size * kBlock + i % kBlock >= spec.output_channels();
      expect(
          pads ? std::isfinite(value) : std::abs(value - wanted) <= tolerance(spec, type, wanted),
          algorithm->name, ", round ", round, ": ", value, " is not ", wanted);
    }
  }
}

// One output channel, in int16, with the given weights and values.
struct Int16Layer {
  using Values = std::function<float(size_t)>;

  Int16Layer(const Shape& shape, int64_t stride, const Values& weight_at, const Values& value_at)
      : spec(shape, std::vector<size_t>(shape[1] / kBlock, kBlock), false,
             Window(shape[2], stride, 0), {}, ConvArithmetic::kInt16),
        weights(FloatType::kFloat32, element_count(shape), weight_at),
        values(FloatType::kFloat32, shape[1] * kExtent.pixels(), value_at) {}

  // The first output channel.
  std::vector<float> run(const Context& context) const {
    ConvInput input{{{}, FloatType::kFloat32, kExtent}, values.read()};
    for (size_t block = 0; block < spec.input_blocks(); ++block)
      input.blocks.push_back((values.read() + block * kExtent.pixels() * kBlock).data);
    const PlainWeights plain{{weights.read(), spec.weight_shape}, {}};
    std::vector<float> all(spec.window.output(kExtent).pixels() * kBlock);
    Conv(spec, plain, choose_algorithm(spec)).run(context, plain, input, {{all.data()}, {}});
    std::vector<float> first;
    for (size_t at = 0; at < all.size(); at += kBlock) first.push_back(all[at]);
    return first;
  }

  // At the output's last pixel.
  void expect_close(const Context& context, const char* what) const {
    const auto [actual, expected] = std::pair(run(context).back(), run({}).back());
    expect(std::abs(actual - expected) <= 1e-3F * std::abs(expected), what, " with the weights ",
           spec.weight_shape, ": ", actual, " is not ", expected);
  }

  static constexpr Extent kExtent{12, 12};
  ConvSpec spec;
  Buffer weights, values;
};

void check_int16_extremes(const Context& context, const Shape& shape, int64_t stride) {
  const auto all = [](float value) { return [value](size_t) { return value; }; };
  // Equal values and equal weights give the largest sum that their lengths allow.
  for (const float value : {1.0F, -6e4F, 1e-6F})
    Int16Layer(shape, stride, all(-3), all(value)).expect_close(context, "equal values");
  const auto first_is = [](float value) {
    return [value](size_t i) { return i == 0 ? value : 0.37F; };
  };
  Int16Layer(shape, stride, all(1), first_is(6e4F)).expect_close(context, "a far outlier");
  for (const float value : {INFINITY, NAN}) {
    const std::vector<float> sums = Int16Layer(shape, stride, all(1), first_is(value)).run(context);
    expect(!std::isfinite(sums.front()) && std::isfinite(sums.back()), value,
           " must stay where it is");
  }
}

void expect_overflow_is_noticed(const Context& context) {
  const ConvSpec spec({1, 1, 1, 1}, {}, false, Window(1, 1, 0), {});
  const Buffer two(FloatType::kFloat32, 1, [](size_t) { return 2.0F; });
  const PlainWeights plain{{two.read(), spec.weight_shape}, {}};
  const Extent extent{200, 200};
  const auto double_last = [&](float last) {
    const Buffer image(FloatType::kFloat16, extent.pixels(),
                       [&](size_t i) { return i + 1 == extent.pixels() ? last : 1; });
    Buffer output(FloatType::kFloat16, extent.pixels() * kBlock);
    Conv(spec, plain, kFirstLayerConv)
        .run(context, plain, {{{}, FloatType::kFloat16, extent}, image.read()},
             {output.write(), {}});
    return output.read()[output.count() - kBlock];
  };
  expect_invalid("a sum past fp16's range", [&] { double_last(40000); });
  expect(double_last(32752) == 65504, "the largest half must fit");
}

void expect_choice(const ConvAlgorithm& expected, const Shape& shape, size_t input_blocks,
                   int64_t stride) {
  const ConvSpec spec(shape, std::vector<size_t>(input_blocks, kBlock), shape[1] == 1,
                      Window(shape[2], stride, 0), {});
  const ConvAlgorithm& chosen = choose_algorithm(spec);
  expect(&chosen == &expected, shape, " went to ", chosen.name, ", not ", expected.name);
}

}  // namespace

void test_conv() {
  run_vector("Every Conv algorithm is close to the reference", [](const Context& context) {
    Random random(7);
    std::set<const ConvAlgorithm*> exercised;
    for (int round = 0; round < 120; ++round)
      compare_random_conv(context, random, round, exercised);
    // test_int8 has these.
    exercised.insert({&kInt8Conv, &kInt8WinogradConv});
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

  run_vector("Conv in int16 cannot overflow, and keeps an outlier from other pixels",
             [](const Context& context) {
               check_int16_extremes(context, {1, 8192, 1, 1}, 1);
               check_int16_extremes(context, {1, 16, 1, 1}, 1);
               check_int16_extremes(context, {1, 64, 3, 3}, 1);
               check_int16_extremes(context, {1, 512, 3, 3}, 2);
               check_int16_extremes(context, {1, 3, 6, 6}, 2);
             });

  run_vector("Conv refuses to store a sum that fp16 cannot hold", expect_overflow_is_noticed);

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
