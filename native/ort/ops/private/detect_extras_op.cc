// Detect for a head whose proposals end in mask coefficients, keypoints or an angle.
#include "ort/ops/private/detect_extras_op.h"

#include <cmath>

#include "base/names.h"

namespace halfbox::ort {
namespace {

Kernel create_kernel(const Attributes& attributes) {
  return detect_kernel(attributes, read_format_with_extras(attributes), Blend::kNone);
}

}  // namespace

HeadFormat read_format_with_extras(const Attributes& attributes) {
  using Kind = ExtrasFormat::Kind;
  HeadFormat format = read_head_format(attributes);
  format.extras = {parse_name<Kind>("the extras", attributes.text("extras", "none"),
                                    {{"none", Kind::kNone},
                                     {"coefficients", Kind::kCoefficients},
                                     {"keypoints", Kind::kKeypoints},
                                     {"angle", Kind::kAngle}}),
                   attributes.integer("extras_count", 0),
                   attributes.flag("extras_have_scores"),
                   attributes.flag("extras_logits"),
                   attributes.number("extras_scale", 1),
                   attributes.number("extras_shift", 0)};
  require(std::isfinite(format.extras.scale) && std::isfinite(format.extras.shift),
          "the scale and the shift of the extras must be finite");
  return format;
}

Signature detect_extras_signature(ElementType heads) {
  Signature signature = detect_signature(heads);
  signature.name = "DetectExtras";
  signature.outputs.push_back({kFloat32, kOptional});
  signature.create_kernel = create_kernel;
  return signature;
}

}  // namespace halfbox::ort
