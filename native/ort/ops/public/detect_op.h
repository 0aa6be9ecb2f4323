// What Detect shares with the private DetectLevels, which has the same inputs.
#pragma once

#include "ort/ops/domain.h"

namespace halfbox::ort {

std::vector<float> finite_numbers(const Attributes& attributes, const char* name);

// Reads the attributes that both have.
Kernel detect_kernel(const Attributes& attributes, const HeadFormat& format, Blend blend);

}  // namespace halfbox::ort
