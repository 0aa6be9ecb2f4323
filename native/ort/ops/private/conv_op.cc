// FirstConv reads NCHW and BlockedConv reads NCHWc. Both write NCHWc.
#include "ort/ops/private/conv_node.h"

namespace halfbox::ort {
namespace {

enum Input : size_t { kWeights, kBias, kFirstFeatures };

template <bool kReadsNchw>
Kernel create_conv(const Attributes& attributes) {
  const auto node = std::make_shared<ConvNode>(attributes, kReadsNchw, kFirstFeatures);
  const auto arithmetic =
      attributes.flag("int16") ? ConvArithmetic::kInt16 : ConvArithmetic::kFloat32;
  return [=](const Call& call) {
    const Context context = call.kernel_context();
    const PlainWeights plain{call.input(kWeights).float_tensor(), node->bias(call)};
    const auto conv = node->packed(call, context, [&] {
      const ConvSpec spec = node->spec(plain.weights.shape, arithmetic);
      return Conv(spec, plain, choose_algorithm(spec));
    });
    node->run(call, context, *conv, plain);
  };
}

}  // namespace

Signature first_conv_signature(ElementType weights, ElementType features) {
  return {"FirstConv",
          {{weights}, {weights, kOptional}, {features}},
          {{features}},
          create_conv</*kReadsNchw=*/true>};
}

Signature nchwc_conv_signature(ElementType weights, ElementType features) {
  return {"BlockedConv",
          {{weights}, {weights, kOptional}, {features, kVariadic}},
          {{features}},
          create_conv</*kReadsNchw=*/false>};
}

}  // namespace halfbox::ort
