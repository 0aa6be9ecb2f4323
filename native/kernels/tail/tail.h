// The steps after a detector's last convolutions that are slow as separate nodes.
#pragma once

#include <vector>

#include "base/context.h"
#include "base/tensor.h"

namespace halfbox {

// From logits of [groups, bins, length] to [groups, length]: the mean of `values`, one for each
// bin, under the softmax of the bins' logits. The output has the logits' type.
void softmax_mean(const Context& context, Floats logits, size_t groups, size_t length,
                  const std::vector<float>& values, MutableFloats output);

// Some channels of planes of [groups, channels, pixels].
struct Planes {
  Floats values;
  size_t groups, channels, pixels;
  size_t first, count;
};

// Values of [groups × pixels, width].
struct Rows {
  Floats values;
  size_t width;
};

// Writes a row for each pixel of each group: its values from `ahead`, and then the sigmoid of its
// channels. All the tensors have one type.
void sigmoid_rows(const Context& context, const Planes& logits, const std::vector<Rows>& ahead,
                  MutableFloats output);

}  // namespace halfbox
