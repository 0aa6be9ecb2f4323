// Agrees with the reference bit for bit: the same operations in the same order, with no FMA.
// Where the reference returns early, the quotient here is zero or NaN, and so passes no threshold.
struct OverlapTest {
  Vec x1, y1, x2, y2, area, threshold;

  Mask operator()(const BoxBlock& block, size_t i) const {
    const Vec zero = splat(0.0F);
    const Vec width = min(x2, load(block.x2 + i)) - max(x1, load(block.x1 + i));
    const Vec height = min(y2, load(block.y2 + i)) - max(y1, load(block.y1 + i));
    const Vec intersection = max(zero, width) * max(zero, height);
    return intersection / (area + load(block.area + i) - intersection) > threshold;
  }

  // Most boxes are far apart, which takes no division to see.
  bool may_touch(const BoxBlock& block) const {
    Mask touching = touches(block, 0);
    for (size_t i = kLanes; i < BoxBlock::kSize; i += kLanes)
      touching = touching | touches(block, i);
    return any(touching);
  }

  Mask touches(const BoxBlock& block, size_t i) const {
    return (x2 > load(block.x1 + i)) & (load(block.x2 + i) > x1) & (y2 > load(block.y1 + i)) &
           (load(block.y2 + i) > y1);
  }
};

OverlapTest overlap_test(const Box& box, float iou_threshold) {
  return {splat(box.x1), splat(box.y1),     splat(box.x2),
          splat(box.y2), splat(box.area()), splat(iou_threshold)};
}

bool overlaps_any(const BoxBlock* blocks, size_t count, const Box& box, float iou_threshold) {
  const OverlapTest overlaps = overlap_test(box, iou_threshold);
  for (size_t block = 0; block < count; ++block) {
    if (!overlaps.may_touch(blocks[block])) continue;
    for (size_t i = 0; i < BoxBlock::kSize; i += kLanes) {
      if (any(overlaps(blocks[block], i))) return true;
    }
  }
  return false;
}

size_t remove_overlapping(const BoxBlock* blocks, float* scores, size_t count, const Box& box,
                          float iou_threshold) {
  const OverlapTest overlaps = overlap_test(box, iou_threshold);
  const size_t end = count * BoxBlock::kSize;
  const Vec removed = splat(kRemovedScore);
  // Each lane's best score, and the first vector in which it occurs.
  Vec best = removed;
  Vec best_start = splat(0.0F);
  for (size_t i = 0; i < end; i += kLanes) {
    const Mask gone = overlaps(blocks[i / BoxBlock::kSize], i % BoxBlock::kSize);
    const Vec score = select(gone, removed, load(scores + i));
    store(scores + i, score);
    best_start = select(score > best, splat(static_cast<float>(static_cast<int>(i))), best_start);
    best = max(best, score);
  }
  const float highest = largest(best);
  if (highest == kRemovedScore) return end;
  // The lowest position among the lanes that tie is the largest of their negatives.
  constexpr float kLaneNumbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const Vec negated = splat(0.0F) - (best_start + load(kLaneNumbers));
  return static_cast<size_t>(-largest(select(splat(highest) > best, removed, negated)));
}
