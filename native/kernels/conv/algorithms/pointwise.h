#pragma once

#include "kernels/conv/algorithms/table.h"

namespace halfbox {

// A pointwise layer on the pixels from `begin` to `end`, the first of which goes to the target's.
void multiply_pixels(const ConvLoops& loops, const ConvJob& job, size_t begin, size_t end,
                     Target target);

}  // namespace halfbox
