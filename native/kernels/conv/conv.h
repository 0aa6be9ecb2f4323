// Convolution on blocked features, with its bias, its activation and a residual in one pass.
// Unlike the other kernels it uses fused multiply-adds, so instruction sets agree only closely.
#pragma once

#include <optional>
#include <string>

#include "base/aligned.h"
#include "kernels/conv/nchwc.h"

namespace halfbox {

struct Activation {
  enum Kind : uint8_t { kNone, kLeaky, kSilu, kHardSwish } kind = kNone;
  // Of the leaky one below zero, from 0 to 1.
  float slope = 0;

  static Activation parse(const std::string& name, float slope);
  float operator()(float x) const;
};

// The input is blocked, or else it is an image's few nchw.
struct ConvInput : NchwcView {
  Floats nchw;
};

struct ConvOutput {
  float* values;
  // Added after the activation. Empty, or one for each block of the output.
  std::vector<const float*> residual;
};

// Weights in the order in which one method reads them.
struct Conv {
  enum Method : uint8_t { kFromPlanes, kDirect, kDepthwise, kWinograd };

  // `weights` is ONNX's [outputs, inputs, kernel_size, kernel_size]. `block_channels` says how many
  // of the inputs each block holds, and is empty for nchw.
  Conv(const FloatTensor& weights, const std::optional<FloatTensor>& bias,
       const std::vector<size_t>& block_channels, bool depthwise, Window window,
       Activation activation);

  void run(const Context& context, const ConvInput& input, const ConvOutput& output) const;

  Method method = kDirect;
  Window window;
  Activation activation;
  // Planes, or blocks.
  size_t inputs = 0;
  size_t output_blocks = 0;
  // [output block, input, row, column, channel of the input's block, 16]. Depthwise has no inputs,
  // and Winograd has [position in a tile, output block, input, channel, 16].
  AlignedVector<float> weights;
  AlignedVector<float> bias;
};

// F(4 × 4, 3 × 3): a tile of 6 × 6 inputs gives 4 × 4 outputs with a quarter of the
// multiplications.
constexpr size_t kTileInputs = 6;
constexpr size_t kTileOutputs = 4;
constexpr size_t kTilePositions = kTileInputs * kTileInputs;

AlignedVector<float> to_winograd_weights(const AlignedVector<float>& direct, size_t blocks);
void convolve_winograd(const Context& context, const Conv& conv, const ConvInput& input,
                       const ConvOutput& output);
void convolve_direct(const Context& context, const Conv& conv, const ConvInput& input,
                     const ConvOutput& output);
void convolve_reference(const Conv& conv, const ConvInput& input, const ConvOutput& output);

// Memory that a thread keeps from one convolution to the next.
float* conv_scratch(size_t count);

}  // namespace halfbox
