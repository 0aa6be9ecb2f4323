// The NCHWc layout: an image's features as [channels / 16, height, width, 16], so that a pixel's
// channels fill vectors. Channels that pad the last block are finite, and meet only weights of
// zero.
#pragma once

#include <vector>

#include "base/context.h"
#include "base/tensor.h"

namespace halfbox {

constexpr size_t kBlock = 16;

constexpr size_t blocks_for(size_t channels) { return (channels + kBlock - 1) / kBlock; }

// How many of the channels each block holds, with no gap between them.
inline std::vector<size_t> filled_blocks(size_t channels) {
  std::vector<size_t> blocks(channels / kBlock, kBlock);
  if (channels % kBlock > 0) blocks.push_back(channels % kBlock);
  return blocks;
}

struct Extent {
  size_t height, width;

  size_t pixels() const { return height * width; }
};

// One image's features. The blocks may lie in several tensors, which saves joining those.
struct NchwcView {
  std::vector<const void*> blocks;
  FloatType type = FloatType::kFloat32;
  Extent extent{};

  Floats block(size_t index) const { return {blocks[index], type}; }
  // For quantised features, whose `type` means nothing.
  const uint8_t* bytes(size_t index) const { return static_cast<const uint8_t*>(blocks[index]); }
};

// A square window that moves by `stride` over a padded input, and has its taps `dilation` apart.
struct Window {
  // `padding` is above and to the left, and `end_padding` below and to the right.
  size_t kernel_size, stride, padding, end_padding, dilation;

  Window(int64_t kernel_size, int64_t stride, int64_t padding, int64_t end_padding,
         int64_t dilation);
  Window(int64_t kernel_size, int64_t stride, int64_t padding)
      : Window(kernel_size, stride, padding, padding, 1) {}

  size_t span() const { return (kernel_size - 1) * dilation + 1; }
  Extent output(Extent input) const;
  // The part of an axis that it covers at one of its places.
  std::pair<size_t, size_t> covered(size_t place, size_t length) const {
    const size_t start = place * stride;
    return {std::max(start, padding) - padding, std::min(start + span() - padding, length)};
  }
};

// NCHW is [channels, height, width].
void to_nchwc(const Context& context, Floats nchw, size_t channels, size_t pixels,
              MutableFloats output);
// Each block comes with the number of its channels that count.
void to_nchw(const Context& context, const NchwcView& input, const std::vector<size_t>& channels,
             MutableFloats output);

}  // namespace halfbox
