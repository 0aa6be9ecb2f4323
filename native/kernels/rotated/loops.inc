// A bit for each lane that is not far, as ProbIouTest::are_far has it.
HALFBOX_INLINE uint32_t near_lanes(Vec x, Vec y, Vec spread, const Disc& disc, float reach) {
  const Vec across = x - splat(disc.x);
  const Vec down = y - splat(disc.y);
  const Mask far_off = across * across + down * down > (spread + splat(disc.spread)) * splat(reach);
  return ~bits(far_off) & ((1U << kLanes) - 1);
}

size_t find_near(const DiscColumns& discs, size_t i, const Disc& disc, float reach) {
  const auto [x, y, spread, count] = discs;
  for (; i + kLanes <= count; i += kLanes) {
    const uint32_t found = near_lanes(load(x + i), load(y + i), load(spread + i), disc, reach);
    if (found != 0) return i + lowest_bit(found);
  }
  const size_t rest = count - i;
  if (rest == 0) return count;
  const uint32_t found = near_lanes(load_first(x + i, rest), load_first(y + i, rest),
                                    load_first(spread + i, rest), disc, reach);
  return i + lowest_bit(found | 1U << rest);
}
