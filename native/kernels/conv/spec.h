// What a convolution computes, whichever algorithm runs it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/conv/quantised.h"

namespace halfbox {

struct Activation {
  enum Kind : uint8_t { kNone, kRelu, kLeaky, kClip, kSigmoid, kSilu, kHardSigmoid, kHardSwish };

  Kind kind = kNone;
  // The leaky one's slope, from 0 to 1; the bounds of a clip; or the hard ones' slope and shift.
  float alpha = 0, beta = 0;

  static Activation parse(const std::string& name, float alpha, float beta);
  float operator()(float x) const;
};

// What a layer's products are computed in.
enum class ConvArithmetic : uint8_t {
  kFloat32,
  // Rounds floats to 16 bits on the way.
  kInt16,
  // A quantised layer's bytes, four at a time. It needs a processor with that dot product.
  kInt8,
  // The same bytes widened to 16 bits, where no sum of two products can saturate.
  kWidenedInt8,
};

// How a quantised layer's sums become its output. Without a quantisation, a side is in fp32.
struct Requantisation {
  std::optional<Quantisation> residual, output;
  // Applied last, to an output in bytes.
  std::optional<ByteTable> table;

  void write(float value, void* values, size_t index) const;
  float read_residual(const void* values, size_t index) const;
};

struct QuantisedLayer : Requantisation {
  Quantisation input;
  // Whether an NCHW input comes as bytes. In floats it is rounded first.
  bool has_byte_planes = false;
};

// Up to this many values in a patch, four times a sum of bytes' products fits 31 bits.
constexpr size_t kMostInt8Depth = 8192;

// Past this many values in a patch, its rounding would be coarser than fp16's.
constexpr size_t kMostInt16Depth = 8192;

// As ONNX stores them.
struct PlainWeights {
  // [output channels, input channels, kernel size, kernel size]. Depthwise has one input channel.
  FloatTensor weights;
  std::optional<FloatTensor> bias;
  // For a quantised layer, whose weights are whole numbers: what 1 stands for in each output.
  std::vector<float> scales = {};
};

// A checked layer.
struct ConvSpec {
  ConvSpec(const Shape& weight_shape, const std::vector<size_t>& block_channels, bool depthwise,
           Window window, Activation activation, ConvArithmetic arithmetic = {},
           bool residual_first = false, const std::optional<QuantisedLayer>& quantised = {});

  // Throws unless the weights and the bias have this layer's sizes.
  void check(const PlainWeights& plain) const;

  bool reads_nchw() const { return block_channels.empty(); }
  // Whether every output channel sums over all the channels of an NCHWc input in floats.
  bool is_dense_nchwc() const { return !reads_nchw() && !depthwise && !quantised; }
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
  // Present with the two 8-bit arithmetics.
  std::optional<QuantisedLayer> quantised;
};

// One image: the blocks of NCHWc, or else the few channels of NCHW. Here and in the output, a
// quantised layer's spec says which addresses hold bytes.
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
