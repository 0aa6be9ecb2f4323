// Each row of cells under a window is summed and stretched to the window's width once. A row of
// pixels is then one blend of two of those, so nothing but the output has the window's size.
#include "kernels/masks/masks.h"

#include "kernels/vector_loops.h"

namespace halfbox {
namespace {

size_t in_whole_runs(size_t count) { return (count + kMaskRun - 1) / kMaskRun * kMaskRun; }

class Painter {
 public:
  Painter(const MaskLoops& loops, const MaskSource& source) : loops_(loops), source_(source) {}

  // The rows of the object's window from `begin` to `end`.
  void paint(size_t object, const MaskWindow& window, uint32_t begin, uint32_t end,
             uint8_t* output) {
    start(object, window);
    for (uint32_t y = begin; y < end; ++y) {
      const MaskAxis::Tap down = source_.rows.tap(window.y + y);
      loops_.mark_positive(stretched(down.first), stretched(down.second), down.share, width_,
                           output + window.offset + size_t{y} * width_);
    }
  }

 private:
  struct Row {
    int64_t of_cells = -1;
    std::vector<float> values;
  };

  void start(size_t object, const MaskWindow& window) {
    weights_ = source_.coefficients + object * source_.channels;
    width_ = window.width;
    const uint32_t last = window.x + window.width - 1;
    first_cell_ = source_.columns.tap(window.x).first;
    cells_ = source_.columns.tap(last).second - first_cell_ + 1;
    logits_.resize(cells_ + kMaskRun);
    positions_.resize(in_whole_runs(width_));
    shares_.resize(positions_.size());
    for (uint32_t i = 0; i < positions_.size(); ++i) {
      const MaskAxis::Tap across = source_.columns.tap(std::min(window.x + i, last));
      positions_[i] = static_cast<int32_t>(across.first - first_cell_);
      shares_[i] = across.share;
    }
    for (Row& row : rows_) {
      row.of_cells = -1;
      row.values.resize(positions_.size());
    }
  }

  // Neighbouring rows have different places, so asking for one never displaces the other.
  const float* stretched(uint32_t cells_row) {
    Row& row = rows_[cells_row % 2];
    if (row.of_cells == cells_row) return row.values.data();
    row.of_cells = cells_row;
    const size_t first = size_t{cells_row} * source_.columns.cells + first_cell_;
    loops_.weigh_planes(source_.prototypes + first, source_.plane(), weights_, source_.channels,
                        cells_, logits_.data());
    // The last cell on the image is its own neighbour.
    logits_[cells_] = logits_[cells_ - 1];
    loops_.sample_logits(logits_.data(), positions_.data(), shares_.data(), width_,
                         row.values.data());
    return row.values.data();
  }

  const MaskLoops& loops_;
  const MaskSource& source_;
  const float* weights_ = nullptr;
  size_t width_ = 0, first_cell_ = 0, cells_ = 0;
  std::vector<float> logits_, shares_;
  std::vector<int32_t> positions_;
  std::array<Row, 2> rows_;
};

}  // namespace

void draw_masks(const Context& context, const MaskPlan& plan, uint8_t* output) {
  if (!context.loops) return draw_masks_reference(plan, output);
  // Threads get equal shares of the bytes, and each paints the rows that start in its share.
  constexpr size_t kBytesPerItem = 8;
  const size_t items = (plan.bytes + kBytesPerItem - 1) / kBytesPerItem;
  context.split(items, 1, [&](size_t begin, size_t end) {
    Painter painter(context.loops->masks, plan.source);
    for (size_t object = 0; object < plan.windows.size(); ++object) {
      const MaskWindow& window = plan.windows[object];
      if (window.height == 0) continue;
      const auto row_from = [&](size_t item) {
        const size_t inside = std::max(item * kBytesPerItem, window.offset) - window.offset;
        return static_cast<uint32_t>(
            std::min<size_t>((inside + window.width - 1) / window.width, window.height));
      };
      if (row_from(begin) < row_from(end))
        painter.paint(object, window, row_from(begin), row_from(end), output);
    }
  });
}

}  // namespace halfbox
