// Winograd's transforms of the input and of the output, along each axis of a tile in turn.

template <class T>
HALFBOX_INLINE void enter_line(const T* from, size_t from_step, float* to, size_t to_step) {
  static_assert(kNearPoint * kFarPoint == 1);
  Vec d[kTileInputs];
  for (size_t i = 0; i < kTileInputs; ++i) d[i] = load(from + i * from_step);
  const Vec near_square = splat(-kNearPoint * kNearPoint);
  const Vec far_square = splat(-kFarPoint * kFarPoint);
  const Vec near_even = multiply_add(far_square, d[2], d[4]);
  const Vec near_odd = multiply_add(far_square, d[1], d[3]);
  const Vec far_even = multiply_add(near_square, d[2], d[4]);
  const Vec far_odd = multiply_add(near_square, d[1], d[3]);
  store(to, multiply_add(near_square, d[2], d[0]) + near_even);
  store(to + to_step, multiply_add(splat(kNearPoint), near_odd, near_even));
  store(to + 2 * to_step, multiply_add(splat(-kNearPoint), near_odd, near_even));
  store(to + 3 * to_step, multiply_add(splat(kFarPoint), far_odd, far_even));
  store(to + 4 * to_step, multiply_add(splat(-kFarPoint), far_odd, far_even));
  store(to + 5 * to_step, multiply_add(near_square + far_square, d[3], d[1] + d[5]));
}

template <class T>
void enter_typed(const T* pixels, size_t row_step, float* tile, size_t position_step) {
  constexpr size_t kRow = kTileInputs * kLanes;
  alignas(64) float half_done[kTileInputs * kRow];
  for (size_t lane = 0; lane < kBlock; lane += kLanes) {
    for (size_t y = 0; y < kTileInputs; ++y)
      enter_line(pixels + y * row_step + lane, kBlock, half_done + y * kRow, kLanes);
    for (size_t x = 0; x < kTileInputs; ++x) {
      enter_line(half_done + x * kLanes, kRow, tile + x * position_step + lane,
                 kTileInputs * position_step);
    }
  }
}

void enter_tile(Floats pixels, size_t row_step, float* tile, size_t position_step) {
  if (pixels.type == FloatType::kFloat16)
    return enter_typed(static_cast<const Half*>(pixels.data), row_step, tile, position_step);
  enter_typed(static_cast<const float*>(pixels.data), row_step, tile, position_step);
}

// The outputs go to every `kStep`th place.
template <size_t kStep>
HALFBOX_INLINE void leave_line(const float* from, size_t step, Vec* to) {
  Vec m[kTileInputs];
  for (size_t i = 0; i < kTileInputs; ++i) m[i] = load(from + i * step);
  const Vec near_sum = m[1] + m[2];
  const Vec near_difference = (m[1] - m[2]) * splat(kNearPoint);
  const Vec far_sum = m[3] + m[4];
  const Vec far_difference = (m[3] - m[4]) * splat(kFarPoint);
  const Vec near_square = splat(kNearPoint * kNearPoint);
  const Vec far_square = splat(kFarPoint * kFarPoint);
  to[0] = m[0] + near_sum + far_sum;
  to[kStep] = near_difference + far_difference;
  to[2 * kStep] = multiply_add(far_square, far_sum, near_square * near_sum);
  to[3 * kStep] =
      multiply_add(far_square, far_difference, multiply_add(near_square, near_difference, m[5]));
}

HALFBOX_APART void finish_pixel(const Vec* sums, size_t block, size_t pixel, const Target& target) {
  Tile<1, kParts> one{block * kBlock, pixel, {}};
  for (size_t v = 0; v < kParts; ++v) one.at(0, v) = sums[v];
  one.finish(target);
}

void leave_tile(const float* tile, size_t position_step, const TileTarget& place,
                const Target& target) {
  constexpr size_t kRow = kTileInputs * kBlock;
  alignas(64) float half_done[kTileOutputs * kRow];
  for (size_t at = 0; at < kRow; at += kLanes) {
    Vec line[kTileOutputs];
    leave_line<1>(tile + at / kBlock * position_step + at % kBlock, kTileInputs * position_step,
                  line);
    for (size_t y = 0; y < kTileOutputs; ++y) store(half_done + y * kRow + at, line[y]);
  }
  for (size_t y = 0; y < place.height; ++y) {
    Tile<kTileOutputs, kParts> row{
        place.block * kBlock, place.first_pixel + y * place.row_pixels, {}};
    HALFBOX_UNROLLED
    for (size_t v = 0; v < kParts; ++v) {
      leave_line<kParts>(half_done + y * kRow + v * kLanes, kBlock, &row.at(0, v));
      for (size_t x = 0; x < kTileOutputs; ++x) row.at(x, v) = row.at(x, v) + row.bias(target, v);
    }
    if (place.width == kTileOutputs) {
      row.finish(target);
      continue;
    }
    // Through a copy, since indexing the sums would keep them out of registers everywhere.
    const auto cut = row;
    for (size_t x = 0; x < place.width; ++x)
      finish_pixel(cut.sums + x * kParts, place.block, row.pixel + x, target);
  }
}
