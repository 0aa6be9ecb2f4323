// For a power that lies within ±87. Any other gives the nearest of those, and NaN gives NaN.
inline Vec bounded_exp(Vec power) {
  const Vec x = max(splat(-87.0F), min(splat(87.0F), power));
  // Adding this leaves the biased exponent in the lowest bits.
  const Vec shifter = splat(0x1.8p23F + 127);
  const Vec shifted = multiply_add(x, splat(1.44269504F), shifter);
  const Vec twos = shifted - shifter;
  // ln 2 in two parts, of which the first is short enough for an exact product.
  const Vec rest =
      multiply_add(twos, splat(-0x1.0bfbe8p-15F), multiply_add(twos, splat(-0x1.62ep-1F), x));
  Vec series = splat(1.0F / 720);
  for (const float coefficient : {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F})
    series = multiply_add(series, rest, splat(coefficient));
  return series * lowest_bits_as_exponent(shifted);
}

template <class T>
Vec load_at_most(const T* from, size_t count) {
  return count >= kLanes ? load(from) : load_first(from, count);
}

template <class T>
void softmax_mean_typed(const T* logits, size_t step, size_t count, const float* values,
                        size_t bins, T* output) {
  for (size_t i = 0; i < count; i += kLanes) {
    const size_t left = count - i;
    Vec highest = load_at_most(logits + i, left);
    for (size_t bin = 1; bin < bins; ++bin)
      highest = max(highest, load_at_most(logits + bin * step + i, left));
    Vec total = splat(0.0F);
    Vec weighted = total;
    for (size_t bin = 0; bin < bins; ++bin) {
      const Vec weight = bounded_exp(load_at_most(logits + bin * step + i, left) - highest);
      total = total + weight;
      weighted = multiply_add(weight, splat(values[bin]), weighted);
    }
    store_up_to(output + i, weighted / total, left);
  }
}

void softmax_mean_loop(Floats logits, size_t step, size_t count, const float* values, size_t bins,
                       MutableFloats output) {
  if (logits.type == FloatType::kFloat16) {
    softmax_mean_typed(static_cast<const Half*>(logits.data), step, count, values, bins,
                       static_cast<Half*>(output.data));
  } else {
    softmax_mean_typed(static_cast<const float*>(logits.data), step, count, values, bins,
                       static_cast<float*>(output.data));
  }
}

template <class T>
void sigmoid_rows_typed(const T* logits, size_t step, size_t count, size_t channels, T* output,
                        size_t row_step) {
  const Vec one = splat(1.0F);
  for (size_t channel = 0; channel < channels; channel += kLanes) {
    const size_t width = channels - channel;
    for (size_t row = 0; row < count; row += kLanes) {
      const size_t rows = count - row;
      Vec square[kLanes];
      for (size_t i = 0; i < kLanes; ++i) {
        square[i] = one;
        if (i >= width) continue;
        const Vec x = load_at_most(logits + (channel + i) * step + row, rows);
        square[i] = one / (one + bounded_exp(splat(0.0F) - x));
      }
      transpose_square(square);
      for (size_t i = 0; i < kLanes && i < rows; ++i)
        store_up_to(output + (row + i) * row_step + channel, square[i], width);
    }
  }
}

void sigmoid_rows_loop(Floats logits, size_t step, size_t count, size_t channels,
                       MutableFloats output, size_t row_step) {
  if (logits.type == FloatType::kFloat16) {
    sigmoid_rows_typed(static_cast<const Half*>(logits.data), step, count, channels,
                       static_cast<Half*>(output.data), row_step);
  } else {
    sigmoid_rows_typed(static_cast<const float*>(logits.data), step, count, channels,
                       static_cast<float*>(output.data), row_step);
  }
}

constexpr TailLoops kTailLoops{softmax_mean_loop, sigmoid_rows_loop};
