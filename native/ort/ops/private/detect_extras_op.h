#pragma once

#include "ort/ops/public/detect_op.h"

namespace halfbox::ort {

// Detect's format, and the extras if the node has any.
HeadFormat read_format_with_extras(const Attributes& attributes);

}  // namespace halfbox::ort
