uint32_t* append_lanes(uint32_t lanes, size_t first, uint32_t* found) {
  for (; lanes != 0; lanes &= lanes - 1)
    *found++ = static_cast<uint32_t>(first) + lowest_bit(lanes);
  return found;
}

template <class T>
uint32_t* find_above_in(const T* values, size_t i, size_t end, float threshold, uint32_t* found) {
  const Vec limit = splat(threshold);
  for (; i + 4 * kLanes <= end; i += 4 * kLanes) {
    const Mask a = load(values + i) > limit;
    const Mask b = load(values + i + kLanes) > limit;
    const Mask c = load(values + i + 2 * kLanes) > limit;
    const Mask d = load(values + i + 3 * kLanes) > limit;
    if (!any((a | b) | (c | d))) continue;
    found = append_lanes(bits(a) | bits(b) << kLanes, i, found);
    found = append_lanes(bits(c) | bits(d) << kLanes, i + 2 * kLanes, found);
  }
  for (; i < end; i += kLanes) {
    const size_t count = std::min(end - i, kLanes);
    const uint32_t lanes = bits(load_first(values + i, count) > limit);
    found = append_lanes(lanes & ((1U << count) - 1), i, found);
  }
  return found;
}

uint32_t* find_above(Floats values, size_t begin, size_t end, float threshold, uint32_t* found) {
  return values.type == FloatType::kFloat32
             ? find_above_in(static_cast<const float*>(values.data), begin, end, threshold, found)
             : find_above_in(static_cast<const Half*>(values.data), begin, end, threshold, found);
}

// Ignores a NaN value on every instruction set, which max() does not.
struct Higher {
  Vec operator()(Vec highest, Vec value) const { return select(value > highest, value, highest); }
};

void raise(float* highest, Floats values, size_t count) {
  if (values.type == FloatType::kFloat32) {
    transform_typed(Higher{}, count, highest, highest, static_cast<const float*>(values.data));
  } else {
    transform_typed(Higher{}, count, highest, highest, static_cast<const Half*>(values.data));
  }
}
