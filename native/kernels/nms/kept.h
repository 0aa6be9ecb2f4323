// The boxes that NMS has kept so far in one group, and whether any of them suppresses another.
#pragma once

#include <vector>

#include "base/context.h"
#include "kernels/nms/box.h"

namespace halfbox {

// A few boxes are all tested. Many are found through a hashed grid, which gives the same answer at
// every threshold: a box is listed in each cell that it touches, and one that suppresses another
// must reach that one's core.
class KeptBoxes {
 public:
  KeptBoxes(const VectorLoops& loops, float iou_threshold);

  // Returns whether the box was kept.
  bool offer(const Box& box);
  // Starts to load what `offer` will read for this box.
  void expect(const Box& box) const;

 private:
  struct BoxList {
    std::vector<BoxBlock> blocks;
    size_t count = 0;

    void add(const Box& box);
    Box at(size_t i) const;
  };

  struct Cells {
    int32_t x1, y1, x2, y2;

    int64_t count() const { return (int64_t{x2} - x1 + 1) * (int64_t{y2} - y1 + 1); }
  };

  // A bucket's first block has the bucket's own number. A full one moves to the end of the chain.
  struct Link {
    uint32_t count = 0, next = 0;
  };

  bool overlaps(const BoxList& list, const Box& box) const;
  bool suppresses(const Box& box) const;
  Cells cells_of(const Box& box) const;
  Box core_of(const Box& box) const;
  uint32_t bucket_of(int32_t x, int32_t y) const;
  void enter(const Box& box);
  void rebuild_grid();

  const VectorLoops& loops_;
  float iou_threshold_, core_margin_;
  // All of them, and those that touch too many cells for the grid.
  BoxList all_, large_;
  size_t next_rebuild_;
  float x_scale_ = 0, y_scale_ = 0;
  int bucket_shift_ = 0;
  std::vector<BoxBlock> blocks_;
  std::vector<Link> links_;
};

}  // namespace halfbox
