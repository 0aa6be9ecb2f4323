#include "kernels/conv/algorithms/padded_rows.h"

#include "kernels/conv/algorithms/scratch.h"

namespace halfbox {

PaddedRows::PaddedRows(const VectorLoops& loops, const ConvJob& job, size_t sources)
    : loops_(loops),
      window_(job.spec.window),
      input_(job.input),
      sources_(sources),
      pixel_size_(job.spec.reads_nchw() ? 1 : kBlock),
      // An odd number of cache lines, so that the rows' pixels fall in different sets.
      slot_size_((blocks_for((window_.padding + input_.extent.width + window_.end_padding) * pixel_size_) | 1) * kBlock),
      rows_(sources * window_.kernel_size),
      memory_(scratch<float, Scratch::kInput>(sources * window_.span() * slot_size_)) {
  for (size_t slot = 0; slot < sources * window_.span(); ++slot) {
    float* row = memory_ + slot * slot_size_;
    std::fill_n(row, window_.padding * pixel_size_, 0.0F);
    std::fill_n(row + (window_.padding + input_.extent.width) * pixel_size_,
                window_.end_padding * pixel_size_, 0.0F);
  }
}

void PaddedRows::restart(size_t first_source) {
  first_source_ = first_source;
  next_y_ = 0;
}

const float* const* PaddedRows::under(size_t output_y) {
  const size_t span = window_.span();
  const size_t top = output_y * window_.stride;
  const size_t top_slot = top % span;
  const float** row = rows_.data();
  for (size_t i = 0; i < sources_; ++i) {
    const auto slot_at = [&](size_t down) {
      const size_t slot = top_slot + down;
      return memory_ + (i * span + (slot < span ? slot : slot - span)) * slot_size_;
    };
    // Above the input this wraps around, and so is outside it too.
    for (size_t y = std::max(top, next_y_); y < top + span; ++y)
      copy_row(first_source_ + i, y - window_.padding, slot_at(y - top) + window_.padding * pixel_size_);
    for (size_t down = 0; down < span; down += window_.dilation) *row++ = slot_at(down);
  }
  next_y_ = top + span;
  return rows_.data();
}

void PaddedRows::copy_row(size_t source, size_t y, float* target) const {
  const Extent extent = input_.extent;
  const size_t size = extent.width * pixel_size_;
  if (y >= extent.height) {
    std::fill_n(target, size, 0.0F);
  } else if (pixel_size_ == kBlock) {
    loops_.conv.widen(input_.block(source) + y * size, size, target);
  } else {
    loops_.convert(input_.nchw + source * extent.pixels() + y * size, size, MutableFloats{target});
  }
}

}  // namespace halfbox
