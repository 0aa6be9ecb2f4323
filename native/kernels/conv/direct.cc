#include <cstring>

#include "kernels/vector_loops.h"

namespace halfbox {
namespace {

// Multiplies and finishes a run of the output's pixels, while those are still in the cache.
void write_run(const ConvLoops& loops, const Conv& conv, Product product, size_t first_pixel,
               size_t block_size, const ConvOutput& output) {
  const size_t offset = first_pixel * kBlock;
  const bool depthwise = conv.method == Conv::kDepthwise;
  const size_t group = depthwise ? 1 : conv.output_blocks;
  const size_t block_weights = conv.weights.size() / conv.output_blocks;
  product.output_block_step = block_size;
  product.blocks = group;
  for (size_t first = 0; first < conv.output_blocks; first += group) {
    product.weights = &conv.weights[first * block_weights];
    product.bias = &conv.bias[first * kBlock];
    product.output = output.values + first * block_size + offset;
    (depthwise ? loops.multiply_depthwise : loops.multiply)(product);
    product.rows += product.row_count;
    for (size_t block = first; block < first + group; ++block) {
      const float* residual = output.residual.empty() ? nullptr : output.residual[block] + offset;
      loops.finish(output.values + block * block_size + offset, product.pixels, conv.activation,
                   residual);
    }
  }
}

void convolve_pointwise(const Context& context, const Conv& conv, const ConvInput& input,
                        const ConvOutput& output) {
  // A multiple of every tile's width.
  constexpr size_t kRun = 48;
  const size_t pixels = input.extent.pixels();
  const size_t runs = (pixels + kRun - 1) / kRun;
  context.split(runs, kRun * conv.weights.size() / kBlock, [&](size_t begin, size_t end) {
    std::vector<const float*> rows(conv.inputs);
    for (size_t first = begin * kRun; first < end * kRun; first += kRun) {
      for (size_t i = 0; i < rows.size(); ++i) rows[i] = input.blocks[i] + first * kBlock;
      const Product product{rows.data(), rows.size(), kBlock, kBlock,
                            std::min(kRun, pixels - first)};
      write_run(context.loops->conv, conv, product, first, pixels * kBlock, output);
    }
  });
}

// The rows under the window, with their padding. A row is copied once, into the slot of the one
// that the window has left.
class PaddedRows {
 public:
  PaddedRows(const VectorLoops& loops, const Conv& conv, const ConvInput& input, size_t unit)
      : loops_(loops),
        conv_(conv),
        input_(input),
        unit_(unit),
        slot_size_(blocks_for((input.extent.width + 2 * conv.window.padding) * unit) * kBlock),
        rows_(conv.inputs * conv.window.kernel_size),
        memory_(conv_scratch(rows_.size() * slot_size_)) {
    std::fill_n(memory_, rows_.size() * slot_size_, 0.0F);
  }

  // By input, then from the top down. `output_y` must rise from call to call.
  const float* const* under(size_t output_y) {
    const Window& window = conv_.window;
    const size_t top = output_y * window.stride;
    for (size_t i = 0; i < conv_.inputs; ++i) {
      for (size_t y = top; y < top + window.kernel_size; ++y) {
        float* slot = memory_ + (i * window.kernel_size + y % window.kernel_size) * slot_size_;
        // Above the input this wraps around, and so is outside it too.
        if (y >= next_y_) copy_row(i, y - window.padding, slot + window.padding * unit_);
        rows_[i * window.kernel_size + y - top] = slot;
      }
    }
    next_y_ = top + window.kernel_size;
    return rows_.data();
  }

 private:
  void copy_row(size_t i, size_t y, float* target) const {
    const Extent extent = input_.extent;
    const size_t size = extent.width * unit_;
    if (y >= extent.height) return loops_.fill(0, size, MutableFloats{target});
    const Floats source = unit_ == 1 ? input_.nchw + i * extent.pixels() : Floats{input_.blocks[i]};
    loops_.convert(source + y * size, size, MutableFloats{target});
  }

  const VectorLoops& loops_;
  const Conv& conv_;
  const ConvInput& input_;
  size_t unit_, slot_size_;
  std::vector<const float*> rows_;
  float* memory_;
  size_t next_y_ = 0;
};

}  // namespace

void convolve_direct(const Context& context, const Conv& conv, const ConvInput& input,
                     const ConvOutput& output) {
  const Window& window = conv.window;
  if (conv.method == Conv::kDirect && window.kernel_size == 1 && window.stride == 1) {
    return convolve_pointwise(context, conv, input, output);
  }
  const Extent to = window.output(input.extent);
  const bool depthwise = conv.method == Conv::kDepthwise;
  const size_t unit = conv.method == Conv::kFromPlanes ? 1 : kBlock;
  // Each task fills its own rows first, so it should have several.
  constexpr size_t kBand = 4;
  const size_t bands = (to.height + kBand - 1) / kBand;
  context.split(
      bands, kBand * to.width * conv.weights.size() / kBlock, [&](size_t begin, size_t end) {
        PaddedRows rows(*context.loops, conv, input, unit);
        for (size_t y = begin * kBand; y < std::min(end * kBand, to.height); ++y) {
          const Product product{rows.under(y), (depthwise ? 1 : conv.inputs) * window.kernel_size,
                                (depthwise ? 1 : unit) * window.kernel_size, unit * window.stride,
                                to.width};
          write_run(context.loops->conv, conv, product, y * to.width, to.pixels() * kBlock, output);
        }
      });
}

}  // namespace halfbox
