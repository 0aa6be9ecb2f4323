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

  explicit ConvKernel(const Attributes& attributes)
      : features_(attributes, "segments", kFirstFeatures),
        residual_(attributes, "residual_segments", features_.end_input()),
        window_(read_window(attributes)),
        activation_(Activation::parse(attributes.text("activation", "none"),
                                      attributes.number("slope", 0))),
        depthwise_(attributes.flag("depthwise")) {}

  void operator()(const Call& call) {
    const auto bias = call.optional_input(kBias);
    const PlainWeights plain{call.input(kWeights).float_tensor(),
                             bias ? std::optional(bias->float_tensor()) : std::nullopt};
    // The weights are constants, so the first run packs them for all.
    std::call_once(packed_, [&] {
      const ConvSpec spec(plain.weights.shape, features_.block_channels(), depthwise_, window_,
                          activation_);
      conv_.emplace(spec, plain, choose_algorithm(spec));
    });
    const Conv& conv = conv_.value();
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
  std::vector<ConvInput> read_inputs(const Call& call, const ConvSpec& spec) const {
    std::vector<ConvInput> images;
    if (spec.reads_nchw()) {
      const TensorView tensor = call.input(kFirstFeatures);
      const NchwInput input(tensor);
      require(input.channels == spec.channels_per_output(), "the weights do not fit ",
              tensor.shape);
      for (size_t i = 0; i < input.batch; ++i) images.push_back({{{}, input.extent}, input.of(i)});
      return images;
    }
    for (NchwcView& image : features_.read(call)) images.push_back({std::move(image), {}});
    return images;
  }

  Features features_, residual_;
  Window window_;
  Activation activation_;
  bool depthwise_;
  std::once_flag packed_;
  std::optional<Conv> conv_;
};

Kernel create_conv(const Attributes& attributes) {
  return [kernel = std::make_shared<ConvKernel>(attributes)](const Call& call) { (*kernel)(call); };
}

}  // namespace

Signature first_conv_signature(ElementType type) {
  return {"FirstConv", {{type}, {type, kOptional}, {type}}, {{kFloat32}}, create_conv};
}

Signature nchwc_conv_signature(ElementType weights) {
  return {
      "BlockedConv", {{weights}, {weights, kOptional}, kFeatureInputs}, {{kFloat32}}, create_conv};
}

}  // namespace halfbox::ort
