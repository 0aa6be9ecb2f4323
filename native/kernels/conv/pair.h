// A pointwise layer, and the depthwise layer that is all that reads it. The rows between them are
// made as the window reaches them, so they never leave the cache. The result is exactly that of the
// two layers in turn. It writes fp32, as features in fp16 are small enough to gain nothing.
#pragma once

#include "kernels/conv/conv.h"

namespace halfbox {

struct PairWeights {
  PlainWeights pointwise, depthwise;
};

class ConvPair {
 public:
  ConvPair(const ConvSpec& pointwise, const ConvSpec& depthwise, const PairWeights& plain);

  size_t output_blocks() const { return depthwise_.output_blocks(); }

  // `plain` is what was packed, as for a Conv.
  void run(const Context& context, const PairWeights& plain, const NchwcView& input,
           float* output) const;

 private:
  ConvSpec pointwise_, depthwise_;
  PackedWeights pointwise_weights_, depthwise_weights_;
};

}  // namespace halfbox
