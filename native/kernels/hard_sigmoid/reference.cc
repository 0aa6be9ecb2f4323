#include <algorithm>

#include "kernels/hard_sigmoid/hard_sigmoid.h"

namespace halfbox {

void hard_sigmoid_reference(Floats input, size_t count, const HardSigmoidOptions& options,
                            MutableFloats output) {
  for (size_t i = 0; i < count; ++i) {
    const float x = input[i];
    const float gate = std::clamp(options.alpha * x + options.beta, 0.0F, 1.0F);
    output.set(i, options.times_input ? x * gate : gate);
  }
}

}  // namespace halfbox
