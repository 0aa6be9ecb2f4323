#pragma once

#include "base/tensor.h"

namespace halfbox {

// Each takes planes that lie `step` apart, and `count` positions of them. The output has their
// type.
struct TailLoops {
  void (*softmax_mean)(Floats logits, size_t step, size_t count, const float* values, size_t bins,
                       MutableFloats output);
  // Writes `channels` values to each of `count` rows, which lie `row_step` apart.
  void (*sigmoid_rows)(Floats logits, size_t step, size_t count, size_t channels,
                       MutableFloats output, size_t row_step);
};

}  // namespace halfbox
