#include <set>

#include "kernels/conv/between_int8.h"
#include "kernels/conv/conv.h"
#include "kernels/vector_loops.h"
#include "test/features.h"

namespace halfbox::test {
namespace {

using Bytes = std::vector<uint8_t>;

Bytes random_bytes(Random& random, size_t count) {
  Bytes bytes(count);
  for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(random.integer(0, 255));
  return bytes;
}

// Each block is an allocation of its own, so that AddressSanitizer sees any access past one.
struct ByteFeatures : NchwcView {
  ByteFeatures(Random& random, size_t count, Extent size) : NchwcView{{}, {}, size} {
    for (size_t i = 0; i < count; ++i)
      blocks.push_back(memory.emplace_back(random_bytes(random, size.pixels() * kBlock)).data());
  }

  std::vector<Bytes> memory;
};

Quantisation random_quantisation(Random& random) {
  return {random.real(0.01F, 0.03F), random.integer(0, 255)};
}

ByteTable random_table(Random& random) {
  ByteTable table;
  for (uint8_t& entry : table) entry = static_cast<uint8_t>(random.integer(0, 255));
  return table;
}

using Write = std::function<void(const Context&, MutableFloats output)>;

// With no activation or residual, every instruction set gives the same. Those round in other
// ways, which can move a byte to its neighbour.
void compare_outputs(const Context& context, const Requantisation& how, bool is_exact,
                     size_t channels, size_t pixels, const Write& write, const std::string& what) {
  const size_t count = blocks_for(channels) * pixels * kBlock;
  Bytes actual(count * (how.output ? 1 : sizeof(float)));
  Bytes expected = actual;
  write(context, {actual.data()});
  write({}, {expected.data()});
  for (size_t i = 0; i < count; ++i) {
    if (i / kBlock / pixels * kBlock + i % kBlock >= channels) continue;
    const auto at = [&](const Bytes& all) {
      return how.output ? static_cast<float>(all[i]) : Floats{all.data()}[i];
    };
    const float tolerance = is_exact ? 0 : how.output ? 1 : 1e-5F * (1 + std::abs(at(expected)));
    expect(std::abs(at(actual) - at(expected)) <= tolerance, what, ": ", at(actual), " is not ",
           at(expected));
  }
}

struct Epilogue : Requantisation {
  explicit Epilogue(Random& random, bool may_add)
      : is_exact(random.one_in(2)), residual_first(random.one_in(2)) {
    if (!random.one_in(4)) output = random_quantisation(random);
    if (is_exact && random.one_in(2)) table = random_table(random);
    if (is_exact) return;
    activation = random_activation(random);
    if (may_add && random.one_in(2)) residual = random_quantisation(random);
  }

  bool is_exact, residual_first;
  Activation activation;
};

// The weights reach as far as the arithmetic can take them.
float largest_weight(const Context& context, ConvArithmetic arithmetic) {
  if (arithmetic == ConvArithmetic::kWidenedInt8) return 255;
  return context.loops->conv.int8.quads_saturate ? kLargestSmallWeight : 127;
}

void compare_random_layer(const Context& context, Random& random, int round,
                          std::set<const ConvAlgorithm*>& exercised) {
  const ConvSpec shape = random_spec(random);
  const Epilogue epilogue(random, true);
  const bool in_quads = context.loops->conv.int8.multiply_quads && random.one_in(2);
  const QuantisedLayer layer{epilogue, random_quantisation(random), random.one_in(2)};
  const ConvSpec spec(shape.weight_shape, shape.block_channels, shape.depthwise, shape.window,
                      epilogue.activation,
                      in_quads ? ConvArithmetic::kInt8 : ConvArithmetic::kWidenedInt8,
                      epilogue.residual_first, layer);
  const float reach = largest_weight(context, spec.arithmetic);
  const Buffer weights(FloatType::kFloat32, element_count(spec.weight_shape),
                       [&](size_t) { return std::round(random.real(-reach, reach)); });
  const Buffer bias = noise(random, FloatType::kFloat32, spec.output_channels());
  PlainWeights plain{{weights.read(), spec.weight_shape},
                     FloatTensor{bias.read(), {spec.weight_shape[0]}}};
  for (size_t o = 0; o < spec.output_channels(); ++o)
    plain.scales.push_back(random.real(-1, 1) / reach /
                           std::sqrt(static_cast<float>(spec.channels_per_output() * spec.taps())));

  const ByteFeatures features(random, spec.input_blocks(),
                              random_extent(random, spec.window.span()));
  const Bytes byte_planes = random_bytes(random, 3 * features.extent.pixels());
  const Buffer planes = noise(random, FloatType::kFloat32, byte_planes.size());
  const ConvInput input{features,
                        layer.has_byte_planes ? Floats{byte_planes.data()} : planes.read()};
  const Extent extent = spec.window.output(input.extent);
  const ByteFeatures residual(random, layer.residual ? spec.output_blocks() : 0, extent);
  for (const ConvAlgorithm* algorithm : kConvAlgorithms) {
    if (!algorithm->supports(spec)) continue;
    exercised.insert(algorithm);
    const Conv conv(spec, plain, *algorithm);
    const auto write = [&](const Context& where, MutableFloats output) {
      conv.run(where, plain, input, {output, residual.blocks});
    };
    compare_outputs(context, layer, epilogue.is_exact, spec.output_channels(), extent.pixels(),
                    write, join(algorithm->name, ", round ", round));
  }
}

// Bytes of 255 meet equal weights in the longest patch.
void expect_no_saturation(const Context& context, int64_t side, float weight) {
  const auto channels = static_cast<int64_t>(kMostInt8Depth) / side / side / 16 * 16;
  const Window window(side, 1, 0);
  const ConvSpec spec({1, channels, side, side}, std::vector<size_t>(channels / kBlock, kBlock),
                      false, window, {},
                      choose_int8_arithmetic(context.loops, window, false, weight, weight), false,
                      QuantisedLayer{{}, {1, 0}});
  const Buffer weights(FloatType::kFloat32, element_count(spec.weight_shape),
                       [&](size_t) { return weight; });
  const PlainWeights plain{{weights.read(), spec.weight_shape}, {}, {1}};
  const Bytes full(window.kernel_size * window.kernel_size * kBlock, 255);
  const ConvInput input{{std::vector<const void*>(spec.input_blocks(), full.data()),
                         {},
                         {window.kernel_size, window.kernel_size}},
                        {}};
  std::array<float, kBlock> sums{};
  Conv(spec, plain, choose_algorithm(spec)).run(context, plain, input, {{sums.data()}, {}});
  const auto expected = static_cast<float>(255.0 * weight * static_cast<double>(weights.count()));
  expect(sums[0] == expected, "weights of ", weight, " gave ", sums[0], ", not ", expected);
}

void compare_random_between(const Context& context, Random& random, int round) {
  const ByteFeatures input(random, 2, random_extent(random, 1));
  const size_t pixels = input.extent.pixels();
  const Features floats(random, 2, FloatType::kFloat32, input.extent);
  const bool from_bytes = random.one_in(2);
  const Epilogue epilogue(random, from_bytes);
  Requantising how{epilogue, {}, epilogue.activation, epilogue.residual_first};
  if (from_bytes) how.input = {random_quantisation(random), random_quantisation(random)};
  const ByteFeatures residual(random, how.residual ? 2 : 0, input.extent);
  compare_outputs(
      context, how, epilogue.is_exact, 2 * kBlock, pixels,
      [&](const Context& where, MutableFloats output) {
        requantise(where, from_bytes ? NchwcView(input) : NchwcView(floats), how,
                   {output, residual.blocks});
      },
      join("requantising, round ", round));

  const std::vector<ByteTable> tables{random_table(random), random_table(random)};
  Bytes output(2 * pixels * kBlock);
  look_up(context, input, tables, output.data());
  for (size_t i = 0; i < output.size(); ++i) {
    const size_t block = i / kBlock / pixels;
    expect(output[i] == tables[block][input.bytes(block)[i % (pixels * kBlock)]], "a table, round ",
           round);
  }
}

}  // namespace

void test_int8() {
  run_vector("Every quantised Conv algorithm gives the reference's bytes",
             [](const Context& context) {
               Random random(9);
               std::set<const ConvAlgorithm*> exercised;
               for (int round = 0; round < 120; ++round)
                 compare_random_layer(context, random, round, exercised);
               expect(exercised == std::set{&kInt8Conv, &kInt8WinogradConv, &kDepthwiseConv},
                      "the layers missed an algorithm, or met a new one");
             });

  run_vector("No sum of a quantised Conv saturates", [](const Context& context) {
    for (const float weight : {64.0F, -64.0F, 65.0F, 127.0F, -128.0F, 255.0F, -255.0F}) {
      for (const int64_t side : {1, 3}) expect_no_saturation(context, side, weight);
    }
  });

  run_vector("Requantising and tables equal their references", [](const Context& context) {
    Random random(10);
    for (int round = 0; round < 60; ++round) compare_random_between(context, random, round);
  });
}

}  // namespace halfbox::test
