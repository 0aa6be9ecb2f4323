// What Letterbox shares with the private Preprocess, which has the same inputs and outputs.
#pragma once

#include "kernels/letterbox/letterbox.h"
#include "ort/ops/domain.h"

namespace halfbox::ort {

struct LetterboxSettings {
  Normalisation normalisation;
  PixelFilter filter;
  bool batch_axis;
  OpenCvMode mode = OpenCvMode::kLinear;
  Colours colours = Colours::kThree;

  Shape output_shape(const LetterboxPlan& plan) const {
    Shape shape = plan.output_shape();
    if (batch_axis) shape.insert(shape.begin(), 1);
    return shape;
  }
};

// Reads the released attributes alone.
LetterboxSettings read_letterbox_settings(const Attributes& attributes);
LetterboxPlan read_letterbox_plan(const Call& call, const LetterboxSettings& settings);
Kernel letterbox_kernel(const LetterboxSettings& settings);

}  // namespace halfbox::ort
