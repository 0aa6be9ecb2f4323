// Whether a group may hold a value above the threshold. It may err towards yes.
struct FloatSieve {
  Vec limit;

  template <class T>
  bool operator()(const T* values) const {
    Mask above = load(values) > limit;
    for (size_t i = kLanes; i < kScanGroup; i += kLanes) above = above | (load(values + i) > limit);
    return any(above);
  }
};

// Halves from zero up are ordered like their bits, so they need no conversion.
struct BitSieve {
  int16_t limit;

  bool operator()(const Half* values) const { return any_bits_above(values, limit); }
};

template <class T>
uint32_t* list_group(const T* values, size_t start, Vec limit, uint32_t* found) {
  uint64_t lanes = 0;
  for (size_t i = 0; i < kScanGroup; i += kLanes) {
    lanes |= uint64_t{bits(load(values + start + i) > limit)} << i;
  }
  do {
    for (int step = 0; step < 4; ++step) {
      *found = static_cast<uint32_t>(start) + lowest_bit(lanes | uint64_t{1} << 63);
      found += lanes != 0 ? 1 : 0;
      lanes &= lanes - 1;
    }
  } while (lanes != 0);
  return found;
}

// At a low threshold, where the next value passes cannot be predicted, and a wrong guess costs more
// than reading a hundred values. So no branch here depends on one value.
template <class T, class Sieve>
uint32_t* find_above_in(const T* values, size_t i, size_t end, float threshold, Sieve may_pass,
                        uint32_t* found) {
  // The processor's own prefetching stops at the end of each page.
  constexpr size_t kBytesAhead = 4096;
  static_assert(kMaxScanLength <= 64 * kScanGroup);
  const Vec limit = splat(threshold);
  const size_t groups = (end - i) / kScanGroup;
  uint64_t passing = 0;
  for (size_t g = 0; g < groups; ++g) {
    const T* group = values + i + g * kScanGroup;
    prefetch_bytes(group, kBytesAhead, kScanGroup * sizeof(T));
    passing |= uint64_t{may_pass(group)} << g;
  }
  for (; passing != 0; passing &= passing - 1) {
    found = list_group(values, i + lowest_bit(passing) * kScanGroup, limit, found);
  }
  i += groups * kScanGroup;
  for (; i < end; i += kLanes) {
    const size_t count = std::min(end - i, kLanes);
    uint32_t rest = bits(load_first(values + i, count) > limit) & ((1U << count) - 1);
    for (; rest != 0; rest &= rest - 1) *found++ = static_cast<uint32_t>(i) + lowest_bit(rest);
  }
  return found;
}

uint32_t* find_above(Floats values, size_t begin, size_t end, float threshold, uint32_t* found) {
  const FloatSieve floats{splat(threshold)};
  if (values.type == FloatType::kFloat32) {
    const auto* singles = static_cast<const float*>(values.data);
    return find_above_in(singles, begin, end, threshold, floats, found);
  }
  const auto* halves = static_cast<const Half*>(values.data);
  if (!(threshold > 0)) return find_above_in(halves, begin, end, threshold, floats, found);
  // One less, in case the threshold was rounded up.
  const BitSieve sieve{static_cast<int16_t>(to_half(threshold).bits - 1)};
  return find_above_in(halves, begin, end, threshold, sieve, found);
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
