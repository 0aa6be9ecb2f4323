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

void resize_pixel_row(const uint8_t* row, const FixedTaps& columns, std::array<int, 3> channels,
                      int32_t* planes) {
  const size_t count = columns.count;
  const size_t plane_size = columns.first.size();
  const IntVec byte = splat_int(0xff);
  for (size_t x = 0; x < count; x += kLanes) {
    const IntVec first = gather_words(row, columns.first.data() + x);
    const IntVec second = gather_words(row, columns.second.data() + x);
    const IntVec first_weight = load(columns.first_weight.data() + x);
    const IntVec second_weight = load(columns.second_weight.data() + x);
    for (size_t plane = 0; plane < 3; ++plane) {
      const int shift = 8 * channels[plane];
      const IntVec sum =
          ((first >> shift) & byte) * first_weight + ((second >> shift) & byte) * second_weight;
      store(planes + plane * plane_size + x, sum >> kShiftAfterColumns);
    }
  }
}

template <class T>
void blend_pixel_rows_into(PixelRowBlend rows, size_t count, T* output) {
  const IntVec first_weight = splat_int(rows.first_weight);
  const IntVec second_weight = splat_int(rows.second_weight);
  const IntVec one_half = splat_int(1 << (kRoundedShift - 1));
  const Vec mean = splat(rows.mean);
  const Vec deviation = splat(rows.deviation);
  for (size_t x = 0; x < count; x += kLanes) {
    const IntVec sum = ((load(rows.first + x) * first_weight) >> kShiftAfterRows) +
                       ((load(rows.second + x) * second_weight) >> kShiftAfterRows);
    const Vec level = to_floats((sum + one_half) >> kRoundedShift);
    store_up_to(output + x, (level - mean) / deviation, count - x);
  }
}

void blend_pixel_rows(const PixelRowBlend& rows, size_t count, MutableFloats output) {
  if (output.type == FloatType::kFloat16) {
    return blend_pixel_rows_into(rows, count, static_cast<Half*>(output.data));
  }
  blend_pixel_rows_into(rows, count, static_cast<float*>(output.data));
}
