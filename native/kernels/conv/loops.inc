#include "kernels/conv/multiply.inc"

struct Leaky {
  Vec slope;

  Vec operator()(Vec x) const { return max(x * slope, x); }
};

// x / (1 + 2^t), with t = -x / ln 2 split into a whole power and a remainder within a half.
struct Silu {
  Vec operator()(Vec x) const {
    // Adding this leaves the biased exponent in the lowest bits.
    const Vec shifter = splat(0x1.8p23F + 127);
    const Vec t = max(splat(-126.0F), min(splat(126.0F), x * splat(-1.44269504F)));
    const Vec shifted = t + shifter;
    const Vec rest = t - (shifted - shifter);
    // Interpolates 2^rest at Chebyshev's points, to 1.0e-7.
    Vec power = splat(0.00133908634F);
    for (const float coefficient :
         {0.00967603192F, 0.0555035711F, 0.240221075F, 0.693147188F, 1.00000008F})
      power = multiply_add(power, rest, splat(coefficient));
    return x / multiply_add(power, lowest_bits_as_exponent(shifted), splat(1.0F));
  }
};

template <class Activate>
struct ThenAdd {
  Activate activate;

  Vec operator()(Vec x, Vec residual) const { return activate(x) + residual; }
};

template <class Activate>
void finish_with(Activate activate, float* values, size_t pixels, const float* residual) {
  if (!residual) return transform_typed(activate, pixels * kBlock, values, values);
  transform_typed(ThenAdd<Activate>{activate}, pixels * kBlock, values, values, residual);
}

HardSigmoidOf<true> hard_swish() { return {splat(1.0F / 6), splat(0.5F)}; }

void finish(float* values, size_t pixels, Activation activation, const float* residual) {
  switch (activation.kind) {
    case Activation::kLeaky:
      return finish_with(Leaky{splat(activation.slope)}, values, pixels, residual);
    case Activation::kSilu:
      return finish_with(Silu{}, values, pixels, residual);
    case Activation::kHardSwish:
      return finish_with(hard_swish(), values, pixels, residual);
    case Activation::kNone:
      if (residual) finish_with(Unchanged{}, values, pixels, residual);
  }
}

// Winograd's input transform along one line of a tile.
inline void enter_line(const float* from, size_t from_step, float* to, size_t to_step) {
  Vec d[kTileInputs];
  for (size_t i = 0; i < kTileInputs; ++i) d[i] = load(from + i * from_step);
  const Vec four = splat(4.0F);
  const Vec minus_four = splat(-4.0F);
  const Vec even = d[4] - d[2];
  const Vec odd = d[3] - d[1];
  const Vec wide_even = multiply_add(minus_four, d[2], d[4]);
  const Vec wide_odd = multiply_add(minus_four, d[1], d[3]);
  store(to, multiply_add(four, d[0] - d[2], even));
  store(to + to_step, wide_even + wide_odd);
  store(to + 2 * to_step, wide_even - wide_odd);
  store(to + 3 * to_step, multiply_add(splat(2.0F), odd, even));
  store(to + 4 * to_step, multiply_add(splat(-2.0F), odd, even));
  store(to + 5 * to_step, multiply_add(minus_four, odd, d[5] - d[3]));
}

void enter_tile(const float* pixels, size_t row_step, float* tile, size_t position_step) {
  constexpr size_t kRow = kTileInputs * kLanes;
  alignas(64) float half_done[kTileInputs * kRow];
  for (size_t lane = 0; lane < kBlock; lane += kLanes) {
    for (size_t y = 0; y < kTileInputs; ++y)
      enter_line(pixels + y * row_step + lane, kBlock, half_done + y * kRow, kLanes);
    for (size_t x = 0; x < kTileInputs; ++x) {
      enter_line(half_done + x * kLanes, kRow, tile + x * position_step + lane,
                 kTileInputs * position_step);
    }
  }
}

inline void leave_line(const float* from, size_t step, Vec (&to)[kTileOutputs]) {
  Vec m[kTileInputs];
  for (size_t i = 0; i < kTileInputs; ++i) m[i] = load(from + i * step);
  const Vec near_sum = m[1] + m[2];
  const Vec near_difference = m[1] - m[2];
  const Vec far_sum = m[3] + m[4];
  const Vec far_difference = m[3] - m[4];
  to[0] = m[0] + near_sum + far_sum;
  to[1] = multiply_add(splat(2.0F), far_difference, near_difference);
  to[2] = multiply_add(splat(4.0F), far_sum, near_sum);
  to[3] = multiply_add(splat(8.0F), far_difference, near_difference + m[5]);
}

template <class Activate>
void leave_with(Activate activate, const float* tile, size_t position_step, const float* bias,
                TileTarget target) {
  constexpr size_t kRow = kTileInputs * kLanes;
  alignas(64) float half_done[kTileOutputs * kRow];
  Vec line[kTileOutputs];
  for (size_t lane = 0; lane < kBlock; lane += kLanes) {
    for (size_t x = 0; x < kTileInputs; ++x) {
      leave_line(tile + x * position_step + lane, kTileInputs * position_step, line);
      for (size_t y = 0; y < kTileOutputs; ++y) store(half_done + y * kRow + x * kLanes, line[y]);
    }
    const Vec shift = load(bias + lane);
    for (size_t y = 0; y < target.height; ++y) {
      leave_line(half_done + y * kRow, kLanes, line);
      for (size_t x = 0; x < kTileOutputs; ++x) {
        if (x >= target.width) break;
        const size_t at = y * target.row_step + x * kBlock + lane;
        const Vec value = activate(line[x] + shift);
        store(target.values + at, target.residual ? value + load(target.residual + at) : value);
      }
    }
  }
}

void leave_tile(const float* tile, size_t step, const float* bias, Activation activation,
                const TileTarget& target) {
  switch (activation.kind) {
    case Activation::kLeaky:
      return leave_with(Leaky{splat(activation.slope)}, tile, step, bias, target);
    case Activation::kSilu:
      return leave_with(Silu{}, tile, step, bias, target);
    case Activation::kHardSwish:
      return leave_with(hard_swish(), tile, step, bias, target);
    case Activation::kNone:
      return leave_with(Unchanged{}, tile, step, bias, target);
  }
}

// Interleaving a square's upper half with its lower, once for each bit of an index, transposes it.
template <class T>
size_t block_to_nchw_typed(const float* block, size_t pixels, size_t channels, T* nchw) {
  int32_t picks[2 * kLanes];
  for (size_t i = 0; i < 2 * kLanes; ++i) picks[i] = static_cast<int32_t>(i / 2 + i % 2 * kLanes);
  const IntVec low = load(picks);
  const IntVec high = load(picks + kLanes);
  const size_t whole = pixels / kLanes * kLanes;
  for (size_t pixel = 0; pixel < whole; pixel += kLanes) {
    for (size_t lane = 0; lane < channels; lane += kLanes) {
      Vec rows[kLanes];
      for (size_t i = 0; i < kLanes; ++i) rows[i] = load(block + (pixel + i) * kBlock + lane);
      for (size_t bit = 1; bit < kLanes; bit *= 2) {
        Vec mixed[kLanes];
        for (size_t i = 0; i < kLanes; ++i)
          mixed[i] = shuffle(rows[i / 2], rows[i / 2 + kLanes / 2], i % 2 == 0 ? low : high);
        for (size_t i = 0; i < kLanes; ++i) rows[i] = mixed[i];
      }
      for (size_t i = 0; i < kLanes; ++i) {
        if (lane + i < channels) store(nchw + (lane + i) * pixels + pixel, rows[i]);
      }
    }
  }
  return whole;
}

size_t block_to_nchw(const float* block, size_t pixels, size_t channels, MutableFloats nchw) {
  return nchw.type == FloatType::kFloat16
             ? block_to_nchw_typed(block, pixels, channels, static_cast<Half*>(nchw.data))
             : block_to_nchw_typed(block, pixels, channels, static_cast<float*>(nchw.data));
}

constexpr ConvLoops kConvLoops{multiply,   multiply_depthwise, finish,
                               enter_tile, leave_tile,         block_to_nchw};
