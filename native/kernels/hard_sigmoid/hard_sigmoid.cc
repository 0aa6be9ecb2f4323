#include "kernels/hard_sigmoid/hard_sigmoid.h"

#include "kernels/vector_loops.h"

namespace halfbox {

void hard_sigmoid(const Context& context, Floats input, size_t count,
                  const HardSigmoidOptions& options, MutableFloats output) {
  const auto loop = context.loops ? context.loops->hard_sigmoid : hard_sigmoid_reference;
  context.split(count, 1, [&](size_t begin, size_t end) {
    loop(input + begin, end - begin, options, output + begin);
  });
}

}  // namespace halfbox
