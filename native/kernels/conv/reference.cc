// This reads the weights as ONNX stores them, so that it shares no fault with any packing.
#include <cmath>

#include "kernels/conv/conv.h"

namespace halfbox {
namespace {

// One channel of the input. A quantised layer's values are in its steps.
using Channel = std::vector<float>;

std::vector<Channel> input_channels(const ConvSpec& spec, const ConvInput& input) {
  const size_t pixels = input.extent.pixels();
  std::vector<Channel> channels;
  const auto add = [&](Floats values, bool holds_bytes, size_t first, size_t step) {
    Channel& channel = channels.emplace_back(pixels);
    for (size_t pixel = 0, at = first; pixel < pixels; ++pixel, at += step) {
      if (!spec.quantised) {
        channel[pixel] = values[at];
        continue;
      }
      const Quantisation& steps = spec.quantised->input;
      const uint8_t byte =
          holds_bytes ? static_cast<const uint8_t*>(values.data)[at] : steps.byte_of(values[at]);
      channel[pixel] = static_cast<float>(byte - steps.zero);
    }
  };
  for (size_t c = 0; spec.reads_nchw() && c < spec.channels_per_output(); ++c)
    add(input.nchw, spec.quantised && spec.quantised->has_byte_planes, c * pixels, 1);
  for (size_t block = 0; block < spec.input_blocks(); ++block) {
    for (size_t lane = 0; lane < spec.block_channels[block]; ++lane)
      add(input.block(block), true, lane, kBlock);
  }
  return channels;
}

// One tap's share of one output channel, for every pixel.
void add_tap(const Window& window, Extent from, const Channel& channel, size_t tap, float weight,
             std::vector<double>& sums) {
  const Extent to = window.output(from);
  for (size_t pixel = 0; pixel < to.pixels(); ++pixel) {
    // Ahead of the input these wrap around, and so are outside it too.
    const size_t y = pixel / to.width * window.stride + tap / window.kernel_size * window.dilation -
                     window.padding;
    const size_t x = pixel % to.width * window.stride + tap % window.kernel_size * window.dilation -
                     window.padding;
    if (y >= from.height || x >= from.width) continue;
    sums[pixel] += double{weight} * channel[y * from.width + x];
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

void Requantisation::write(float value, void* values, size_t index) const {
  if (!output) return MutableFloats{values}.set(index, value);
  const uint8_t byte = output->byte_of(value);
  static_cast<uint8_t*>(values)[index] = table ? (*table)[byte] : byte;
}

float Requantisation::read_residual(const void* values, size_t index) const {
  return residual ? residual->value_of(static_cast<const uint8_t*>(values)[index])
                  : Floats{values}[index];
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
    const float bias = plain.bias && !pads ? plain.bias->values[o] : 0;
    const float scale = spec.quantised && !pads ? plain.scales[o] * spec.quantised->input.scale : 1;
    std::vector<double> sums(pixels);
    for (size_t tap = 0; !pads && tap < spec.taps(); ++tap) {
      for (size_t c = 0; c < per_output; ++c) {
        const float weight = plain.weights.values[(o * per_output + c) * spec.taps() + tap];
        add_tap(spec.window, input.extent, channels[spec.depthwise ? o : c], tap, weight, sums);
      }
    }
    const size_t block = o / kBlock;
    for (size_t pixel = 0; pixel < pixels; ++pixel) {
      const size_t at = pixel * kBlock + o % kBlock;
      float residual = 0;
      if (!output.residual.empty()) {
        residual = spec.quantised ? spec.quantised->read_residual(output.residual[block], at)
                                  : Floats{output.residual[block], output.values.type}[at];
      }
      const float sum = std::fma(static_cast<float>(sums[pixel]), scale, bias);
      const float value =
          spec.residual_first ? spec.activation(sum + residual) : spec.activation(sum) + residual;
      if (spec.quantised) {
        spec.quantised->write(value, output.values.data, block * pixels * kBlock + at);
      } else {
        output.values.set(block * pixels * kBlock + at, value);
      }
    }
  }
}

}  // namespace halfbox
