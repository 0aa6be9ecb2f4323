#include "ort/ops/public/letterbox_op.h"

#include <cmath>

namespace halfbox::ort {
namespace {

enum Input : size_t { kPixels, kFormat, kPlacement };

std::array<float, 3> per_plane(const Attributes& attributes, const char* name) {
  const std::vector<float> values = attributes.numbers(name);
  require(values.size() == 3, "the attribute ", name, " must have 3 values");
  for (const float value : values) require(std::isfinite(value), name, " must be finite");
  return {values[0], values[1], values[2]};
}

const int64_t* integers(const Call& call, Input input, size_t count, const char* name) {
  const TensorView tensor = call.input(input);
  require(tensor.count() == count, name, " must have ", count, " values; received ", tensor.shape);
  return static_cast<const int64_t*>(tensor.data);
}

Kernel create_kernel(const Attributes& attributes) {
  return letterbox_kernel(read_letterbox_settings(attributes));
}

}  // namespace

LetterboxSettings read_letterbox_settings(const Attributes& attributes) {
  const std::array<float, 3> deviations = per_plane(attributes, "std");
  const float padding = attributes.number("padding", 0);
  for (const float deviation : deviations) require(deviation != 0, "std must not be 0");
  require(std::isfinite(padding), "padding must be finite");
  const Normalisation normalisation{per_plane(attributes, "mean"), deviations, padding};
  const auto filter = attributes.flag("antialias")   ? PixelFilter::kPillow
                      : attributes.flag("unrounded") ? PixelFilter::kUnrounded
                                                     : PixelFilter::kOpenCv;
  return {normalisation, filter, attributes.flag("batch_axis")};
}

LetterboxPlan read_letterbox_plan(const Call& call, const LetterboxSettings& settings) {
  const TensorView pixels = call.input(kPixels);
  const int64_t* format = integers(call, kFormat, 5, "format");
  const int64_t* place = integers(call, kPlacement, 6, "placement");
  return {{static_cast<const uint8_t*>(pixels.data), pixels.count(), format[0], format[1],
           format[2], format[3], format[4] != 0},
          {place[0], place[1], place[2], place[3], place[4], place[5]},
          settings.normalisation,
          settings.mode,
          settings.colours};
}

Kernel letterbox_kernel(const LetterboxSettings& settings) {
  return [settings](const Call& call) {
    const LetterboxPlan plan = read_letterbox_plan(call, settings);
    const Shape shape = settings.output_shape(plan);
    for (const size_t index : {0, 1}) {
      if (const auto output = call.optional_output(index, shape)) {
        call.kernels()->letterbox(plan, settings.filter, output->floats());
      }
    }
  };
}

// The runtime picks a kernel by input types alone, so each type has an output of its own.
Signature letterbox_signature() {
  return {"Letterbox",
          {{kUint8}, setting(kInt64, kRequired), setting(kInt64, kRequired)},
          {{kFloat32, kOptional}, {kFloat16, kOptional}},
          create_kernel};
}

}  // namespace halfbox::ort
