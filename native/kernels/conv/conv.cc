#include "kernels/conv/conv.h"

#include "kernels/conv/range.h"

namespace halfbox {

const ConvAlgorithm& choose_algorithm(const ConvSpec& spec) {
  for (const ConvAlgorithm* algorithm : kConvAlgorithms) {
    if (algorithm->supports(spec)) return *algorithm;
  }
  throw Error("INVALID_ARGUMENT", join("no algorithm supports the weights ", spec.weight_shape));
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
