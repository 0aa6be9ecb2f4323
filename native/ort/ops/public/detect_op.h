// What Detect shares with the private DetectLevels, DetectExtras and BlockedDetect, which have the
// same inputs.
#pragma once

#include "ort/ops/domain.h"

namespace halfbox::ort {

std::vector<float> finite_numbers(const Attributes& attributes, const char* name);

HeadFormat read_head_format(const Attributes& attributes);

constexpr size_t kFirstHeadInput = 9;
// Gives a request its heads, and returns any memory that it has put them in.
using ReadHeads = std::function<std::vector<std::vector<float>>(const Call&, DetectRequest&)>;

// Reads the attributes that all have.
Kernel detect_kernel(const Attributes& attributes, const HeadFormat& format, Blend blend,
                     const ReadHeads& read_heads = {});

}  // namespace halfbox::ort
