#include "kernels/conv/algorithms/runs.h"

namespace halfbox {
namespace {

// The rows under the window, with their padding. A row is copied once, into the slot of the one
// that the window has left.
class PaddedRows {
 public:
  PaddedRows(const VectorLoops& loops, const ConvSpec& spec, const ConvInput& input)
      : loops_(loops),
        window_(spec.window),
        input_(input),
        sources_(spec.reads_nchw() ? spec.channels_per_output() : spec.input_blocks()),
        pixel_size_(spec.reads_nchw() ? 1 : kBlock),
        slot_size_(blocks_for((input.extent.width + 2 * window_.padding) * pixel_size_) * kBlock),
        rows_(sources_ * window_.kernel_size),
        memory_(conv_scratch(rows_.size() * slot_size_)) {
    std::fill_n(memory_, rows_.size() * slot_size_, 0.0F);
  }

  // `output_y` must rise from call to call.
  const float* const* under(size_t output_y) {
    const size_t height = window_.kernel_size;
    const size_t top = output_y * window_.stride;
    for (size_t i = 0; i < sources_; ++i) {
      for (size_t y = top; y < top + height; ++y) {
        float* slot = memory_ + (i * height + y % height) * slot_size_;
        // Above the input this wraps around, and so is outside it too.
        if (y >= next_y_) copy_row(i, y - window_.padding, slot + window_.padding * pixel_size_);
        rows_[i * height + y - top] = slot;
      }
    }
    next_y_ = top + height;
    return rows_.data();
  }

 private:
  void copy_row(size_t i, size_t y, float* target) const {
    const Extent extent = input_.extent;
    const size_t size = extent.width * pixel_size_;
    if (y >= extent.height) return loops_.fill(0, size, MutableFloats{target});
    const Floats source =
        pixel_size_ == 1 ? input_.nchw + i * extent.pixels() : Floats{input_.blocks[i]};
    loops_.convert(source + y * size, size, MutableFloats{target});
  }

  const VectorLoops& loops_;
  const Window& window_;
  const ConvInput& input_;
  // A source is a channel of NCHW, or a block of NCHWc.
  size_t sources_, pixel_size_, slot_size_;
  std::vector<const float*> rows_;
  float* memory_;
  size_t next_y_ = 0;
};

}  // namespace

float* conv_scratch(size_t count) {
  thread_local AlignedVector<float> memory;
  if (memory.size() < count) memory = AlignedVector<float>(count);
  return memory.data();
}

void finish_run(const ConvLoops& loops, const ConvJob& job, size_t block, size_t first_pixel,
                size_t pixels) {
  const std::vector<const float*>& residual = job.output.residual;
  loops.finish(job.output_at(block, first_pixel), pixels, job.spec.activation,
               residual.empty() ? nullptr : residual[block] + first_pixel * kBlock);
}

void write_run(const ConvLoops& loops, const ConvJob& job, Product product, size_t first_pixel) {
  product.weights = job.packed.weights.data();
  product.bias = job.packed.bias.data();
  product.blocks = job.spec.output_blocks();
  product.output = job.output_at(0, first_pixel);
  product.output_block_step = job.output_extent.pixels() * kBlock;
  loops.multiply(product);
  for (size_t block = 0; block < product.blocks; ++block)
    finish_run(loops, job, block, first_pixel, product.pixels);
}

void slide_window(const Context& context, const ConvJob& job, RowWriter write_row) {
  const Extent to = job.output_extent;
  // Each task fills its own rows first, so it should have several.
  constexpr size_t kBand = 4;
  const size_t bands = (to.height + kBand - 1) / kBand;
  const size_t band_cost = kBand * to.width * job.packed.weights.size() / kBlock;
  context.split(bands, band_cost, [&](size_t begin, size_t end) {
    PaddedRows rows(*context.loops, job.spec, job.input);
    for (size_t y = begin * kBand; y < std::min(end * kBand, to.height); ++y)
      write_row(context.loops->conv, job, rows.under(y), y * to.width);
  });
}

}  // namespace halfbox
