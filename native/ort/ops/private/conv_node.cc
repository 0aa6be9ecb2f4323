#include "ort/ops/private/conv_node.h"

namespace halfbox::ort {

ConvNode::ConvNode(const Attributes& attributes, bool reads_nchw, size_t first_features)
    : first_features_(first_features),
      features_(attributes, "segments", first_features),
      residual_(attributes, "residual_segments", features_.end_input()),
      window_(read_window(attributes)),
      activation_(read_activation(attributes)),
      residual_first_(attributes.flag("residual_first")),
      depthwise_(attributes.flag("depthwise")),
      constant_bias_(attributes.is_constant(first_features - 1)) {
  for (size_t input = 0; input + 1 < first_features; ++input)
    constant_weights_ &= attributes.is_constant(input);
  if (reads_nchw) {
    require(features_.empty() && residual_.empty() && !depthwise_,
            "a first layer has no segments, no residual and no depthwise form");
  } else {
    require(!features_.empty(), "segments must not be empty");
    require_input_count(attributes, residual_.end_input());
  }
}

ConvSpec ConvNode::spec(const Shape& weights, ConvArithmetic arithmetic,
                        const std::optional<QuantisedLayer>& quantised) const {
  require(!quantised || residual_.empty() || quantised->residual,
          "the residual needs a quantisation");
  return {weights,         features_.block_channels(),
          depthwise_,      window_,
          activation_,     arithmetic,
          residual_first_, quantised};
}

std::optional<FloatTensor> ConvNode::bias(const Call& call) const {
  return read_bias(call, first_features_ - 1);
}

std::shared_ptr<const Conv> ConvNode::packed(const Call& call, const Context& context,
                                             const std::function<Conv()>& pack) {
  if (!constant_weights_ || (!constant_bias_ && bias(call)))
    return std::make_shared<const Conv>(pack());
  return conv_.get(context, pack);
}

void ConvNode::run(const Call& call, const Context& context, const Conv& conv,
                   const PlainWeights& plain) const {
  const ConvSpec& spec = conv.spec();
  const std::vector<ConvInput> images = read_inputs(call, spec);
  const Extent extent = window_.output(images[0].extent);
  const auto residual = residual_.read_residual(call, images.size(), spec.output_blocks(), extent);
  const NchwcOutput output(call, images.size(), spec.output_blocks(), extent,
                           spec.quantised ? output_index(*spec.quantised) : 0);
  for (size_t i = 0; i < images.size(); ++i)
    conv.run(context, plain, images[i], {output.of(i), residual[i].blocks});
}

std::vector<ConvInput> ConvNode::read_inputs(const Call& call, const ConvSpec& spec) const {
  std::vector<ConvInput> images;
  if (spec.reads_nchw()) {
    const TensorView tensor = call.input(first_features_);
    const NchwInput input(tensor);
    require(input.channels == spec.channels_per_output(), "the weights do not fit ", tensor.shape);
    for (size_t i = 0; i < input.batch; ++i)
      images.push_back({{{}, input.values.type, input.extent}, input.of(i)});
    return images;
  }
  for (NchwcView& image : features_.read(call)) images.push_back({std::move(image), {}});
  return images;
}

}  // namespace halfbox::ort
