// Letterbox with the settings that its released version lacks, and would ignore in silence.
#include "ort/ops/public/letterbox_op.h"

namespace halfbox::ort {
namespace {

Kernel create_kernel(const Attributes& attributes) {
  LetterboxSettings settings = read_letterbox_settings(attributes);
  settings.normalisation.zero_padding = attributes.flag("zero_padding");
  const std::string interpolation = attributes.text("interpolation", "linear");
  if (interpolation != "linear") {
    require(interpolation == "cubic", "interpolation must be linear or cubic");
    require(settings.filter == PixelFilter::kOpenCv, "only OpenCV's resizing can be cubic");
    settings.mode = OpenCvMode::kCubic;
  }
  return letterbox_kernel(settings);
}

}  // namespace

Signature preprocess_signature() {
  Signature signature = letterbox_signature();
  signature.name = "Preprocess";
  signature.create_kernel = create_kernel;
  return signature;
}

}  // namespace halfbox::ort
