// Winograd's F(2 × 2, 3 × 3) in integers. A sum may wrap around on the way, but not in the end.

void enter_small_tiles(const void* const* rows, size_t first, size_t count, int16_t* tiles,
                       size_t position_step) {
  // Each row of the transform adds or subtracts two of the input's.
  constexpr size_t kOperands[kSmallTileInputs][2] = {{0, 2}, {1, 2}, {2, 1}, {1, 3}};
  HALFBOX_UNROLLED
  for (size_t y = 0; y < kSmallTileInputs; ++y) {
    const int16_t* upper = static_cast<const int16_t*>(rows[kOperands[y][0]]) + 2 * first * kBlock;
    const int16_t* lower = static_cast<const int16_t*>(rows[kOperands[y][1]]) + 2 * first * kBlock;
    int16_t* to = tiles + y * kSmallTileInputs * position_step;
    for (size_t at = 0; at < count * kBlock; at += kBlock) {
      Shorts d[kSmallTileInputs];
      HALFBOX_UNROLLED
      for (size_t x = 0; x < kSmallTileInputs; ++x) {
        const Shorts a = load(upper + 2 * at + x * kBlock);
        const Shorts b = load(lower + 2 * at + x * kBlock);
        d[x] = y == 1 ? a + b : a - b;
      }
      store(to + at, d[0] - d[2]);
      store(to + position_step + at, d[1] + d[2]);
      store(to + 2 * position_step + at, d[2] - d[1]);
      store(to + 3 * position_step + at, d[1] - d[3]);
    }
  }
}

void leave_small_tiles(const int32_t* tiles, size_t count, size_t position_step, int32_t* upper,
                       int32_t* lower) {
  for (size_t at = 0; at < count * kBlock; at += kLanes) {
    IntVec left[kSmallTileInputs];
    IntVec right[kSmallTileInputs];
    HALFBOX_UNROLLED
    for (size_t y = 0; y < kSmallTileInputs; ++y) {
      const int32_t* row = tiles + y * kSmallTileInputs * position_step + at;
      const IntVec second = load(row + position_step);
      const IntVec third = load(row + 2 * position_step);
      left[y] = load(row) + second + third;
      right[y] = second - third - load(row + 3 * position_step);
    }
    const size_t to = at + at / kBlock * kBlock;
    store(upper + to, left[0] + left[1] + left[2]);
    store(upper + to + kBlock, right[0] + right[1] + right[2]);
    store(lower + to, left[1] - left[2] - left[3]);
    store(lower + to + kBlock, right[1] - right[2] - right[3]);
  }
}
