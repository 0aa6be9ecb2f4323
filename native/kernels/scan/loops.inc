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
// than reading a hundred values. So no branch here depends on one value. The range is sifted as
// four streams, because one does not keep the memory busy.
template <class T, class Sieve>
uint32_t* find_above_in(const T* values, size_t i, size_t end, float threshold, Sieve may_pass,
                        uint32_t* found) {
  constexpr size_t kStreams = 4;
  static_assert(kMaxScanLength <= kStreams * 64 * kScanGroup);
  const Vec limit = splat(threshold);
  const size_t groups = (end - i) / (kStreams * kScanGroup);
  uint64_t passing[kStreams] = {};
  for (size_t g = 0; g < groups; ++g) {
    for (size_t s = 0; s < kStreams; ++s) {
      passing[s] |= uint64_t{may_pass(values + i + (s * groups + g) * kScanGroup)} << g;
    }
  }
  for (uint64_t rest : passing) {
    for (; rest != 0; rest &= rest - 1) {
      found = list_group(values, i + lowest_bit(rest) * kScanGroup, limit, found);
    }
    i += groups * kScanGroup;
  }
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
