// Letterbox with the settings that its released version lacks, and would ignore in silence.
#include "ort/ops/public/letterbox_op.h"

namespace halfbox::ort {
namespace {

OpenCvMode parse_mode(const std::string& name) {
  if (name == "cubic") return OpenCvMode::kCubic;
  if (name == "nearest") return OpenCvMode::kNearest;
  if (name == "area") return OpenCvMode::kArea;
  if (name == "area-or-linear") return OpenCvMode::kAreaOrLinear;
  require(name == "linear", "interpolation must be linear, cubic, nearest, area or area-or-linear");
  return OpenCvMode::kLinear;
}

Colours parse_colours(const std::string& order) {
  if (order.empty()) return Colours::kThree;
  require(order == "rgb" || order == "bgr", "grey_of must be rgb or bgr");
  return order == "rgb" ? Colours::kGreyOfRgb : Colours::kGreyOfBgr;
}

Kernel create_kernel(const Attributes& attributes) {
  LetterboxSettings settings = read_letterbox_settings(attributes);
  settings.normalisation.zero_padding = attributes.flag("zero_padding");
  settings.mode = parse_mode(attributes.text("interpolation", "linear"));
  require(settings.mode == OpenCvMode::kLinear || settings.filter == PixelFilter::kOpenCv,
          "only OpenCV's resizing has a choice of interpolation");
  settings.colours = parse_colours(attributes.text("grey_of", ""));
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
