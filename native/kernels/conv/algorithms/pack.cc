#include "kernels/conv/algorithms/pack.h"

namespace halfbox {
namespace {

// The input channels come in groups of the given sizes, and each group is padded to `width`.
PackedWeights pack_groups(const ConvSpec& spec, const PlainWeights& plain,
                          const std::vector<size_t>& groups, size_t width) {
  const size_t taps = spec.taps();
  const size_t group_size = taps * width * kBlock;
  PackedWeights packed;
  packed.weights.resize(spec.output_blocks() * groups.size() * group_size);
  packed.bias.resize(spec.output_blocks() * kBlock);
  Floats source = plain.weights.values;
  for (size_t o = 0; o < spec.output_channels(); ++o) {
    if (plain.bias) packed.bias[o] = plain.bias->values[o];
    for (size_t group = 0; group < groups.size(); ++group) {
      float* target =
          &packed.weights[(o / kBlock * groups.size() + group) * group_size + o % kBlock];
      for (size_t c = 0; c < groups[group]; ++c, source = source + taps) {
        for (size_t tap = 0; tap < taps; ++tap) target[(tap * width + c) * kBlock] = source[tap];
      }
    }
  }
  return packed;
}

}  // namespace

PackedWeights pack_by_channel(const ConvSpec& spec, const PlainWeights& plain) {
  return pack_groups(spec, plain, std::vector<size_t>(spec.channels_per_output(), 1), 1);
}

PackedWeights pack_by_block(const ConvSpec& spec, const PlainWeights& plain) {
  return pack_groups(spec, plain, spec.block_channels, kBlock);
}

}  // namespace halfbox
