// Max pooling and upsampling that stay in NCHWc.
#include "ort/ops/private/features.h"

namespace halfbox::ort {
namespace {

Kernel create_max_pool(const Attributes& attributes) {
  const Window window = read_window(attributes);
  require(window.stride == 1, "the stride must be 1");
  return [window, features = required_features(attributes)](const Call& call) {
    const std::vector<NchwcView> images = features.read(call);
    const NchwcOutput output(call, images.size(), images[0].blocks.size(),
                             window.output(images[0].extent));
    for (size_t i = 0; i < images.size(); ++i)
      max_pool(call.kernel_context(), images[i], window, output.of(i));
  };
}

Kernel create_double(const Attributes& attributes) {
  return [features = required_features(attributes)](const Call& call) {
    const std::vector<NchwcView> images = features.read(call);
    const Extent from = images[0].extent;
    const NchwcOutput output(call, images.size(), images[0].blocks.size(),
                             {2 * from.height, 2 * from.width});
    for (size_t i = 0; i < images.size(); ++i)
      double_size(call.kernel_context(), images[i], output.of(i));
  };
}

}  // namespace

Signature nchwc_max_pool_signature() {
  return {"BlockedMaxPool", {kFeatureInputs}, {{kFloat32}}, create_max_pool};
}

Signature nchwc_double_signature() {
  return {"BlockedDouble", {kFeatureInputs}, {{kFloat32}}, create_double};
}

}  // namespace halfbox::ort
