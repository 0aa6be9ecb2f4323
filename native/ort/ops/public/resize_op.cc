#include "kernels/resize/resize.h"
#include "ort/ops/domain.h"

namespace halfbox::ort {
namespace {

enum Input : size_t { kData, kScales, kSizes };

Kernel create_kernel(const Attributes& attributes) {
  const auto options =
      ResizeOptions::parse(attributes.text("mode", "nearest"),
                           attributes.text("coordinate_transformation_mode", "half_pixel"),
                           attributes.text("nearest_mode", "round_prefer_floor"),
                           attributes.text("arithmetic", "onnxruntime"));
  return [options, axes = attributes.integers("axes")](const Call& call) {
    const TensorView input = call.input(kData);
    const ResizeTarget target{call.values<float>(kScales).value_or(std::vector<float>{}),
                              call.values<int64_t>(kSizes).value_or(std::vector<int64_t>{}), axes};
    const ResizePlan plan(input.shape, target, options);
    call.kernels()->resize(input.floats(), plan, call.output(0, plan.output).floats());
  };
}

}  // namespace

Signature resize_signature(ElementType type) {
  return {"Resize", {{type}, setting(kFloat32), setting(kInt64)}, {{type}}, create_kernel};
}

}  // namespace halfbox::ort
