#include "kernels/conv/algorithms/pack.h"

namespace halfbox {
namespace {

// Converting a half takes many steps, and there are few enough of them to look each one up.
const float* half_values() {
  static const auto* values = [] {
    auto* all = new std::array<float, size_t{1} << 16>;
    for (size_t i = 0; i < all->size(); ++i) (*all)[i] = to_float({static_cast<uint16_t>(i)});
    return all;
  }();
  return values->data();
}

// The input channels come in groups of the given sizes, and each group is padded to `width`.
template <class Read>
AlignedVector<float> order_groups(const ConvSpec& spec, const Read& weight_at,
                                  const std::vector<size_t>& groups, size_t width) {
  const size_t taps = spec.taps();
  const size_t per_output = spec.channels_per_output() * taps;
  AlignedVector<float> ordered(spec.output_blocks() * groups.size() * taps * width * kBlock);
  float* target = ordered.data();
  for (size_t first = 0; first < spec.output_channels(); first += kBlock) {
    const size_t outputs = std::min(kBlock, spec.output_channels() - first);
    size_t source = first * per_output;
    for (const size_t channels : groups) {
      for (size_t c = 0; c < channels; ++c) {
        for (size_t tap = 0; tap < taps; ++tap, ++source) {
          float* lanes = target + (tap * width + c) * kBlock;
          for (size_t o = 0; o < outputs; ++o) lanes[o] = weight_at(source + o * per_output);
        }
      }
      target += taps * width * kBlock;
    }
  }
  return ordered;
}

AlignedVector<float> order_groups(const ConvSpec& spec, Floats weights,
                                  const std::vector<size_t>& groups, size_t width) {
  if (weights.type == FloatType::kFloat32) {
    const auto* floats = static_cast<const float*>(weights.data);
    return order_groups(
        spec, [floats](size_t i) { return floats[i]; }, groups, width);
  }
  const auto* halves = static_cast<const Half*>(weights.data);
  const float* values = half_values();
  return order_groups(
      spec, [=](size_t i) { return values[halves[i].bits]; }, groups, width);
}

PackedWeights as_one_matrix(const ConvSpec& spec, const PlainWeights& plain,
                            AlignedVector<float> ordered, ConvArithmetic arithmetic) {
  PackedWeights packed = pack_channels(spec, plain);
  packed.matrices.emplace_back(std::move(ordered), spec.output_blocks(), arithmetic, spec.taps());
  return packed;
}

}  // namespace

PackedWeights pack_channels(const ConvSpec& spec, const PlainWeights& plain) {
  PackedWeights packed{{}, AlignedVector<float>(spec.output_blocks() * kBlock)};
  for (size_t o = 0; plain.bias && o < spec.output_channels(); ++o)
    packed.bias[o] = plain.bias->values[o];
  if (!spec.quantised) return packed;
  packed.scales.resize(packed.bias.size());
  for (size_t o = 0; o < spec.output_channels(); ++o)
    packed.scales[o] = plain.scales[o] * spec.quantised->input.scale;
  return packed;
}

void append_units(const AlignedVector<float>& ordered, size_t per_unit,
                  AlignedVector<int32_t>& units) {
  const size_t bits = 32 / per_unit;
  size_t at = units.size();
  units.resize(at + ordered.size() / per_unit);
  for (size_t first = 0; first < ordered.size(); first += per_unit * kBlock, at += kBlock) {
    for (size_t i = 0; i < per_unit; ++i) {
      for (size_t o = 0; o < kBlock; ++o) {
        const auto value =
            static_cast<uint32_t>(static_cast<int32_t>(ordered[first + i * kBlock + o]));
        units[at + o] |= static_cast<int32_t>((value & ((1U << bits) - 1)) << (i * bits));
      }
    }
  }
}

AlignedVector<float> order_by_pixel(const ConvSpec& spec, const PlainWeights& plain) {
  return order_groups(spec, plain.weights.values, {spec.channels_per_output()}, 4);
}

AlignedVector<float> order_by_block(const ConvSpec& spec, const PlainWeights& plain) {
  return order_groups(spec, plain.weights.values, spec.block_channels, kBlock);
}

PackedWeights pack_by_channel(const ConvSpec& spec, const PlainWeights& plain) {
  const std::vector<size_t> singly(spec.channels_per_output(), 1);
  return as_one_matrix(spec, plain, order_groups(spec, plain.weights.values, singly, 1),
                       ConvArithmetic::kFloat32);
}

PackedWeights pack_by_block(const ConvSpec& spec, const PlainWeights& plain) {
  return as_one_matrix(spec, plain, order_by_block(spec, plain), spec.arithmetic);
}

}  // namespace halfbox
