struct Unchanged {
  Vec operator()(Vec value) const { return value; }
};

void convert(Floats input, size_t count, MutableFloats output) {
  transform(Unchanged{}, count, output, input);
}

struct Blend {
  Vec first_weight, second_weight;

  Vec operator()(Vec first, Vec second) const {
    return first * first_weight + second * second_weight;
  }
};

void blend(Floats first, float first_weight, Floats second, float second_weight, size_t count,
           MutableFloats output) {
  transform(Blend{splat(first_weight), splat(second_weight)}, count, output, first, second);
}

template <class Out>
void blend_band_to(RowBand band, size_t width, Out* output) {
  // Stores that miss the cache would queue up, and hold back those to the next band.
  constexpr size_t kBytesAhead = 8192;
  const int32_t top = band.taps[0].first;
  for (size_t y = 0; y < band.count; ++y, output += width) {
    const Tap tap = band.taps[y];
    const float* upper = band.rows + (tap.first - top) * band.step;
    prefetch_bytes(output, kBytesAhead, width * sizeof(Out));
    if (tap.first == tap.second) {
      transform_typed(Unchanged{}, width, output, upper);
    } else {
      const Blend mix{splat(tap.first_weight), splat(tap.second_weight)};
      transform_typed(mix, width, output, upper, upper + band.step);
    }
  }
}

void blend_band(RowBand band, size_t width, MutableFloats output) {
  if (output.type == FloatType::kFloat16)
    return blend_band_to(band, width, static_cast<Half*>(output.data));
  blend_band_to(band, width, static_cast<float*>(output.data));
}

template <size_t kWindowVectors, class In>
Vec pick(const In* window, const int32_t* positions) {
  if constexpr (kWindowVectors == 0) {
    return gather(window, positions);
  } else if constexpr (kWindowVectors == 1) {
    return shuffle(load(window), load(positions));
  } else if constexpr (kWindowVectors == 2) {
    return shuffle(load(window), load(window + kLanes), load(positions));
  } else {
    return shuffle(load(window), load(window + kLanes), load(window + 2 * kLanes),
                   load(window + 3 * kLanes), load(positions));
  }
}

template <size_t kWindowVectors, bool kBlends, class In, class Out>
void sample_blocks(const In* row, const ColumnTable& table, Out* output) {
  // Copied out, since the compiler must assume that a vector store changes the table.
  const size_t width = table.width;
  const int32_t* start = table.window_start.data();
  const int32_t* first = table.first.data();
  const int32_t* second = table.second.data();
  const float* first_weight = table.first_weight.data();
  const float* second_weight = table.second_weight.data();
  for (size_t x = 0; x < width; x += kLanes) {
    const In* window = row + *start++;
    Vec value = pick<kWindowVectors>(window, first + x);
    if constexpr (kBlends) {
      const Blend mix{load(first_weight + x), load(second_weight + x)};
      value = mix(value, pick<kWindowVectors>(window, second + x));
    }
    store_up_to(output + x, value, width - x);
  }
}

template <bool kBlends, class In, class Out>
void sample_by_window(const In* row, const ColumnTable& table, Out* output) {
  switch (table.window_vectors) {
    case 1:
      return sample_blocks<1, kBlends>(row, table, output);
    case 2:
      return sample_blocks<2, kBlends>(row, table, output);
    case 4:
      return sample_blocks<4, kBlends>(row, table, output);
    default:
      return sample_blocks<0, kBlends>(row, table, output);
  }
}

template <class In, class Out>
void sample_typed(Floats row, const ColumnTable& table, MutableFloats output) {
  const auto* from = static_cast<const In*>(row.data);
  auto* to = static_cast<Out*>(output.data);
  if (table.blends) return sample_by_window<true>(from, table, to);
  sample_by_window<false>(from, table, to);
}

void sample_columns(Floats row, const ColumnTable& table, MutableFloats output) {
  if (row.type == FloatType::kFloat16) return sample_typed<Half, Half>(row, table, output);
  if (output.type == FloatType::kFloat16) return sample_typed<float, Half>(row, table, output);
  sample_typed<float, float>(row, table, output);
}

// Multiplying a value's bits by 0x10001, or its like, puts them in both halves of a wider word.
template <class Word, class Pair>
void double_words(const uint8_t* input, size_t rows, size_t width, uint8_t* output) {
  constexpr size_t kRun = kLanes * sizeof(float) / sizeof(Pair);
  constexpr Pair kTwice = (Pair{1} << 8 * sizeof(Word)) + 1;
  const size_t row_bytes = width * sizeof(Pair);
  for (size_t row = 0; row < rows; ++row, input += width * sizeof(Word), output += 2 * row_bytes) {
    for (size_t next = 0; next < width; next += kRun) {
      // The last run overlaps the one before it.
      const size_t x = std::min(next, width - kRun);
      Word words[kRun];
      Pair pairs[kRun];
      std::memcpy(words, input + x * sizeof(Word), sizeof words);
      for (size_t i = 0; i < kRun; ++i) pairs[i] = words[i] * kTwice;
      std::memcpy(output + x * sizeof(Pair), pairs, sizeof pairs);
      std::memcpy(output + row_bytes + x * sizeof(Pair), pairs, sizeof pairs);
    }
  }
}

void double_rows(Floats input, size_t rows, size_t width, MutableFloats output) {
  const auto loop = input.type == FloatType::kFloat16 ? double_words<uint16_t, uint32_t>
                                                      : double_words<uint32_t, uint64_t>;
  loop(static_cast<const uint8_t*>(input.data), rows, width, static_cast<uint8_t*>(output.data));
}
