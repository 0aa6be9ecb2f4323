#include "kernels/conv/pair.h"

#include <cmath>

#include "test/features.h"

namespace halfbox::test {
namespace {

constexpr FloatType kSingle = FloatType::kFloat32;

struct RandomLayer {
  RandomLayer(Random& random, const ConvSpec& given)
      : spec(given),
        weights(noise(random, kSingle, element_count(spec.weight_shape))),
        bias(noise(random, kSingle, spec.output_channels())),
        plain{{weights.read(), spec.weight_shape}, {}} {
    if (!random.one_in(5)) plain.bias = FloatTensor{bias.read(), {spec.weight_shape[0]}};
  }

  Buffer run(const Context& context, const NchwcView& input) const {
    Buffer output(kSingle,
                  spec.output_blocks() * spec.window.output(input.extent).pixels() * kBlock);
    Conv(spec, plain, choose_algorithm(spec))
        .run(context, plain, {input, {}}, {output.write(), {}});
    return output;
  }

  ConvSpec spec;
  Buffer weights, bias;
  PlainWeights plain;
};

void compare_random_pair(const Context& context, Random& random, int round) {
  const std::vector<size_t> inputs{static_cast<size_t>(random.integer(1, kBlock)), kBlock};
  const int64_t channels = random.integer(1, random.pick({20, 100}));
  const int64_t size = random.pick({1, 3, 3, 5});
  const Window window(size, random.pick({1, 1, 2}), random.integer(0, size / 2),
                      random.integer(0, size / 2), random.one_in(6) ? 2 : 1);
  const RandomLayer first(random, {{channels, static_cast<int64_t>(inputs[0] + inputs[1]), 1, 1},
                                   inputs,
                                   false,
                                   Window(1, 1, 0),
                                   random_activation(random)});
  const RandomLayer second(random, {{channels, 1, size, size},
                                    filled_blocks(channels),
                                    true,
                                    window,
                                    random_activation(random)});
  // A tall one is shared among threads.
  Extent extent = random_extent(random, window.span());
  extent.height += random.pick({0, 0, 40});
  const Features input(random, inputs.size(), kSingle, extent);

  const Buffer between = first.run(context, input);
  NchwcView made{{}, kSingle, extent};
  for (size_t at = 0; at < between.count(); at += extent.pixels() * kBlock)
    made.blocks.push_back((between.read() + at).data);
  const Buffer expected = second.run(context, made);

  const PairWeights plain{first.plain, second.plain};
  std::vector<float> actual(expected.count(), NAN);
  ConvPair(first.spec, second.spec, plain).run(context, plain, input, actual.data());
  for (size_t i = 0; i < actual.size(); ++i)
    expect(actual[i] == expected.read()[i], "round ", round, ": ", actual[i], " is not ",
           expected.read()[i]);
}

}  // namespace

void test_pair() {
  const auto compare = [](const Context& context) {
    Random random(11);
    for (int round = 0; round < 24; ++round) compare_random_pair(context, random, round);
  };
  run_vector("A pair gives exactly what its two layers give", compare);
  run("So does its reference", [&] { compare({}); });
}

}  // namespace halfbox::test
