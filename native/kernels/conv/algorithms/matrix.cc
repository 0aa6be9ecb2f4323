// In integers, a sum is a dot product of two vectors: a pixel's patch, and an output channel's
// weights. It is at most the product of their lengths. Each is scaled to a fixed length, so no sum
// can pass 2^31, nothing is calibrated, and no pixel's precision depends on another's values.
#include "kernels/conv/algorithms/matrix.h"

#include <cmath>

#include "kernels/conv/algorithms/scratch.h"

namespace halfbox {
namespace {

// With its rounding, this times kPatchLength stays below 2^31.
constexpr float kWeightsLength = 65400;
constexpr float kLargestWeight = 32766;

using Block = std::array<float, kBlock>;

}  // namespace

Matrix::Matrix(AlignedVector<float> weights, size_t blocks, ConvArithmetic arithmetic, size_t taps)
    : blocks_(blocks), depth_(weights.size() / kBlock / blocks), floats_(std::move(weights)) {
  if (arithmetic == ConvArithmetic::kInt16) round_to_int16(taps);
}

void Matrix::round_to_int16(size_t taps) {
  // A channel counts as much as its weights are large. Otherwise one with huge values and tiny
  // weights would take all of a patch's precision.
  balance_.resize(depth_);
  std::vector<float> inverse(depth_);
  for (size_t d = 0; d < depth_; ++d) {
    Block squares{};
    for (size_t block = 0; block < blocks_; ++block) {
      const float* weights = &floats_[(block * depth_ + d) * kBlock];
      for (size_t o = 0; o < kBlock; ++o) squares[o] += weights[o] * weights[o];
    }
    for (const float square : squares) balance_[d] += square;
    balance_[d] = balance_[d] < 1e-24F ? 0 : std::sqrt(balance_[d]);
    inverse[d] = balance_[d] == 0 ? 0 : 1 / balance_[d];
  }

  scales_.resize(blocks_ * kBlock);
  pairs_.resize(floats_.size() / 2);
  for (size_t block = 0; block < blocks_; ++block) {
    float* weights = &floats_[block * depth_ * kBlock];
    Block squares{};
    Block factors{};
    Block largest{};
    for (size_t d = 0; d < depth_; ++d) {
      for (size_t o = 0; o < kBlock; ++o) {
        const float weight = weights[d * kBlock + o] *= inverse[d];
        squares[o] += weight * weight;
        largest[o] = std::max(largest[o], std::abs(weight));
      }
    }
    for (size_t o = 0; o < kBlock; ++o) {
      const float scale =
          std::max(std::sqrt(squares[o]) / kWeightsLength, largest[o] / kLargestWeight);
      scales_[block * kBlock + o] = scale;
      factors[o] = scale > 1e-24F ? 1 / scale : 0;
    }
    for (size_t d = 0; d < depth_; ++d) {
      for (size_t o = 0; o < kBlock; ++o) weights[d * kBlock + o] *= factors[o];
    }
    if (taps > 1) carry_errors(weights, taps);
    int32_t* pairs = &pairs_[block * depth_ * kPairs];
    for (size_t pair = 0; pair < depth_ / 2; ++pair, pairs += kBlock) {
      const float* first = weights + (pair / kPairs * kBlock + pair % kPairs) * kBlock;
      const float* second = first + kPairs * kBlock;
      for (size_t o = 0; o < kBlock; ++o) {
        pairs[o] = int16_pair(first[o], second[o]);
      }
    }
  }
  floats_ = AlignedVector<float>();
}

// A channel's taps see nearly the same value, so their rounding errors would add up alike in every
// pixel. Each tap therefore takes on the error of the one before it.
void Matrix::carry_errors(float* steps, size_t taps) const {
  for (size_t d = kBlock; d < depth_; ++d) {
    if (d / kBlock % taps == 0 || balance_[d] == 0) continue;
    const float ratio = balance_[d - kBlock] / balance_[d];
    for (size_t o = 0; o < kBlock; ++o) {
      const float earlier = steps[(d - kBlock) * kBlock + o];
      const float error = earlier - ((earlier + 0x1.8p23F) - 0x1.8p23F);
      steps[d * kBlock + o] += std::clamp(error * ratio, -0.5F, 0.5F);
    }
  }
}

void Matrix::multiply(const ConvLoops& loops, const Patches& patches, Target target) const {
  if (!pairs_.empty()) return multiply_int16(loops, patches, target);
  loops.multiply({patches, floats_.data(), target});
}

void Matrix::multiply_int16(const ConvLoops& loops, Patches patches, Target target) const {
  const size_t chunks = depth_ / kBlock;
  alignas(64) std::array<float, kMostInt16Pixels> scales;
  // An odd number of cache lines, so that a pixel's chunks fall in different sets.
  const size_t chunk_step = (blocks_for(patches.pixels * kPairs) | 1) * kBlock;
  const Int16Patches quantised{scratch<int32_t, Scratch::kPatches>(chunks * chunk_step), chunk_step,
                               scales.data()};
  loops.quantise(patches, balance_.data(), quantised);
  loops.int16.multiply({quantised, chunks, patches.pixels, pairs_.data(), scales_.data(), target});
}

}  // namespace halfbox
