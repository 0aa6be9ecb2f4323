// Scales each pixel's patch to one length, and rounds it to 16-bit integers.

// A patch's values, 16 at a time.
template <class T, size_t kPixels, class Step>
HALFBOX_INLINE void for_each_chunk(const Patches& patches, const float* balance, size_t pixel,
                                   Step& step) {
  const size_t pixel_step = patches.step;
  for (size_t row = 0; row < patches.row_count; ++row) {
    const T* chunk = static_cast<const T*>(patches.rows[row]) + pixel * pixel_step;
    for (const T* end = chunk + patches.depth; chunk != end; chunk += kBlock, balance += kBlock) {
      Vec factors[kParts];
      for (size_t v = 0; v < kParts; ++v) factors[v] = load(balance + v * kLanes);
      HALFBOX_UNROLLED
      for (size_t p = 0; p < kPixels; ++p) {
        Vec values[kParts];
        for (size_t v = 0; v < kParts; ++v)
          values[v] = load(chunk + p * pixel_step + v * kLanes) * factors[v];
        step.take(p, values);
      }
      step.end_chunk();
    }
  }
}

template <class T>
struct SquareSums {
  template <size_t kPixels>
  struct Step {
    Vec sums[kPixels][kParts];

    HALFBOX_INLINE void take(size_t p, const Vec (&values)[kParts]) {
      for (size_t v = 0; v < kParts; ++v)
        sums[p][v] = multiply_add(values[v], values[v], sums[p][v]);
    }
    HALFBOX_INLINE void end_chunk() {}
  };

  template <size_t kPixels>
  HALFBOX_INLINE static void run(const Patches& patches, const float* balance, float* squares,
                                 size_t pixel) {
    Step<kPixels> step{};
    for_each_chunk<T, kPixels>(patches, balance, pixel, step);
    HALFBOX_UNROLLED
    for (size_t p = 0; p < kPixels; ++p) {
      Vec sum = step.sums[p][0];
      for (size_t v = 1; v < kParts; ++v) sum = sum + step.sums[p][v];
      squares[pixel + p] = total(sum);
    }
  }
};

template <class T>
struct Rounding16 {
  template <size_t kPixels>
  struct Step {
    int32_t* pairs;
    size_t chunk_step;
    Vec factors[kPixels];

    HALFBOX_INLINE void take(size_t p, const Vec (&values)[kParts]) {
      // Adding 1.5 * 2^23 leaves the nearest whole number in the lowest bits.
      Vec rounded[kParts];
      for (size_t v = 0; v < kParts; ++v)
        rounded[v] = multiply_add(values[v], factors[p], splat(0x1.8p23F));
      store_lowest_bits_as_pairs(pairs + p * kPairs, rounded);
    }
    HALFBOX_INLINE void end_chunk() { pairs += chunk_step; }
  };

  template <size_t kPixels>
  HALFBOX_INLINE static void run(const Patches& patches, const float* balance, const float* factors,
                                 const Int16Patches& quantised, size_t pixel) {
    Step<kPixels> step{quantised.pairs + pixel * kPairs, quantised.chunk_step, {}};
    for (size_t p = 0; p < kPixels; ++p) step.factors[p] = splat(factors[pixel + p]);
    for_each_chunk<T, kPixels>(patches, balance, pixel, step);
  }
};

template <class T>
void quantise_typed(const Patches patches, const float* balance, const Int16Patches quantised) {
  alignas(64) float factors[kMostInt16Pixels];
  const size_t pixels = patches.pixels;
  store(factors + (pixels - 1) / kLanes * kLanes, splat(0.0F));
  cover_run<SquareSums<T>, 4, 2>(pixels, patches, balance, &factors[0]);
  for (size_t pixel = 0; pixel < pixels; pixel += kLanes) {
    const Vec scale = root(load(factors + pixel) + splat(1e-30F)) * splat(1 / kPatchLength);
    store(factors + pixel, splat(1.0F) / scale);
    // An infinity becomes NaN here, so that its pixel's meaningless sums cannot pass for numbers.
    store(quantised.scales + pixel, multiply_add(scale, splat(0.0F), scale));
  }
  cover_run<Rounding16<T>, 4, 2>(pixels, patches, balance, &factors[0], quantised);
}

void quantise(const Patches& patches, const float* balance, const Int16Patches& quantised) {
  if (patches.type == FloatType::kFloat16) return quantise_typed<Half>(patches, balance, quantised);
  quantise_typed<float>(patches, balance, quantised);
}

// A whole image has one scale.

struct Measure {
  template <class T>
  static Magnitudes run(const T* values, T* /*unused*/, size_t count) {
    constexpr size_t kChains = 4;
    Vec largests[kChains];
    Vec sums[kChains];
    for (size_t i = 0; i < kChains; ++i) largests[i] = sums[i] = splat(0.0F);
    for (size_t at = 0; at < count; at += kChains * kLanes) {
      HALFBOX_UNROLLED
      for (size_t i = 0; i < kChains; ++i) {
        const size_t start = std::min(at + i * kLanes, count);
        const Vec value = count - start >= kLanes ? load(values + start)
                                                  : load_first(values + start, count - start);
        const Vec magnitude = max(splat(0.0F) - value, value);
        largests[i] = max(largests[i], magnitude);
        sums[i] = sums[i] + magnitude;
      }
    }
    return {largest(max(max(largests[0], largests[1]), max(largests[2], largests[3]))),
            total(sums[0] + sums[1] + sums[2] + sums[3])};
  }
};

Magnitudes measure(Floats values, size_t count) { return in_type_of<Measure>(values, {}, count); }

struct RoundToInt16 {
  template <class T>
  static void run(const T* values, T* /*unused*/, size_t count, float factor, int16_t* output) {
    size_t at = 0;
    for (; at + kLanes <= count; at += kLanes)
      store_lowest_bits(output + at,
                        multiply_add(load(values + at), splat(factor), splat(0x1.8p23F)));
    if (at == count) return;
    int16_t last[kLanes];
    store_lowest_bits(
        last, multiply_add(load_first(values + at, count - at), splat(factor), splat(0x1.8p23F)));
    std::memcpy(output + at, last, (count - at) * sizeof(int16_t));
  }
};

void round_to_int16(Floats values, size_t count, float factor, int16_t* output) {
  in_type_of<RoundToInt16>(values, {}, count, factor, output);
}
