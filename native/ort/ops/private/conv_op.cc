// FirstConv reads NCHW and BlockedConv reads NCHWc. Both write NCHWc.
#include <memory>
#include <mutex>

#include "kernels/conv/conv.h"
#include "ort/ops/private/features.h"

namespace halfbox::ort {
namespace {

class ConvKernel {
 public:
  enum Input : size_t { kWeights, kBias, kFirstFeatures };

  ConvKernel(const Attributes& attributes, bool reads_nchw)
      : features_(attributes, "segments", kFirstFeatures),
        residual_(attributes, "residual_segments", features_.end_input()),
        window_(read_window(attributes)),
        activation_(Activation::parse(attributes.text("activation", "none"),
                                      attributes.number("alpha", 0), attributes.number("beta", 0))),
        arithmetic_(attributes.flag("int16") ? ConvArithmetic::kInt16 : ConvArithmetic::kFloat32),
        residual_first_(attributes.flag("residual_first")),
        depthwise_(attributes.flag("depthwise")),
        constant_weights_(attributes.is_constant(kWeights)),
        constant_bias_(attributes.is_constant(kBias)) {
    if (reads_nchw) {
      require(features_.empty() && residual_.empty() && !depthwise_,
              "a first layer has no segments, no residual and no depthwise form");
    } else {
      require(!features_.empty(), "segments must not be empty");
      require_input_count(attributes, residual_.end_input());
    }
  }

  void operator()(const Call& call) {
    const auto bias = call.optional_input(kBias);
    const PlainWeights plain{call.input(kWeights).float_tensor(),
                             bias ? std::optional(bias->float_tensor()) : std::nullopt};
    const std::shared_ptr<const Conv> packed = pack(plain);
    const Conv& conv = *packed;
    const size_t output_blocks = conv.spec().output_blocks();
    const std::vector<ConvInput> images = read_inputs(call, conv.spec());
    const Extent extent = window_.output(images[0].extent);
    std::vector<NchwcView> residual = residual_.read(call);
    if (!residual.empty()) {
      require_alike(residual, images.size(), extent);
      require(residual[0].blocks.size() == output_blocks, "the residual has other channels");
    }
    residual.resize(images.size());
    const NchwcOutput output(call, images.size(), output_blocks, extent);
    for (size_t i = 0; i < images.size(); ++i)
      conv.run(call.kernel_context(), plain, images[i], {output.of(i), residual[i].blocks});
  }

 private:
  // The first run packs constant weights for all. Any others are packed anew in each run.
  std::shared_ptr<const Conv> pack(const PlainWeights& plain) {
    const auto make = [&] {
      const ConvSpec spec(plain.weights.shape, features_.block_channels(), depthwise_, window_, activation_, arithmetic_, residual_first_);
      return std::make_shared<const Conv>(spec, plain, choose_algorithm(spec));
    };
    if (!constant_weights_ || (plain.bias && !constant_bias_)) return make();
    // Not call_once, which on some systems hangs after an exception.
    const std::lock_guard<std::mutex> lock(packing_);
    if (!conv_) conv_ = make();
    return conv_;
  }

  std::vector<ConvInput> read_inputs(const Call& call, const ConvSpec& spec) const {
    std::vector<ConvInput> images;
    if (spec.reads_nchw()) {
      const TensorView tensor = call.input(kFirstFeatures);
      const NchwInput input(tensor);
      require(input.channels == spec.channels_per_output(), "the weights do not fit ",
              tensor.shape);
      for (size_t i = 0; i < input.batch; ++i) images.push_back({{{}, input.values.type, input.extent}, input.of(i)});
      return images;
    }
    for (NchwcView& image : features_.read(call)) images.push_back({std::move(image), {}});
    return images;
  }

  Features features_, residual_;
  Window window_;
  Activation activation_;
  ConvArithmetic arithmetic_;
  bool residual_first_, depthwise_, constant_weights_, constant_bias_;
  std::mutex packing_;
  std::shared_ptr<const Conv> conv_;
};

template <bool kReadsNchw>
Kernel create_conv(const Attributes& attributes) {
  const auto kernel = std::make_shared<ConvKernel>(attributes, kReadsNchw);
  return [kernel](const Call& call) { (*kernel)(call); };
}

}  // namespace

Signature first_conv_signature(ElementType weights, ElementType features) {
  return {"FirstConv",
          {{weights}, {weights, kOptional}, {features}},
          {{features}},
          create_conv</*kReadsNchw=*/true>};
}

Signature nchwc_conv_signature(ElementType weights, ElementType features) {
  return {"BlockedConv",
          {{weights}, {weights, kOptional}, {features, kVariadic}},
          {{features}},
          create_conv</*kReadsNchw=*/false>};
}

}  // namespace halfbox::ort
