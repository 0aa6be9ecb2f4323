#include "kernels/hard_sigmoid/hard_sigmoid.h"
#include "ort/ops/domain.h"

namespace halfbox::ort {
namespace {

Kernel kernel_for(const HardSigmoidOptions& options) {
  return [options](const Call& call) {
    const TensorView input = call.input(0);
    call.kernels()->hard_sigmoid(input.floats(), input.count(), options,
                                 call.output(0, input.shape).floats());
  };
}

Kernel create_hard_sigmoid(const Attributes& attributes) {
  const HardSigmoidOptions defaults;
  return kernel_for(
      {attributes.number("alpha", defaults.alpha), attributes.number("beta", defaults.beta)});
}

Kernel create_hard_swish(const Attributes&) { return kernel_for(kHardSwish); }

}  // namespace

Signature hard_sigmoid_signature(ElementType type) {
  return {"HardSigmoid", {{type}}, {{type}}, create_hard_sigmoid};
}

Signature hard_swish_signature(ElementType type) {
  return {"HardSwish", {{type}}, {{type}}, create_hard_swish};
}

}  // namespace halfbox::ort
