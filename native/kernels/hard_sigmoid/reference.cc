#include "kernels/hard_sigmoid/hard_sigmoid.h"

namespace halfbox {

void hard_sigmoid_reference(Floats input, size_t count, const HardSigmoidOptions& options,
                            MutableFloats output) {
  for (size_t i = 0; i < count; ++i) output.set(i, options.apply(input[i]));
}

}  // namespace halfbox
