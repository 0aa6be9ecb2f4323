struct Constant {
  Vec value;

  Vec operator()() const { return value; }
};

void fill(float value, size_t count, MutableFloats output) {
  if (output.type == FloatType::kFloat16) {
    return transform_typed(Constant{splat(value)}, count, static_cast<Half*>(output.data));
  }
  transform_typed(Constant{splat(value)}, count, static_cast<float*>(output.data));
}

IntVec mix(IntVec first, IntVec first_weight, IntVec second, IntVec second_weight) {
  return (first * first_weight + second * second_weight) >> kShiftAfterColumns;
}

Vec mix(IntVec first, Vec first_weight, IntVec second, Vec second_weight) {
  return Blend{first_weight, second_weight}(to_floats(first), to_floats(second));
}

// Plain loads beat a gather instruction, as long as a vector does not read them straight back.
template <class T>
void resize_pixel_row(const uint8_t* row, const PixelTaps<T>& columns, std::array<int, 3> channels,
                      T* planes) {
  constexpr size_t kRun = 128;
  alignas(64) int32_t first[kRun];
  alignas(64) int32_t second[kRun];
  const size_t padded = (columns.count + kLanes - 1) / kLanes * kLanes;
  const size_t plane_size = columns.first.size();
  const int32_t* const first_offsets = columns.first.data();
  const int32_t* const second_offsets = columns.second.data();
  const IntVec byte = splat_int(0xff);
  for (size_t start = 0; start < padded; start += kRun) {
    const size_t count = std::min(kRun, padded - start);
    for (size_t i = 0; i < count; ++i) {
      std::memcpy(first + i, row + first_offsets[start + i], sizeof(int32_t));
      std::memcpy(second + i, row + second_offsets[start + i], sizeof(int32_t));
    }
    for (size_t i = 0; i < count; i += kLanes) {
      const auto first_weight = load(columns.first_weight.data() + start + i);
      const auto second_weight = load(columns.second_weight.data() + start + i);
      for (size_t plane = 0; plane < 3; ++plane) {
        const int shift = 8 * channels[plane];
        store(planes + plane * plane_size + start + i,
              mix((load(first + i) >> shift) & byte, first_weight,
                  (load(second + i) >> shift) & byte, second_weight));
      }
    }
  }
}

template <class T>
void blend_pixel_rows_into(PixelRowBlend<int32_t> rows, size_t count, T* output) {
  const IntVec first_weight = splat_int(rows.first_weight);
  const IntVec second_weight = splat_int(rows.second_weight);
  const IntVec one_half = splat_int(1 << (kRoundedShift - 1));
  const Vec mean = splat(rows.mean);
  const Vec deviation = splat(rows.deviation);
  for (size_t x = 0; x < count; x += kLanes) {
    const IntVec sum = ((load(rows.first + x) * first_weight) >> kShiftAfterRows) +
                       ((load(rows.second + x) * second_weight) >> kShiftAfterRows);
    const Vec value = to_floats((sum + one_half) >> kRoundedShift);
    store_up_to(output + x, (value - mean) / deviation, count - x);
  }
}

void blend_pixel_rows(const PixelRowBlend<int32_t>& rows, size_t count, MutableFloats output) {
  if (output.type == FloatType::kFloat16) {
    return blend_pixel_rows_into(rows, count, static_cast<Half*>(output.data));
  }
  blend_pixel_rows_into(rows, count, static_cast<float*>(output.data));
}

struct BlendAndNormalise {
  Blend rows_mix;
  Vec mean, deviation;

  Vec operator()(Vec first, Vec second) const {
    return (rows_mix(first, second) - mean) / deviation;
  }
};

void blend_sampled_rows(const PixelRowBlend<float>& rows, size_t count, MutableFloats output) {
  const Blend rows_mix{splat(rows.first_weight), splat(rows.second_weight)};
  transform(BlendAndNormalise{rows_mix, splat(rows.mean), splat(rows.deviation)}, count, output,
            Floats{rows.first}, Floats{rows.second});
}

// Adds kTaps neighbouring taps, from `first_tap` on, to the planes. The first of all sets them.
template <size_t kTaps>
void add_area_taps(const uint8_t* row, size_t step, const AreaAxis& columns, size_t first_tap,
                   std::array<int, 3> channels, float* planes) {
  constexpr size_t kRun = 128;
  alignas(64) int32_t pixels[kTaps][kRun];
  const size_t stride = columns.stride;
  const int32_t* const offsets = columns.first;
  const float* const weights = columns.weights + first_tap * stride;
  const IntVec byte = splat_int(0xff);
  // The planes of the bytes in their order, so that the shifts are constants.
  const bool reversed = channels[0] > channels[2];
  float* const sums[3] = {planes + (reversed ? 2 * stride : 0), planes + stride,
                          planes + (reversed ? 0 : 2 * stride)};
  for (size_t start = 0; start < stride; start += kRun) {
    const size_t count = std::min(kRun, stride - start);
    for (size_t i = 0; i < count; ++i) {
      const uint8_t* const window = row + first_tap * step + offsets[start + i];
      for (size_t tap = 0; tap < kTaps; ++tap)
        std::memcpy(&pixels[tap][i], window + tap * step, sizeof(int32_t));
    }
    for (size_t i = 0; i < count; i += kLanes) {
      for (int channel = 0; channel < 3; ++channel) {
        Vec sum = first_tap == 0 ? splat(0) : load(sums[channel] + start + i);
        for (size_t tap = 0; tap < kTaps; ++tap) {
          const Vec value = to_floats((load(&pixels[tap][i]) >> 8 * channel) & byte);
          sum = sum + value * load(weights + tap * stride + start + i);
        }
        store(sums[channel] + start + i, sum);
      }
    }
  }
}

void average_pixel_row(const uint8_t* row, size_t step, const AreaAxis& columns,
                       std::array<int, 3> channels, float* planes) {
  constexpr std::array kByCount{add_area_taps<1>, add_area_taps<2>, add_area_taps<3>,
                                add_area_taps<4>};
  for (size_t tap = 0; tap < columns.length; tap += kByCount.size())
    kByCount[std::min(kByCount.size(), columns.length - tap) - 1](row, step, columns, tap, channels,
                                                                  planes);
}

// Compilers make vector code of this, which has no counterpart among our types.
void add_pixel_bytes(const uint8_t* __restrict bytes, size_t count, uint16_t* __restrict sums) {
  for (size_t i = 0; i < count; ++i) sums[i] = static_cast<uint16_t>(sums[i] + bytes[i]);
}

void add_weighted_row(const float* row, float weight, size_t count, float* sums) {
  const Vec weights = splat(weight);
  for (size_t i = 0; i < count; i += kLanes)
    store(sums + i, load(sums + i) + load(row + i) * weights);
}

struct RoundAndNormalise {
  Vec scale, mean, deviation;

  // From 2^23 on, fp32 has no fractions, so adding that rounds to the nearest even number.
  Vec operator()(Vec sum) const {
    const Vec whole = splat(1 << 23);
    return (((sum * scale + whole) - whole) - mean) / deviation;
  }
};

void round_pixel_row(const PixelRowSums& row, size_t count, MutableFloats output) {
  transform(RoundAndNormalise{splat(row.scale), splat(row.mean), splat(row.deviation)}, count,
            output, Floats{row.sums});
}
