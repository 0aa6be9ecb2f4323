// What a convolution computes, whichever algorithm runs it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/conv/nchwc.h"

namespace halfbox {

struct Activation {
  enum Kind : uint8_t { kNone, kLeaky, kSilu, kHardSwish } kind = kNone;
  // Of the leaky one below zero, from 0 to 1.
  float slope = 0;

  static Activation parse(const std::string& name, float slope);
  float operator()(float x) const;
};

// As ONNX stores them.
struct PlainWeights {
  // [output channels, input channels, kernel size, kernel size]. Depthwise has one input channel.
  FloatTensor weights;
  std::optional<FloatTensor> bias;
};

// A checked layer.
struct ConvSpec {
  ConvSpec(const Shape& weight_shape, const std::vector<size_t>& block_channels, bool depthwise,
           Window window, Activation activation);

  // Throws unless the weights and the bias have this layer's sizes.
  void check(const PlainWeights& plain) const;

  bool reads_nchw() const { return block_channels.empty(); }
  // Whether every output channel sums over all the channels of an NCHWc input.
  bool is_dense_nchwc() const { return !reads_nchw() && !depthwise; }
  size_t output_channels() const { return static_cast<size_t>(weight_shape[0]); }
  size_t channels_per_output() const { return static_cast<size_t>(weight_shape[1]); }
  size_t input_blocks() const { return block_channels.size(); }
  size_t output_blocks() const { return blocks_for(output_channels()); }
  size_t taps() const { return window.kernel_size * window.kernel_size; }

  Shape weight_shape;
  // How many channels each block of the input holds. Empty for an NCHW input.
  std::vector<size_t> block_channels;
  bool depthwise;
  Window window;
  Activation activation;
};

// One image: the blocks of NCHWc, or else the few channels of NCHW.
struct ConvInput : NchwcView {
  Floats nchw;
};

// One image, in NCHWc.
struct ConvOutput {
  float* values;
  // Added after the activation. Empty, or one for each block of the output.
  std::vector<const float*> residual;
};

}  // namespace halfbox
