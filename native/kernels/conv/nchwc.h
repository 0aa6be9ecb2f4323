// The NCHWc layout: an image's features as [channels / 16, height, width, 16], so that a pixel's
// channels fill vectors. Channels that pad the last block are zero.
#pragma once

#include <vector>

#include "base/context.h"
#include "base/tensor.h"

namespace halfbox {

constexpr size_t kBlock = 16;

constexpr size_t blocks_for(size_t channels) { return (channels + kBlock - 1) / kBlock; }

struct Extent {
  size_t height, width;

  size_t pixels() const { return height * width; }
};

// One image's features. The blocks may lie in several tensors, which saves joining those.
struct NchwcView {
  std::vector<const float*> blocks;
  Extent extent;
};

// A square window that moves by `stride` over an input with `padding` on each side.
struct Window {
  size_t kernel_size, stride, padding;

  Window(int64_t kernel_size, int64_t stride, int64_t padding);
  Extent output(Extent input) const;
};

// NCHW is [channels, height, width].
void to_nchwc(const Context& context, Floats nchw, size_t channels, size_t pixels, float* output);
// Each block comes with the number of its channels that count.
void to_nchw(const Context& context, const NchwcView& input, const std::vector<size_t>& channels,
             MutableFloats output);

// The window's stride is 1. It ignores NaN.
void max_pool(const Context& context, const NchwcView& input, const Window& window, float* output);
// Repeats each pixel twice along both axes.
void double_size(const Context& context, const NchwcView& input, float* output);

}  // namespace halfbox
