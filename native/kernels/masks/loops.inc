template <class T>
void weigh_typed_planes(const T* planes, size_t plane, const float* weights, size_t channels,
                        size_t count, float* sums) {
  size_t i = 0;
  // Two sums at once hide half of each addition's latency.
  for (; i + 2 * kLanes <= count; i += 2 * kLanes) {
    Vec low = splat(0);
    Vec high = low;
    for (size_t channel = 0; channel < channels; ++channel) {
      const T* values = planes + channel * plane + i;
      low = low + splat(weights[channel]) * load(values);
      high = high + splat(weights[channel]) * load(values + kLanes);
    }
    store(sums + i, low);
    store(sums + i + kLanes, high);
  }
  for (; i < count; i += kLanes) {
    Vec sum = splat(0);
    for (size_t channel = 0; channel < channels; ++channel) {
      const T* values = planes + channel * plane + i;
      sum = sum + splat(weights[channel]) *
                      (i + kLanes <= count ? load(values) : load_first(values, count - i));
    }
    store(sums + i, sum);
  }
}

void weigh_planes(Floats planes, size_t plane, const float* weights, size_t channels, size_t count,
                  float* sums) {
  if (planes.type == FloatType::kFloat16) {
    weigh_typed_planes(static_cast<const Half*>(planes.data), plane, weights, channels, count,
                       sums);
  } else {
    weigh_typed_planes(static_cast<const float*>(planes.data), plane, weights, channels, count,
                       sums);
  }
}

void sample_logits(const float* logits, const int32_t* positions, const float* shares, size_t count,
                   float* row) {
  for (size_t i = 0; i < count; i += kLanes) {
    const int32_t first = positions[i];
    Vec left;
    Vec right;
    // Unless the image is smaller than the prototypes, a vector's logits are neighbours.
    if (positions[i + kLanes - 1] - first < static_cast<int32_t>(kLanes)) {
      const IntVec lanes = load(positions + i) + splat_int(-first);
      left = shuffle(load(logits + first), lanes);
      right = shuffle(load(logits + first + 1), lanes);
    } else {
      left = gather(logits, positions + i);
      right = gather(logits + 1, positions + i);
    }
    store(row + i, left + (right - left) * load(shares + i));
  }
}

HALFBOX_INLINE void mark_run(const float* upper, const float* lower, Vec share, uint8_t* bytes) {
  Vec marks[4];
  HALFBOX_UNROLLED
  for (size_t i = 0; i < 4; ++i) {
    const Vec from = load(upper + i * kLanes);
    const Vec value = from + (load(lower + i * kLanes) - from) * share;
    marks[i] = select(value > splat(0), splat(1), splat(0));
  }
  store_rounded_bytes(bytes, marks, 0);
}

void mark_positive(const float* upper, const float* lower, float share, size_t count,
                   uint8_t* bytes) {
  constexpr size_t kRun = 4 * kLanes;
  static_assert(kMaskRun % kRun == 0);
  if (count < kRun) {
    uint8_t run[kRun];
    mark_run(upper, lower, splat(share), run);
    std::memcpy(bytes, run, count);
    return;
  }
  for (size_t i = 0; i + kRun < count; i += kRun)
    mark_run(upper + i, lower + i, splat(share), bytes + i);
  const size_t last = count - kRun;
  mark_run(upper + last, lower + last, splat(share), bytes + last);
}

constexpr MaskLoops kMaskLoops{weigh_planes, sample_logits, mark_positive};
