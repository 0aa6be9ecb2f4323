// This reads the weights as ONNX stores them, so that it shares no fault with any packing.
#include <cmath>

#include "kernels/conv/conv.h"

namespace halfbox {
namespace {

// One channel of the input, whose pixels are `step` apart.
struct Channel {
  Floats values;
  size_t step;
};

std::vector<Channel> input_channels(const ConvSpec& spec, const ConvInput& input) {
  std::vector<Channel> channels;
  for (size_t c = 0; spec.reads_nchw() && c < spec.channels_per_output(); ++c)
    channels.push_back({input.nchw + c * input.extent.pixels(), 1});
  for (size_t block = 0; block < spec.input_blocks(); ++block) {
    for (size_t lane = 0; lane < spec.block_channels[block]; ++lane)
      channels.push_back({input.block(block) + lane, kBlock});
  }
  return channels;
}

// One tap's share of one output channel, for every pixel.
void add_tap(const Window& window, Extent from, Channel channel, size_t tap, float weight,
             std::vector<float>& sums) {
  const Extent to = window.output(from);
  for (size_t pixel = 0; pixel < to.pixels(); ++pixel) {
    // Ahead of the input these wrap around, and so are outside it too.
    const size_t y = pixel / to.width * window.stride + tap / window.kernel_size * window.dilation - window.padding;
    const size_t x = pixel % to.width * window.stride + tap % window.kernel_size * window.dilation - window.padding;
    if (y >= from.height || x >= from.width) continue;
    sums[pixel] += weight * channel.values[(y * from.width + x) * channel.step];
  }
}

}  // namespace

float Activation::operator()(float x) const {
  const float gate = std::clamp(x * alpha + beta, 0.0F, 1.0F);
  switch (kind) {
    case kRelu:
      return std::max(x, 0.0F);
    case kLeaky:
      return std::max(x, x * alpha);
    case kClip:
      return std::clamp(x, alpha, beta);
    case kSigmoid:
      return 1 / (1 + std::exp(-x));
    case kSilu:
      return x / (1 + std::exp(-x));
    case kHardSigmoid:
      return gate;
    case kHardSwish:
      return x * gate;
    default:
      return x;
  }
}

void convolve_reference(const ConvSpec& spec, const PlainWeights& plain, const ConvInput& input,
                        const ConvOutput& output) {
  spec.check(plain);
  const std::vector<Channel> channels = input_channels(spec, input);
  const size_t pixels = spec.window.output(input.extent).pixels();
  const size_t per_output = spec.channels_per_output();
  for (size_t o = 0; o < spec.output_blocks() * kBlock; ++o) {
    // The channels that pad the last block have neither weights nor a bias.
    const bool pads = o >= spec.output_channels();
    std::vector<float> sums(pixels, plain.bias && !pads ? plain.bias->values[o] : 0);
    for (size_t tap = 0; !pads && tap < spec.taps(); ++tap) {
      for (size_t c = 0; c < per_output; ++c) {
        const float weight = plain.weights.values[(o * per_output + c) * spec.taps() + tap];
        add_tap(spec.window, input.extent, channels[spec.depthwise ? o : c], tap, weight, sums);
      }
    }
    const size_t block = o / kBlock;
    for (size_t pixel = 0; pixel < pixels; ++pixel) {
      const size_t at = pixel * kBlock + o % kBlock;
      const float residual =
          output.residual.empty() ? 0 : Floats{output.residual[block], output.values.type}[at];
      output.values.set(block * pixels * kBlock + at,
                        spec.residual_first ? spec.activation(sums[pixel] + residual)
                                            : spec.activation(sums[pixel]) + residual);
    }
  }
}

}  // namespace halfbox
