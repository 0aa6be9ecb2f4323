// Convolution into NCHWc, with its bias, its activation and a residual in one pass.
// Unlike the other kernels it uses fused multiply-adds, so instruction sets agree only closely.
#pragma once

#include "kernels/conv/algorithms/table.h"
#include "kernels/conv/spec.h"

namespace halfbox {

// The first row of the table that supports the layer.
const ConvAlgorithm& choose_algorithm(const ConvSpec& spec);

// The fastest in which a quantised layer's sums are exact. Its weights are from `lowest` to
// `highest`.
ConvArithmetic choose_int8_arithmetic(const VectorLoops* loops, const Window& window,
                                      bool reads_nchw, float lowest, float highest);

// A layer, with its weights packed for one algorithm.
class Conv {
 public:
  // The algorithm must support the layer.
  Conv(const ConvSpec& spec, const PlainWeights& plain, const ConvAlgorithm& algorithm);

  const ConvSpec& spec() const { return spec_; }

  // `plain` is what was packed. The scalar reference reads it, and the caller has it anyway, so
  // this class keeps no copy.
  void run(const Context& context, const PlainWeights& plain, const ConvInput& input,
           const ConvOutput& output) const;

 private:
  ConvSpec spec_;
  const ConvAlgorithm& algorithm_;
  PackedWeights packed_;
};

void convolve_reference(const ConvSpec& spec, const PlainWeights& plain, const ConvInput& input,
                        const ConvOutput& output);

}  // namespace halfbox
