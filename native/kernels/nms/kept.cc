#include "kernels/nms/kept.h"

#include "kernels/vector_loops.h"

namespace halfbox {
namespace {

constexpr size_t kFewestForGrid = 128;
// The grid is made anew, for the sizes seen so far, whenever the boxes have grown this much.
constexpr size_t kGrowth = 4;
constexpr size_t kBoxesPerBucket = 4;
constexpr float kBoxesPerCellSide = 2.5F;
constexpr int64_t kMostCells = 32;

// Any other box has an IoU of zero or NaN with every box.
bool can_overlap(const Box& box) {
  return box.x2 > box.x1 && box.area() > 0 && box.area() <= std::numeric_limits<float>::max();
}

// Any rule would do that never falls as the position rises.
int32_t cell_of(float position, float scale) {
  constexpr float kFarthest = 0x1p22F;
  return static_cast<int32_t>(std::clamp(position * scale, -kFarthest, kFarthest) + kFarthest);
}

float scale_for(std::vector<float>& sides) {
  const auto middle = sides.begin() + static_cast<ptrdiff_t>(sides.size() / 2);
  std::nth_element(sides.begin(), middle, sides.end());
  return std::clamp(1 / (kBoxesPerCellSide * *middle), 1e-30F, 1e30F);
}

}  // namespace

void KeptBoxes::BoxList::add(const Box& box) {
  const size_t lane = count++ % BoxBlock::kSize;
  (lane == 0 ? blocks.emplace_back() : blocks.back()).set(lane, box);
}

Box KeptBoxes::BoxList::at(size_t i) const {
  const BoxBlock& block = blocks[i / BoxBlock::kSize];
  const size_t lane = i % BoxBlock::kSize;
  return {block.x1[lane], block.y1[lane], block.x2[lane], block.y2[lane]};
}

// An IoU above t needs an intersection over t of the box's width and of its height, so the other
// box reaches past the outer t of each side. The hundredth covers rounding.
KeptBoxes::KeptBoxes(const VectorLoops& loops, float iou_threshold)
    : loops_(loops),
      iou_threshold_(iou_threshold),
      core_margin_(std::clamp(iou_threshold - 0.01F, 0.0F, 0.49F)),
      next_rebuild_(kFewestForGrid) {}

inline Box KeptBoxes::core_of(const Box& box) const {
  // A subnormal area is rounded too coarsely for that to hold.
  const float margin = box.area() > 1e-30F ? core_margin_ : 0;
  const float x = (box.x2 - box.x1) * margin;
  const float y = (box.y2 - box.y1) * margin;
  return {box.x1 + x, box.y1 + y, box.x2 - x, box.y2 - y};
}

inline KeptBoxes::Cells KeptBoxes::cells_of(const Box& box) const {
  return {cell_of(box.x1, x_scale_), cell_of(box.y1, y_scale_), cell_of(box.x2, x_scale_),
          cell_of(box.y2, y_scale_)};
}

inline uint32_t KeptBoxes::bucket_of(int32_t x, int32_t y) const {
  // The fractions of the plastic number, which spread a lattice's points evenly.
  return (static_cast<uint32_t>(x) * 0xc13fa9a9U + static_cast<uint32_t>(y) * 0x91e10da5U) >>
         bucket_shift_;
}

inline bool KeptBoxes::overlaps(const BoxList& list, const Box& box) const {
  return list.count > 0 &&
         loops_.overlaps_any(list.blocks.data(), list.blocks.size(), box, iou_threshold_);
}

inline bool KeptBoxes::suppresses(const Box& box) const {
  if (links_.empty()) return overlaps(all_, box);
  const Cells cells = cells_of(core_of(box));
  if (cells.count() > static_cast<int64_t>(all_.blocks.size())) return overlaps(all_, box);
  for (int32_t y = cells.y1; y <= cells.y2; ++y) {
    for (int32_t x = cells.x1; x <= cells.x2; ++x) {
      uint32_t block = bucket_of(x, y);
      do {
        if (loops_.overlaps_any(&blocks_[block], 1, box, iou_threshold_)) return true;
        block = links_[block].next;
      } while (block != 0);
    }
  }
  return overlaps(large_, box);
}

void KeptBoxes::enter(const Box& box) {
  const Cells cells = cells_of(box);
  if (cells.count() > kMostCells) return large_.add(box);
  for (int32_t y = cells.y1; y <= cells.y2; ++y) {
    for (int32_t x = cells.x1; x <= cells.x2; ++x) {
      const uint32_t bucket = bucket_of(x, y);
      if (links_[bucket].count == BoxBlock::kSize) {
        // The lanes that stay behind hold boxes of this bucket, which do no harm twice.
        blocks_.push_back(blocks_[bucket]);
        links_.push_back(links_[bucket]);
        links_[bucket] = {0, static_cast<uint32_t>(links_.size() - 1)};
      }
      blocks_[bucket].set(links_[bucket].count++, box);
    }
  }
}

void KeptBoxes::rebuild_grid() {
  std::vector<float> widths;
  std::vector<float> heights;
  for (size_t i = 0; i < all_.count; i += all_.count / kFewestForGrid) {
    const Box box = all_.at(i);
    widths.push_back(box.x2 - box.x1);
    heights.push_back(box.y2 - box.y1);
  }
  x_scale_ = scale_for(widths);
  y_scale_ = scale_for(heights);
  next_rebuild_ = all_.count * kGrowth;
  const size_t buckets = next_rebuild_ / kBoxesPerBucket;
  bucket_shift_ = 32 - static_cast<int>(lowest_bit(buckets));
  blocks_.assign(buckets, {});
  links_.assign(buckets, {});
  large_ = {};
  for (size_t i = 0; i < all_.count; ++i) enter(all_.at(i));
}

void KeptBoxes::expect(const Box& box) const {
  // A smaller grid stays in the cache.
  constexpr size_t kFewestBlocks = 2048;
  if (links_.size() < kFewestBlocks || !can_overlap(box)) return;
  const Cells cells = cells_of(core_of(box));
  const BoxBlock& block = blocks_[bucket_of(cells.x1, cells.y1)];
  for (const float* line : {block.x1, block.y1, block.x2, block.y2, block.area}) prefetch(line);
}

bool KeptBoxes::offer(const Box& box) {
  if (!can_overlap(box)) return true;
  if (suppresses(box)) return false;
  all_.add(box);
  if (all_.count == next_rebuild_) {
    rebuild_grid();
  } else if (!links_.empty()) {
    enter(box);
  }
  return true;
}

}  // namespace halfbox
