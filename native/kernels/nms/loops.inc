// Agrees with the reference bit for bit: the same operations in the same order, with no FMA.
// Where the reference returns early, the quotient here is zero or NaN, and so passes no threshold.
bool overlaps_any(const BoxBlock* blocks, size_t count, const Box& box, float iou_threshold) {
  const Vec x1 = splat(box.x1);
  const Vec y1 = splat(box.y1);
  const Vec x2 = splat(box.x2);
  const Vec y2 = splat(box.y2);
  const Vec area = splat(box.area());
  const Vec zero = splat(0.0F);
  const Vec threshold = splat(iou_threshold);
  for (const BoxBlock* block = blocks; block != blocks + count; ++block) {
    for (size_t i = 0; i < BoxBlock::kSize; i += kLanes) {
      const Vec width = min(x2, load(block->x2 + i)) - max(x1, load(block->x1 + i));
      const Vec height = min(y2, load(block->y2 + i)) - max(y1, load(block->y1 + i));
      const Vec intersection = max(zero, width) * max(zero, height);
      const Vec iou = intersection / (area + load(block->area + i) - intersection);
      if (any(iou > threshold)) return true;
    }
  }
  return false;
}
