// What happens to a tile of sums while it is still in registers.

constexpr size_t kParts = kBlock / kLanes;

// 1 + 2^t, with t = -x / ln 2 split into a whole power and a remainder within a half.
HALFBOX_INLINE Vec sigmoid_divisor(Vec x) {
  // Adding this leaves the biased exponent in the lowest bits.
  const Vec shifter = splat(0x1.8p23F + 127);
  const Vec t = max(splat(-126.0F), min(splat(126.0F), x * splat(-1.44269504F)));
  const Vec shifted = t + shifter;
  const Vec rest = t - (shifted - shifter);
  // Interpolates 2^rest at Chebyshev's points, to 1.0e-7.
  Vec power = multiply_add(splat(0.00133908634F), rest, splat(0.00967603192F));
  power = multiply_add(power, rest, splat(0.0555035711F));
  power = multiply_add(power, rest, splat(0.240221075F));
  power = multiply_add(power, rest, splat(0.693147188F));
  power = multiply_add(power, rest, splat(1.00000008F));
  return multiply_add(power, lowest_bits_as_exponent(shifted), splat(1.0F));
}

HALFBOX_INLINE Vec hard_gate(Vec x, Vec slope, Vec shift) {
  return max(splat(0.0F), min(splat(1.0F), multiply_add(x, slope, shift)));
}

template <Activation::Kind kKind, size_t kCount>
HALFBOX_INLINE void activate_as(Vec (&values)[kCount], const Activation& activation) {
  HALFBOX_UNROLLED
  for (Vec& x : values) {
    const Vec alpha = splat(activation.alpha);
    const Vec beta = splat(activation.beta);
    if constexpr (kKind == Activation::kRelu) x = max(splat(0.0F), x);
    if constexpr (kKind == Activation::kLeaky) x = max(x * alpha, x);
    if constexpr (kKind == Activation::kClip) x = max(alpha, min(beta, x));
    if constexpr (kKind == Activation::kSigmoid) x = splat(1.0F) / sigmoid_divisor(x);
    if constexpr (kKind == Activation::kSilu) x = x / sigmoid_divisor(x);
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

  HALFBOX_INLINE void finish(const Target& target) {
    const bool is_half = target.values.type == FloatType::kFloat16;
    if (target.residual && target.residual_first) is_half ? add<Half>(target) : add<float>(target);
    activate(target.activation);
    if (target.residual && !target.residual_first) is_half ? add<Half>(target) : add<float>(target);
    is_half ? write<Half>(target) : write<float>(target);
  }

 private:
  HALFBOX_INLINE void activate(const Activation& activation) {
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

// Covers the output blocks with tiles of as many as the registers hold.
template <template <size_t> class Tiles, size_t kBlocks = kMostBlocks, class AnyProduct>
void cover_blocks(const AnyProduct& product, size_t pixels, size_t block = 0) {
  constexpr size_t kWide = std::min<size_t>(12, kSums / (kBlocks * kParts));
  // One block alone is the slowest, so five go as three and two.
  for (; product.blocks - block >= kBlocks && (kBlocks < 4 || product.blocks - block != 5);
       block += kBlocks) {
    cover_run<Tiles<kBlocks>, kWide, kWide * 2 / 3>(pixels, product, block);
  }
  if constexpr (kBlocks > 1) cover_blocks<Tiles, kBlocks - 1>(product, pixels, block);
}
