// ToBlocks converts NCHW to NCHWc, and ToPlanes converts back.
#include "ort/ops/private/features.h"

namespace halfbox::ort {
namespace {

Kernel create_to_nchwc(const Attributes& attributes) {
  return [channels = attributes.integer("channels", 0)](const Call& call) {
    const NchwInput input(call.input(0));
    require(static_cast<int64_t>(input.channels) == channels, "expected ", channels,
            " channels; received ", input.channels);
    const NchwcOutput output(call, input.batch, blocks_for(input.channels), input.extent);
    for (size_t i = 0; i < input.batch; ++i) {
      to_nchwc(call.kernel_context(), input.of(i), input.channels, input.extent.pixels(),
               output.of(i));
    }
  };
}

Kernel create_to_nchw(const Attributes& attributes) {
  return [features = required_features(attributes)](const Call& call) {
    const std::vector<NchwcView> images = features.read(call);
    Shape shape = call.input(0).shape;
    shape.pop_back();
    shape[1] = 0;
    for (const size_t channels : features.block_channels())
      shape[1] += static_cast<int64_t>(channels);
    const TensorView output = call.output(0, shape);
    for (size_t i = 0; i < images.size(); ++i) {
      to_nchw(call.kernel_context(), images[i], features.block_channels(),
              output.floats() + i * (output.count() / images.size()));
    }
  };
}

}  // namespace

Signature to_nchwc_signature(ElementType type) {
  return {"ToBlocks", {{type}}, {{type}}, create_to_nchwc};
}

Signature to_nchw_signature(ElementType type) {
  return {"ToPlanes", {{type, kVariadic}}, {{type}}, create_to_nchw};
}

}  // namespace halfbox::ort
