// The weights of one product, in fp32 or in 16-bit integers.
#pragma once

#include "base/aligned.h"
#include "kernels/conv/conv_loops.h"

namespace halfbox {

// Both are rounded, and must fit.
inline int32_t int16_pair(float first, float second) {
  // Adding 1.5 * 2^23 leaves the nearest whole number in the lowest bits.
  const auto rounded = [](float value) { return bit_cast<uint32_t>(value + 0x1.8p23F) & 0xffff; };
  return static_cast<int32_t>(rounded(first) | rounded(second) << 16);
}

class Matrix {
 public:
  // `weights` is [block][value of a patch][16]. For integers, a patch is of whole blocks,
  // of which `taps` in a row hold the same channels.
  Matrix(AlignedVector<float> weights, size_t blocks, ConvArithmetic arithmetic, size_t taps = 1);

  // The multiplications for each pixel.
  size_t size() const { return blocks_ * depth_ * kBlock; }
  const float* floats() const { return floats_.data(); }

  // Multiplies the patches of a run of pixels.
  void multiply(const ConvLoops& loops, const Patches& patches, Target target) const;

 private:
  void round_to_int16(size_t taps);
  void carry_errors(float* steps, size_t taps) const;
  void multiply_int16(const ConvLoops& loops, Patches patches, Target target) const;

  size_t blocks_, depth_;
  // One of these two is empty.
  AlignedVector<float> floats_;
  AlignedVector<int32_t> pairs_;
  // What each value of a patch is multiplied by, and each output channel's sum.
  AlignedVector<float> balance_, scales_;
};

}  // namespace halfbox
