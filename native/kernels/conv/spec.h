// What a convolution computes, whichever algorithm runs it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/conv/nchwc.h"

namespace halfbox {

struct Activation {
  enum Kind : uint8_t { kNone, kRelu, kLeaky, kClip, kSigmoid, kSilu, kHardSigmoid, kHardSwish };

  Kind kind = kNone;
  // The leaky one's slope, from 0 to 1; the bounds of a clip; or the hard ones' slope and shift.
  float alpha = 0, beta = 0;

  static Activation parse(const std::string& name, float alpha, float beta);
  float operator()(float x) const;
};

// What a layer's products are computed in. Its sums always come out in fp32.
enum class ConvArithmetic : uint8_t { kFloat32, kInt16 };

// Past this many values in a patch, its rounding would be coarser than fp16's.
constexpr size_t kMostInt16Depth = 8192;

// As ONNX stores them.
struct PlainWeights {
  // [output channels, input channels, kernel size, kernel size]. Depthwise has one input channel.
  FloatTensor weights;
  std::optional<FloatTensor> bias;
};

// A checked layer.
struct ConvSpec {
  ConvSpec(const Shape& weight_shape, const std::vector<size_t>& block_channels, bool depthwise,
           Window window, Activation activation, ConvArithmetic arithmetic = {},
           bool residual_first = false);

  // Throws unless the weights and the bias have this layer's sizes.
  void check(const PlainWeights& plain) const;

  bool reads_nchw() const { return block_channels.empty(); }
  // Whether every output channel sums over all the channels of an NCHWc input.
  bool is_dense_nchwc() const { return !reads_nchw() && !depthwise; }
  size_t output_channels() const { return static_cast<size_t>(weight_shape[0]); }
  size_t channels_per_output() const { return static_cast<size_t>(weight_shape[1]); }
  size_t input_blocks() const { return block_channels.size(); }
  size_t output_blocks() const { return blocks_for(output_channels()); }
  bool is_int16() const { return arithmetic == ConvArithmetic::kInt16; }
  size_t taps() const { return window.kernel_size * window.kernel_size; }

  Shape weight_shape;
  // How many channels each block of the input holds. Empty for an NCHW input.
  std::vector<size_t> block_channels;
  bool depthwise;
  Window window;
  Activation activation;
  ConvArithmetic arithmetic;
  // A residual is added before the activation, and not after it.
  bool residual_first;
};

// One image: the blocks of NCHWc, or else the few channels of NCHW.
struct ConvInput : NchwcView {
  Floats nchw;
};

// One image, in NCHWc.
struct ConvOutput {
  MutableFloats values;
  // Empty, or one for each block of the output, in its type.
  std::vector<const void*> residual;
};

}  // namespace halfbox
