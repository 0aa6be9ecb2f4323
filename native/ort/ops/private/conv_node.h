// What the convolutions' operators share, whatever their weights are in.
#pragma once

#include "kernels/conv/conv.h"
#include "ort/ops/private/features.h"
#include "ort/ops/private/packed_once.h"

namespace halfbox::ort {

class ConvNode {
 public:
  // The inputs ahead of `first_features` are the layer's own, and the last of them, its bias, is
  // optional.
  ConvNode(const Attributes& attributes, bool reads_nchw, size_t first_features);

  const Window& window() const { return window_; }
  ConvSpec spec(const Shape& weights, ConvArithmetic arithmetic,
                const std::optional<QuantisedLayer>& quantised = {}) const;
  std::optional<FloatTensor> bias(const Call& call) const;

  // Weights that are not constant are packed anew in each run.
  std::shared_ptr<const Conv> packed(const Call& call, const Context& context,
                                     const std::function<Conv()>& pack);
  void run(const Call& call, const Context& context, const Conv& conv,
           const PlainWeights& plain) const;

 private:
  std::vector<ConvInput> read_inputs(const Call& call, const ConvSpec& spec) const;

  size_t first_features_;
  Features features_, residual_;
  Window window_;
  Activation activation_;
  bool residual_first_, depthwise_, constant_weights_ = true, constant_bias_;
  PackedOnce<Conv> conv_;
};

}  // namespace halfbox::ort
