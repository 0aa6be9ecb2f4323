// Interleaving a square's upper half with its lower, once for each bit of an index, transposes it.
HALFBOX_INLINE void transpose_square(Vec (&rows)[kLanes]) {
  int32_t picks[2 * kLanes];
  for (size_t i = 0; i < 2 * kLanes; ++i) picks[i] = static_cast<int32_t>(i / 2 + i % 2 * kLanes);
  const IntVec low = load(picks);
  const IntVec high = load(picks + kLanes);
  for (size_t bit = 1; bit < kLanes; bit *= 2) {
    Vec mixed[kLanes];
    for (size_t i = 0; i < kLanes; ++i)
      mixed[i] = shuffle(rows[i / 2], rows[i / 2 + kLanes / 2], i % 2 == 0 ? low : high);
    for (size_t i = 0; i < kLanes; ++i) rows[i] = mixed[i];
  }
}
