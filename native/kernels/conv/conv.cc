#include "kernels/conv/conv.h"

#include <numeric>

#include "base/names.h"

namespace halfbox {
namespace {

// Winograd's weights take four times the memory, and past this they no longer stay in a cache.
constexpr size_t kMostWinogradBlockPairs = 256;

}  // namespace

Activation Activation::parse(const std::string& name, float slope) {
  require(slope >= 0 && slope <= 1, "the slope must be from 0 to 1; received ", slope);
  return {parse_name<Kind>(
              "the activation", name,
              {{"none", kNone}, {"leaky", kLeaky}, {"silu", kSilu}, {"hard_swish", kHardSwish}}),
          slope};
}

Conv::Conv(const FloatTensor& given, const std::optional<FloatTensor>& given_bias,
           const std::vector<size_t>& block_channels, bool depthwise, Window window,
           Activation activation)
    : window(window), activation(activation) {
  const Shape& shape = given.shape;
  const auto kernel_size = static_cast<int64_t>(window.kernel_size);
  require(shape.size() == 4 && element_count(shape) > 0 && shape[2] == kernel_size &&
              shape[3] == kernel_size,
          "the weights ", shape, " do not fit a kernel size of ", kernel_size);
  const auto outputs = static_cast<size_t>(shape[0]);
  const auto per_output = static_cast<size_t>(shape[1]);
  const size_t taps = window.kernel_size * window.kernel_size;
  const bool from_planes = block_channels.empty();
  const size_t channels = std::accumulate(block_channels.begin(), block_channels.end(), size_t{0});
  inputs = from_planes ? per_output : block_channels.size();
  output_blocks = blocks_for(outputs);
  require(depthwise ? per_output == 1 && channels == outputs && inputs == output_blocks &&
                          block_channels.back() == outputs - (inputs - 1) * kBlock
                    : from_planes || channels == per_output,
          "the weights ", shape, " do not fit an input of ", channels, " channels");
  require(!given_bias || element_count(given_bias->shape) == outputs,
          "there must be one bias for each output");

  bias.resize(output_blocks * kBlock);
  for (size_t o = 0; given_bias && o < outputs; ++o) bias[o] = given_bias->values[o];

  const size_t unit = from_planes || depthwise ? 1 : kBlock;
  const size_t stored_inputs = depthwise ? 1 : inputs;
  weights.resize(output_blocks * stored_inputs * taps * unit * kBlock);
  Floats source = given.values;
  for (size_t o = 0; o < outputs; ++o) {
    for (size_t input = 0; input < stored_inputs; ++input) {
      float* target =
          &weights[(o / kBlock * stored_inputs + input) * taps * unit * kBlock + o % kBlock];
      for (size_t c = 0; c < (unit == 1 ? 1 : block_channels[input]); ++c, source = source + taps) {
        for (size_t tap = 0; tap < taps; ++tap) target[(tap * unit + c) * kBlock] = source[tap];
      }
    }
  }

  if (from_planes) method = kFromPlanes;
  if (depthwise) method = kDepthwise;
  if (method == kDirect && window.kernel_size == 3 && window.stride == 1 &&
      inputs * output_blocks <= kMostWinogradBlockPairs) {
    method = kWinograd;
    weights = to_winograd_weights(weights, output_blocks * inputs);
  }
}

void Conv::run(const Context& context, const ConvInput& input, const ConvOutput& output) const {
  if (!context.loops) return convolve_reference(*this, input, output);
  (method == kWinograd ? convolve_winograd : convolve_direct)(context, *this, input, output);
}

float* conv_scratch(size_t count) {
  thread_local AlignedVector<float> memory;
  if (memory.size() < count) memory = AlignedVector<float>(count);
  return memory.data();
}

}  // namespace halfbox
