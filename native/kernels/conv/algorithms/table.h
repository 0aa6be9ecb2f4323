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
  // For an algorithm with integers of its own: those, and what 1 stands for in each channel's sum.
  AlignedVector<int32_t> units = {};
  AlignedVector<float> scales = {};
  // Each channel's weights together.
  AlignedVector<int32_t> totals = {};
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

  // For a quantised layer's sums of one block.
  Finishing finishing(const void* sums, SumType type, size_t block, size_t first_pixel,
                      size_t pixels) const {
    const QuantisedLayer& layer = *spec.quantised;
    const auto bytes_of = [](size_t count, bool is_quantised) {
      return count * kBlock * (is_quantised ? 1 : sizeof(float));
    };
    const char* residual = nullptr;
    if (!output.residual.empty())
      residual = static_cast<const char*>(output.residual[block]) +
                 bytes_of(first_pixel, layer.residual.has_value());
    const size_t offset =
        bytes_of(block * output_extent.pixels() + first_pixel, layer.output.has_value());
    return {sums,
            type,
            pixels,
            &packed.scales[block * kBlock],
            &packed.bias[block * kBlock],
            spec.activation,
            residual,
            spec.residual_first,
            layer,
            static_cast<char*>(output.values.data) + offset};
  }
};

struct ConvAlgorithm {
  const char* name;
  // An algorithm whose products go through a Matrix supports either arithmetic.
  bool (*supports)(const ConvSpec& spec);
  // Once for each layer.
  PackedWeights (*pack)(const ConvSpec& spec, const PlainWeights& plain);
  // The context always has vector loops.
  void (*run)(const Context& context, const ConvJob& job);
};

// Each is defined in the file named for it, and the first layer's beside the direct one.
extern const ConvAlgorithm kInt8WinogradConv;
extern const ConvAlgorithm kInt8Conv;
extern const ConvAlgorithm kInt16StemConv;
extern const ConvAlgorithm kFirstLayerConv;
extern const ConvAlgorithm kDepthwiseConv;
extern const ConvAlgorithm kWinogradConv;
extern const ConvAlgorithm kPointwiseConv;
extern const ConvAlgorithm kDirectConv;

// The first that supports a layer runs it, so a special case comes before the general one.
inline constexpr std::array kConvAlgorithms{
    &kInt8WinogradConv, &kInt8Conv,     &kInt16StemConv, &kFirstLayerConv,
    &kDepthwiseConv,    &kWinogradConv, &kPointwiseConv, &kDirectConv,
};

}  // namespace halfbox
