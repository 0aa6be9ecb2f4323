#include "kernels/conv/spec.h"

#include <numeric>

#include "base/names.h"

namespace halfbox {

Activation Activation::parse(const std::string& name, float alpha, float beta) {
  const Kind kind = parse_name<Kind>("the activation", name,
                                     {{"none", kNone},
                                      {"relu", kRelu},
                                      {"leaky", kLeaky},
                                      {"clip", kClip},
                                      {"sigmoid", kSigmoid},
                                      {"silu", kSilu},
                                      {"hard_sigmoid", kHardSigmoid},
                                      {"hard_swish", kHardSwish}});
  require(kind != kLeaky || (alpha >= 0 && alpha <= 1), "the slope must be from 0 to 1; received ",
          alpha);
  require(kind != kClip || alpha <= beta, "a clip's bounds must be in order");
  return {kind, alpha, beta};
}

ConvSpec::ConvSpec(const Shape& weight_shape, const std::vector<size_t>& block_channels,
                   bool depthwise, Window window, Activation activation, ConvArithmetic arithmetic,
                   bool residual_first, const std::optional<QuantisedLayer>& quantised)
    : weight_shape(weight_shape),
      block_channels(block_channels),
      depthwise(depthwise),
      window(window),
      activation(activation),
      arithmetic(arithmetic),
      residual_first(residual_first),
      quantised(quantised) {
  const auto kernel_size = static_cast<int64_t>(window.kernel_size);
  require(weight_shape.size() == 4 && element_count(weight_shape) > 0 &&
              weight_shape[2] == kernel_size && weight_shape[3] == kernel_size,
          "the weights ", weight_shape, " do not fit a kernel size of ", kernel_size);
  const size_t depth = (reads_nchw() ? channels_per_output() : input_blocks() * kBlock) * taps();
  require(!is_int16() || (!depthwise && depth <= kMostInt16Depth), "only a dense layer with up to ",
          kMostInt16Depth, " values in a patch can use int16");
  const bool is_int8 =
      arithmetic == ConvArithmetic::kInt8 || arithmetic == ConvArithmetic::kWidenedInt8;
  require(is_int8 == quantised.has_value(), "a quantised layer, and no other, computes in int8");
  require(!is_int8 || (channels_per_output() * taps() <= kMostInt8Depth &&
                       (!reads_nchw() || channels_per_output() <= 4)),
          "a quantised layer has up to ", kMostInt8Depth,
          " values in a patch, or 4 channels in NCHW");
  const size_t channels = std::accumulate(block_channels.begin(), block_channels.end(), size_t{0});
  // A depthwise channel stays in its lane, so only the last block may be partly filled.
  require(depthwise ? channels_per_output() == 1 && channels == output_channels() &&
                          input_blocks() == output_blocks() &&
                          block_channels.back() == channels - (input_blocks() - 1) * kBlock
                    : reads_nchw() || channels == channels_per_output(),
          "the weights ", weight_shape, " do not fit an input of ", channels, " channels");
}

void ConvSpec::check(const PlainWeights& plain) const {
  require(plain.weights.shape == weight_shape, "the weights must be ", weight_shape, "; received ",
          plain.weights.shape);
  require(!plain.bias || element_count(plain.bias->shape) == output_channels(),
          "there must be one bias for each output");
  require(plain.scales.size() == (quantised ? output_channels() : 0),
          "a quantised layer has one scale for each output");
}

}  // namespace halfbox
