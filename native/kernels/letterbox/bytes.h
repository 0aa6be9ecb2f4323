#pragma once

#include "kernels/conv/quantised.h"
#include "kernels/letterbox/letterbox.h"

namespace halfbox {

// As letterbox() with linear resizing, but each value is quantised while its row is in the cache.
void letterbox_to_bytes(const Context& context, LetterboxPlan plan, Quantisation quantisation,
                        uint8_t* output);

}  // namespace halfbox
