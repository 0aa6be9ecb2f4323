#include "kernels/conv/conv.h"

#include "kernels/conv/range.h"
#include "kernels/vector_loops.h"

namespace halfbox {

const ConvAlgorithm& choose_algorithm(const ConvSpec& spec) {
  for (const ConvAlgorithm* algorithm : kConvAlgorithms) {
    if (algorithm->supports(spec)) return *algorithm;
  }
  throw Error("INVALID_ARGUMENT", join("no algorithm supports the weights ", spec.weight_shape));
}

ConvArithmetic choose_int8_arithmetic(const VectorLoops* loops, const Window& window,
                                      bool reads_nchw, float lowest, float highest) {
  if (!loops || !loops->conv.int8.multiply_quads || lowest < -128 || highest > 127)
    return ConvArithmetic::kWidenedInt8;
  if (!loops->conv.int8.quads_saturate) return ConvArithmetic::kInt8;
  // Winograd's method, which needs 16 bits, gains more than those quads.
  const bool suits_winograd =
      window.kernel_size == 3 && window.stride == 1 && window.dilation == 1 && !reads_nchw;
  return std::max(-lowest, highest) <= kLargestSmallWeight && !suits_winograd
             ? ConvArithmetic::kInt8
             : ConvArithmetic::kWidenedInt8;
}

Conv::Conv(const ConvSpec& spec, const PlainWeights& plain, const ConvAlgorithm& algorithm)
    : spec_(spec), algorithm_(algorithm) {
  spec.check(plain);
  packed_ = algorithm.pack(spec, plain);
}

void Conv::run(const Context& context, const PlainWeights& plain, const ConvInput& input,
               const ConvOutput& output) const {
  if (!context.loops) return convolve_reference(spec_, plain, input, output);
  within_range(context, output.values.type, [&](const Context& watched) {
    algorithm_.run(watched, {spec_, packed_, input, output, spec_.window.output(input.extent)});
  });
}

}  // namespace halfbox
