template <class T>
bool any_above(const T* values, Vec limit) {
  const Mask low = (load(values) > limit) | (load(values + kLanes) > limit);
  const Mask high = (load(values + 2 * kLanes) > limit) | (load(values + 3 * kLanes) > limit);
  return any(low | high);
}

template <class T>
uint64_t lanes_above(const T* values, Vec limit) {
  uint64_t lanes = 0;
  for (size_t i = 0; i < 4 * kLanes; i += kLanes) {
    lanes |= uint64_t{bits(load(values + i) > limit)} << i;
  }
  return lanes;
}

// At a low threshold, where the next value passes cannot be predicted, and a wrong guess costs more
// than reading a hundred values. So no branch here depends on one value.
template <class T>
uint32_t* find_above_in(const T* values, size_t i, size_t end, float threshold, uint32_t* found) {
  constexpr size_t kGroup = 4 * kLanes;
  const Vec limit = splat(threshold);
  uint32_t starts[kMaxScanLength / kGroup];
  size_t groups = 0;
  for (; i + kGroup <= end; i += kGroup) {
    starts[groups] = static_cast<uint32_t>(i);
    groups += any_above(values + i, limit) ? 1 : 0;
  }
  for (size_t g = 0; g < groups; ++g) {
    uint64_t lanes = lanes_above(values + starts[g], limit);
    do {
      for (int step = 0; step < 4; ++step) {
        *found = starts[g] + lowest_bit(lanes | uint64_t{1} << 63);
        found += lanes != 0 ? 1 : 0;
        lanes &= lanes - 1;
      }
    } while (lanes != 0);
  }
  for (; i < end; i += kLanes) {
    const size_t count = std::min(end - i, kLanes);
    uint32_t rest = bits(load_first(values + i, count) > limit) & ((1U << count) - 1);
    for (; rest != 0; rest &= rest - 1) *found++ = static_cast<uint32_t>(i) + lowest_bit(rest);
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
