// FirstQuantisedConv reads NCHW, in fp32 or in bytes, and QuantisedConv reads bytes in NCHWc.
#include "ort/ops/private/conv_node.h"

namespace halfbox::ort {
namespace {

enum Input : size_t { kWeights, kScales, kBias, kFirstFeatures };

// The weights in their own steps.
struct WholeWeights {
  WholeWeights(const Call& call, const ConvNode& node, const std::vector<int64_t>& zeros) {
    const TensorView weights = call.input(kWeights);
    plain.scales = call.values<float>(kScales).value_or(std::vector<float>());
    require(weights.shape.size() == 4 && weights.count() > 0 &&
                (zeros.empty() || static_cast<int64_t>(zeros.size()) == weights.shape[0]),
            "the weights ", weights.shape,
            " need four axes, and a zero point for each output or none");
    const size_t per_output = weights.count() / static_cast<size_t>(weights.shape[0]);
    // Flipping the top bit makes a signed value unsigned, and 128 larger.
    const uint8_t flip = weights.type == kInt8 ? 128 : 0;
    values.resize(weights.count());
    int32_t least = 0;
    int32_t most = 0;
    for (size_t output = 0, first = 0; first < values.size(); ++output, first += per_output) {
      const int32_t zero = Quantisation(1, (zeros.empty() ? 0 : zeros[output] % 1024) + flip).zero;
      const uint8_t* bytes = static_cast<const uint8_t*>(weights.data) + first;
      for (size_t i = 0; i < per_output; ++i) {
        const int32_t steps = (bytes[i] ^ flip) - zero;
        least = std::min(least, steps);
        most = std::max(most, steps);
        values[first + i] = static_cast<float>(steps);
      }
    }
    lowest = static_cast<float>(least);
    highest = static_cast<float>(most);
    plain.weights = {{values.data()}, weights.shape};
    plain.bias = node.bias(call);
  }

  std::vector<float> values;
  PlainWeights plain;
  float lowest, highest;
};

template <bool kReadsNchw>
Kernel create_conv(const Attributes& attributes) {
  const auto node = std::make_shared<ConvNode>(attributes, kReadsNchw, kFirstFeatures);
  const std::optional<Quantisation> input = read_quantisation(attributes, "input");
  require(input.has_value(), "the input needs a quantisation");
  return [node, layer = QuantisedLayer{read_requantisation(attributes), *input},
          zeros = attributes.integers("weight_zeros")](const Call& call) {
    const Context context = call.kernel_context();
    const auto conv = node->packed(call, context, [&] {
      const WholeWeights whole(call, *node, zeros);
      const ConvArithmetic arithmetic = choose_int8_arithmetic(
          context.loops, node->window(), kReadsNchw, whole.lowest, whole.highest);
      QuantisedLayer own = layer;
      own.has_byte_planes = call.input(kFirstFeatures).type == kUint8;
      const ConvSpec spec = node->spec(whole.plain.weights.shape, arithmetic, own);
      return Conv(spec, whole.plain, choose_algorithm(spec));
    });
    // Only the scalar reference reads the plain weights.
    if (context.loops) return node->run(call, context, *conv, {});
    node->run(call, context, *conv, WholeWeights(call, *node, zeros).plain);
  };
}

}  // namespace

std::vector<Signature> quantised_conv_signatures(ElementType weights) {
  const auto inputs = [&](Parameter features) {
    return std::vector<Parameter>{{weights}, {kFloat32}, {kFloat32, kOptional}, features};
  };
  return {
      {"FirstQuantisedConv", inputs({kFloat32}), kBytesOrFloats, create_conv</*kReadsNchw=*/true>},
      {"FirstQuantisedConv", inputs({kUint8}), kBytesOrFloats, create_conv</*kReadsNchw=*/true>},
      {"QuantisedConv", inputs({kUint8, kVariadic}), kBytesOrFloats,
       create_conv</*kReadsNchw=*/false>}};
}

}  // namespace halfbox::ort
