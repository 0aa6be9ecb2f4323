// How large a tensor may be whose shape follows from a model's attributes or values.
#pragma once

#include "base/tensor.h"

namespace halfbox {

// A few bytes of a model can ask for any shape, and the system grants far more memory than it has.
// `input_count` gives the number of values that the tensor is made from, which are in memory
// already. It is called only for a huge tensor.
template <class Count>
void require_bounded_growth(const Shape& made, const Count& input_count) {
  constexpr size_t kAlwaysAllowed = size_t{1} << 31;
  // Padding one channel to a block takes this much.
  constexpr size_t kMaxGrowth = 16;
  const size_t count = element_count(made);
  require(count <= kAlwaysAllowed || count / kMaxGrowth <= input_count(), "the shape ", made,
          " is too large: it has more than 2^31 values, and over ", kMaxGrowth,
          " times those of the input");
}

}  // namespace halfbox
