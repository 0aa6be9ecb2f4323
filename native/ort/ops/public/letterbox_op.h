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
};

// Reads the released attributes alone.
LetterboxSettings read_letterbox_settings(const Attributes& attributes);
Kernel letterbox_kernel(const LetterboxSettings& settings);

}  // namespace halfbox::ort
