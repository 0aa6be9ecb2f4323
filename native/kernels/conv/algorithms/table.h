// The one table of convolution algorithms, which drives both the choice and the tests.
#pragma once

#include <array>

#include "kernels/conv/algorithms/matrix.h"

namespace halfbox {

// In the order in which the algorithm that packed them reads them.
struct PackedWeights {
  std::vector<Matrix> matrices;
  // Padded with zeros to whole blocks.
  AlignedVector<float> bias;
  // For an algorithm that rounds the weights in its own way.
  AlignedVector<int32_t> pairs = {};
  AlignedVector<float> scales = {};
};

// One layer on one image.
struct ConvJob {
  const ConvSpec& spec;
  const PackedWeights& packed;
  const ConvInput& input;
  const ConvOutput& output;
  Extent output_extent;

  Channels all_channels() const { return {0, spec.output_channels()}; }

  Target target(Channels channels, size_t first_pixel) const {
    return {output.values,
            output_extent.pixels() * kBlock,
            channels,
            first_pixel,
            packed.bias.data(),
            spec.activation,
            output.residual.empty() ? nullptr : output.residual.data(),
            spec.residual_first};
  }
};

struct ConvAlgorithm {
  const char* name;
  // An algorithm whose products go through a Matrix supports either arithmetic.
  bool (*supports)(const ConvSpec& spec);
  // Once for each layer. The result serves every instruction set, as that can change between runs.
  PackedWeights (*pack)(const ConvSpec& spec, const PlainWeights& plain);
  // The context always has vector loops.
  void (*run)(const Context& context, const ConvJob& job);
};

// Each is defined in the file named for it, and the first layer's beside the direct one.
extern const ConvAlgorithm kInt16StemConv;
extern const ConvAlgorithm kFirstLayerConv;
extern const ConvAlgorithm kDepthwiseConv;
extern const ConvAlgorithm kWinogradConv;
extern const ConvAlgorithm kPointwiseConv;
extern const ConvAlgorithm kDirectConv;

// The first that supports a layer runs it, so a special case comes before the general one.
inline constexpr std::array kConvAlgorithms{
    &kInt16StemConv, &kFirstLayerConv, &kDepthwiseConv, &kWinogradConv, &kPointwiseConv, &kDirectConv,
};

}  // namespace halfbox
