// BlockedPairConv is two BlockedConvs in fp32, a pointwise and a depthwise one, with constant
// weights. The segments are the first one's, and the window is the second one's.
#include "kernels/conv/pair.h"
#include "ort/ops/private/features.h"
#include "ort/ops/private/packed_once.h"

namespace halfbox::ort {
namespace {

enum Input : size_t { kPointwise, kPointwiseBias, kDepthwise, kDepthwiseBias, kFirstFeatures };

PlainWeights read_layer(const Call& call, size_t weights, size_t bias) {
  return {call.input(weights).float_tensor(), read_bias(call, bias)};
}

Kernel create_pair(const Attributes& attributes) {
  const Features features(attributes, "segments", kFirstFeatures);
  require(!features.empty(), "segments must not be empty");
  require_input_count(attributes, features.end_input());
  require(attributes.is_constant(kPointwise) && attributes.is_constant(kDepthwise),
          "the weights must be constant");
  const std::array has_constant_bias{attributes.is_constant(kPointwiseBias),
                                     attributes.is_constant(kDepthwiseBias)};
  const Window window = read_window(attributes);
  const Activation first = read_activation(attributes, "pointwise_");
  const Activation second = read_activation(attributes);
  const auto packed = std::make_shared<PackedOnce<ConvPair>>();
  return [=](const Call& call) {
    const Context context = call.kernel_context();
    const PairWeights plain{read_layer(call, kPointwise, kPointwiseBias),
                            read_layer(call, kDepthwise, kDepthwiseBias)};
    require((has_constant_bias[0] || !plain.pointwise.bias) &&
                (has_constant_bias[1] || !plain.depthwise.bias),
            "the biases must be constant");
    const auto pair = packed->get(context, [&] {
      const ConvSpec pointwise(plain.pointwise.weights.shape, features.block_channels(), false,
                               Window(1, 1, 0), first);
      const ConvSpec depthwise(plain.depthwise.weights.shape,
                               filled_blocks(pointwise.output_channels()), true, window, second);
      return ConvPair(pointwise, depthwise, plain);
    });
    const std::vector<NchwcView> images = features.read(call);
    const NchwcOutput output(call, images.size(), pair->output_blocks(),
                             window.output(images[0].extent));
    for (size_t i = 0; i < images.size(); ++i)
      pair->run(context, plain, images[i], static_cast<float*>(output.of(i).data));
  };
}

}  // namespace

Signature conv_pair_signature() {
  const Parameter bias{kFloat32, kOptional};
  return {"BlockedPairConv",
          {{kFloat32}, bias, {kFloat32}, bias, {kFloat32, kVariadic}},
          {{kFloat32}},
          create_pair};
}

}  // namespace halfbox::ort
