// Letterbox for a quantised network, which takes bytes.
#include "kernels/letterbox/bytes.h"
#include "ort/ops/private/features.h"
#include "ort/ops/public/letterbox_op.h"

namespace halfbox::ort {
namespace {

Kernel create_kernel(const Attributes& attributes) {
  const LetterboxSettings settings = read_letterbox_settings(attributes);
  const std::optional<Quantisation> quantisation = read_quantisation(attributes, "output");
  require(quantisation && settings.filter == PixelFilter::kOpenCv,
          "bytes need a quantisation, and OpenCV's resizing");
  return [settings, to = *quantisation](const Call& call) {
    const LetterboxPlan plan = read_letterbox_plan(call, settings);
    letterbox_to_bytes(call.kernel_context(), plan, to,
                       static_cast<uint8_t*>(call.output(0, settings.output_shape(plan)).data));
  };
}

}  // namespace

Signature byte_letterbox_signature() {
  return {"ByteLetterbox", letterbox_signature().inputs, {{kUint8}}, create_kernel};
}

}  // namespace halfbox::ort
