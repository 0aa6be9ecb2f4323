// What happens to a tile of sums while it is still in registers.

constexpr size_t kParts = kBlock / kLanes;

HALFBOX_INLINE Vec load_number(const int32_t* from) { return signed_to_floats(load(from)); }
HALFBOX_INLINE Vec load_number(const float* from) { return load(from); }
HALFBOX_INLINE Vec load_number(const uint8_t* from) { return load_bytes(from); }
HALFBOX_INLINE Vec load_number(const Half* from) { return load(from); }

// 1 + e^-x, with the power split into a whole power of 2 and a remainder within a half. A rough
// one's error is well below the rounding to fp16 that follows it.
template <bool kIsRough>
HALFBOX_INLINE Vec sigmoid_divisor(Vec x) {
  // Adding this leaves the biased exponent in the lowest bits.
  const Vec shifter = splat(0x1.8p23F + 127);
  const Vec to_base_2 = splat(-1.44269504F);
  const Vec bounded = max(splat(-87.0F), min(splat(87.0F), x));
  const Vec shifted = multiply_add(bounded, to_base_2, shifter);
  const Vec rest = multiply_add(bounded, to_base_2, shifter - shifted);
  // Polynomials for 2^rest, within 8e-5 and 1e-7.
  Vec power;
  if constexpr (kIsRough) {
    power = multiply_add(splat(0.0551716691F), rest, splat(0.242611122F));
    power = multiply_add(power, rest, splat(0.693260985F));
    power = multiply_add(power, rest, splat(0.999928074F));
  } else {
    power = multiply_add(splat(0.00133908634F), rest, splat(0.00967603192F));
    power = multiply_add(power, rest, splat(0.0555035711F));
    power = multiply_add(power, rest, splat(0.240221075F));
    power = multiply_add(power, rest, splat(0.693147188F));
    power = multiply_add(power, rest, splat(1.00000008F));
  }
  return multiply_add(power, lowest_bits_as_exponent(shifted), splat(1.0F));
}

HALFBOX_INLINE Vec hard_gate(Vec x, Vec slope, Vec shift) {
  return max(splat(0.0F), min(splat(1.0F), multiply_add(x, slope, shift)));
}

template <Activation::Kind kKind, bool kIsRough = false, size_t kCount>
HALFBOX_INLINE void activate_as(Vec (&values)[kCount], const Activation& activation) {
  HALFBOX_UNROLLED
  for (Vec& x : values) {
    const Vec alpha = splat(activation.alpha);
    const Vec beta = splat(activation.beta);
    if constexpr (kKind == Activation::kRelu) x = max(splat(0.0F), x);
    if constexpr (kKind == Activation::kLeaky) x = max(x * alpha, x);
    if constexpr (kKind == Activation::kClip) x = max(alpha, min(beta, x));
    if constexpr (kKind == Activation::kSigmoid) x = splat(1.0F) / sigmoid_divisor<false>(x);
    if constexpr (kKind == Activation::kSilu && kIsRough)
      x = rough_quotient(x, sigmoid_divisor<true>(x));
    if constexpr (kKind == Activation::kSilu && !kIsRough) x = x / sigmoid_divisor<false>(x);
    if constexpr (kKind == Activation::kHardSigmoid) x = hard_gate(x, alpha, beta);
    if constexpr (kKind == Activation::kHardSwish) x = x * hard_gate(x, alpha, beta);
  }
}

// Some pixels, each with one vector from each of some lanes of some blocks.
template <size_t kPixels, size_t kVectors>
struct Tile {
  // The first lane counts from the start of the first block.
  size_t lane, pixel;
  Vec sums[kPixels * kVectors];

  HALFBOX_INLINE Vec& at(size_t p, size_t v) { return sums[p * kVectors + v]; }

  HALFBOX_INLINE Vec bias(const Target& target, size_t v) const {
    return target.bias ? load(target.bias + lane + v * kLanes) : splat(0.0F);
  }

  HALFBOX_INLINE void start_with_bias(const Target& target) {
    HALFBOX_UNROLLED
    for (size_t i = 0; i < kPixels * kVectors; ++i) sums[i] = bias(target, i % kVectors);
  }

  // Zeroes the rest of a block that this tile starts, where that has no channels.
  HALFBOX_INLINE void clear_rest(const Target& target) const {
    const MutableFloats first =
        target.values + (block_of(0) * target.block_step + within_block(target, 0));
    HALFBOX_UNROLLED
    for (size_t at = 0; at < kPixels * kBlock; at += kLanes) {
      if (at % kBlock < kVectors * kLanes) continue;
      if (first.type == FloatType::kFloat16) {
        store(static_cast<Half*>(first.data) + at, splat(0.0F));
      } else {
        store(static_cast<float*>(first.data) + at, splat(0.0F));
      }
    }
  }

  HALFBOX_INLINE void finish(const Target& target) {
    const bool is_half = target.values.type == FloatType::kFloat16;
    if (target.residual && target.residual_first) is_half ? add<Half>(target) : add<float>(target);
    activate(target.activation, is_half);
    if (target.residual && !target.residual_first) is_half ? add<Half>(target) : add<float>(target);
    is_half ? write<Half>(target) : write<float>(target);
  }

 private:
  HALFBOX_INLINE void activate(const Activation& activation, bool is_half) {
    switch (activation.kind) {
      case Activation::kNone:
        return;
      case Activation::kRelu:
        return activate_as<Activation::kRelu>(sums, activation);
      case Activation::kLeaky:
        return activate_as<Activation::kLeaky>(sums, activation);
      case Activation::kClip:
        return activate_as<Activation::kClip>(sums, activation);
      case Activation::kSigmoid:
        return activate_as<Activation::kSigmoid>(sums, activation);
      case Activation::kSilu:
        if (is_half) return activate_as<Activation::kSilu, true>(sums, activation);
        return activate_as<Activation::kSilu>(sums, activation);
      case Activation::kHardSigmoid:
        return activate_as<Activation::kHardSigmoid>(sums, activation);
      case Activation::kHardSwish:
        return activate_as<Activation::kHardSwish>(sums, activation);
    }
  }

  HALFBOX_INLINE size_t block_of(size_t v) const { return lane / kBlock + v / kParts; }
  HALFBOX_INLINE size_t within_block(const Target& target, size_t v) const {
    return (target.first_pixel + pixel) * kBlock + lane % kBlock + v % kParts * kLanes;
  }

  template <class T>
  HALFBOX_INLINE void add(const Target& target) {
    HALFBOX_UNROLLED
    for (size_t v = 0; v < kVectors; ++v) {
      const T* from = static_cast<const T*>(target.residual[block_of(v)]) + within_block(target, v);
      HALFBOX_UNROLLED
      for (size_t p = 0; p < kPixels; ++p) at(p, v) = at(p, v) + load(from + p * kBlock);
    }
  }

  template <class T>
  HALFBOX_INLINE void write(const Target& target) {
    T* to[kVectors];
    for (size_t v = 0; v < kVectors; ++v) {
      to[v] = static_cast<T*>(target.values.data) + block_of(v) * target.block_step +
              within_block(target, v);
    }
    HALFBOX_UNROLLED
    for (size_t i = 0; i < kPixels * kVectors; ++i)
      store(to[i % kVectors] + i / kVectors * kBlock, sums[i]);
  }
};

// Three quarters of the registers hold sums.
constexpr size_t kSums = kRegisters * 3 / 4;
constexpr size_t kMostBlocks = kParts == 1 ? 4 : 1;

// Covers a run with tiles of two widths. The last overlaps the one before it, rather than reach
// past the end. `Tiles::run<kPixels>(arguments..., pixel)` computes one.
template <class Tiles, size_t kWide, size_t kNarrow, class... Arguments>
HALFBOX_INLINE void cover_run(size_t pixels, const Arguments&... arguments) {
  for (size_t pixel = 0; pixel < pixels;) {
    const size_t left = pixels - pixel;
    if (left > kNarrow && left != 2 * kNarrow && pixels >= kWide) {
      Tiles::template run<kWide>(arguments..., std::min(pixel, pixels - kWide));
      pixel += kWide;
    } else if (pixels >= kNarrow) {
      Tiles::template run<kNarrow>(arguments..., std::min(pixel, pixels - kNarrow));
      pixel += kNarrow;
    } else {
      Tiles::template run<1>(arguments..., pixel++);
    }
  }
}

template <template <size_t> class Tiles, size_t kVectors, class AnyProduct>
void cover_pixels(const AnyProduct& product, size_t pixels, size_t block) {
  constexpr size_t kWide = std::min<size_t>(12, kSums / kVectors);
  cover_run<Tiles<kVectors>, kWide, kWide * 2 / 3>(pixels, product, block);
}

template <template <size_t> class Tiles, size_t kBlocks, class AnyProduct>
void cover_whole_blocks(const AnyProduct& product, size_t pixels, size_t block, size_t end) {
  // One block alone is the slowest, so five go as three and two.
  for (; end - block >= kBlocks && (kBlocks < 4 || end - block != 5); block += kBlocks)
    cover_pixels<Tiles, kBlocks * kParts>(product, pixels, block);
  if constexpr (kBlocks > 1) cover_whole_blocks<Tiles, kBlocks - 1>(product, pixels, block, end);
}

// Covers the channels with tiles of as many vectors as the registers hold. `Tiles<kVectors>`
// computes them. The last may be half a block.
template <template <size_t> class Tiles, size_t kBlocks = kMostBlocks, class AnyProduct>
void cover_blocks(const AnyProduct& product, size_t pixels, Channels channels) {
  const size_t whole = kParts > 1 ? (channels.end + kBlock / 2 - 1) / kBlock : channels.end_block();
  cover_whole_blocks<Tiles, kBlocks>(product, pixels, channels.first_block(), whole);
  if constexpr (kParts > 1) {
    if (whole < channels.end_block()) cover_pixels<Tiles, kParts / 2>(product, pixels, whole);
  }
}
