// From a quantised layer's sums to its output, four vectors at a time, which make one of bytes.

constexpr size_t kGroup = 4 * kLanes;

// The settings are copied, since a store of bytes could otherwise have changed them.
template <Activation::Kind kKind, bool kIsRough, class Sum>
struct Finisher {
  explicit Finisher(const Finishing& job)
      : activation(job.activation),
        residual_first(job.residual_first),
        residual_is_bytes(job.requantisation.residual.has_value()),
        output_is_bytes(job.requantisation.output.has_value()) {
    for (size_t v = 0; v < kParts; ++v) {
      scales[v] = load(job.scales + v * kLanes);
      bias[v] = load(job.bias + v * kLanes);
    }
    const Quantisation same(1, 0);
    const Quantisation from = job.requantisation.residual.value_or(same);
    const Quantisation to = job.requantisation.output.value_or(same);
    residual_scale = from.scale;
    residual_zero = static_cast<float>(from.zero);
    to_steps = 1 / to.scale;
    zero = to.zero;
  }

  HALFBOX_INLINE void add_residual(Vec (&values)[4], const void* residual, size_t at) const {
    HALFBOX_UNROLLED
    for (size_t i = 0; i < 4; ++i, at += kLanes) {
      values[i] =
          values[i] + (residual_is_bytes ? (load_bytes(static_cast<const uint8_t*>(residual) + at) -
                                            splat(residual_zero)) *
                                               splat(residual_scale)
                                         : load(static_cast<const float*>(residual) + at));
    }
  }

  HALFBOX_APART static void run(const Finishing& job, const Sum* sums, const void* residual,
                                void* output, size_t count) {
    const Finisher self(job);
    for (size_t at = 0; at < count; at += kGroup) self.finish_group(sums, residual, output, at);
  }

  HALFBOX_INLINE void finish_group(const Sum* sums, const void* residual, void* output,
                                   size_t at) const {
    Vec values[4];
    HALFBOX_UNROLLED
    for (size_t i = 0; i < 4; ++i)
      values[i] =
          multiply_add(load_number(sums + at + i * kLanes), scales[i % kParts], bias[i % kParts]);
    if (residual && residual_first) add_residual(values, residual, at);
    activate_as<kKind, kIsRough>(values, activation);
    if (residual && !residual_first) add_residual(values, residual, at);
    if (output_is_bytes) {
      HALFBOX_UNROLLED
      for (Vec& value : values) value = min(splat(256.0F), value * splat(to_steps));
      return store_rounded_bytes(static_cast<uint8_t*>(output) + at, values, zero);
    }
    HALFBOX_UNROLLED
    for (size_t i = 0; i < 4; ++i) store(static_cast<float*>(output) + at + i * kLanes, values[i]);
  }

  Vec scales[kParts], bias[kParts];
  Activation activation;
  bool residual_first, residual_is_bytes, output_is_bytes;
  float residual_scale, residual_zero, to_steps;
  int32_t zero;
};

template <class Sum>
auto finisher_for(const Finishing& job) {
  switch (job.activation.kind) {
    case Activation::kRelu:
      return Finisher<Activation::kRelu, false, Sum>::run;
    case Activation::kLeaky:
      return Finisher<Activation::kLeaky, false, Sum>::run;
    case Activation::kClip:
      return Finisher<Activation::kClip, false, Sum>::run;
    case Activation::kSigmoid:
      return Finisher<Activation::kSigmoid, false, Sum>::run;
    case Activation::kSilu:
      if (job.requantisation.output) return Finisher<Activation::kSilu, true, Sum>::run;
      return Finisher<Activation::kSilu, false, Sum>::run;
    case Activation::kHardSigmoid:
      return Finisher<Activation::kHardSigmoid, false, Sum>::run;
    case Activation::kHardSwish:
      return Finisher<Activation::kHardSwish, false, Sum>::run;
    default:
      return Finisher<Activation::kNone, false, Sum>::run;
  }
}

template <class Sum>
void finish_typed(const Finishing& job) {
  const auto run = finisher_for<Sum>(job);
  const auto* sums = static_cast<const Sum*>(job.sums);
  const size_t count = job.pixels * kBlock;
  const size_t whole = count / kGroup * kGroup;
  run(job, sums, job.residual, job.output, whole);
  if (whole == count) return;
  // The last pixels go through copies that are long enough.
  const size_t residual_size = job.requantisation.residual ? 1 : sizeof(float);
  const size_t output_size = job.requantisation.output ? 1 : sizeof(float);
  Sum last_sums[kGroup]{};
  float residual[kGroup]{};
  float output[kGroup];
  std::memcpy(last_sums, sums + whole, (count - whole) * sizeof(Sum));
  if (job.residual)
    std::memcpy(residual, static_cast<const char*>(job.residual) + whole * residual_size,
                (count - whole) * residual_size);
  run(job, last_sums, job.residual ? residual : nullptr, output, kGroup);
  std::memcpy(static_cast<char*>(job.output) + whole * output_size, output,
              (count - whole) * output_size);
}

void finish_sums(const Finishing& job) {
  if (job.type == SumType::kInt32) finish_typed<int32_t>(job);
  if (job.type == SumType::kFloat32) finish_typed<float>(job);
  if (job.type == SumType::kByte) finish_typed<uint8_t>(job);
  if (!job.requantisation.table || !job.requantisation.output) return;
  auto* bytes = static_cast<uint8_t*>(job.output);
  look_up(bytes, job.pixels * kBlock, *job.requantisation.table, bytes);
}
