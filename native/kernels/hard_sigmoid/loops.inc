template <bool kTimesInput>
struct HardSigmoidOf {
  Vec alpha, beta;

  Vec operator()(Vec x) const {
    const Vec gate = max(splat(0.0F), min(splat(1.0F), alpha * x + beta));
    return kTimesInput ? x * gate : gate;
  }
};

void hard_sigmoid(Floats input, size_t count, const HardSigmoidOptions& options,
                  MutableFloats output) {
  const Vec alpha = splat(options.alpha);
  const Vec beta = splat(options.beta);
  if (options.times_input) {
    transform(HardSigmoidOf<true>{alpha, beta}, count, output, input);
  } else {
    transform(HardSigmoidOf<false>{alpha, beta}, count, output, input);
  }
}
