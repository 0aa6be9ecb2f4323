#include "kernels/conv/nchwc.h"

#include <cstring>

#include "kernels/vector_loops.h"

namespace halfbox {
namespace {

void raise(const Context& context, float* highest, const float* values, size_t count) {
  if (context.loops) return context.loops->raise(highest, Floats{values}, count);
  for (size_t i = 0; i < count; ++i) highest[i] = values[i] > highest[i] ? values[i] : highest[i];
}

}  // namespace

Window::Window(int64_t kernel_size, int64_t stride, int64_t padding)
    : kernel_size(kernel_size), stride(stride), padding(padding) {
  constexpr int64_t kMaxKernelSize = 15;
  require(kernel_size >= 1 && kernel_size <= kMaxKernelSize && padding >= 0 &&
              padding < kernel_size && (stride == 1 || stride == 2),
          "a window has a kernel size up to ", kMaxKernelSize,
          ", less padding, and a stride of 1 or 2");
}

Extent Window::output(Extent input) const {
  require(input.pixels() > 0 && std::min(input.height, input.width) + 2 * padding >= kernel_size,
          "the input is smaller than the window");
  return {(input.height + 2 * padding - kernel_size) / stride + 1,
          (input.width + 2 * padding - kernel_size) / stride + 1};
}

void to_nchwc(const Context& context, Floats nchw, size_t channels, size_t pixels, float* output) {
  context.split(blocks_for(channels), pixels * kBlock, [&](size_t begin, size_t end) {
    for (size_t block = begin; block < end; ++block) {
      const size_t count = std::min(kBlock, channels - block * kBlock);
      const Floats source = nchw + block * kBlock * pixels;
      float* target = output + block * kBlock * pixels;
      for (size_t pixel = 0; pixel < pixels; ++pixel) {
        for (size_t c = 0; c < kBlock; ++c) *target++ = c < count ? source[c * pixels + pixel] : 0;
      }
    }
  });
}

void to_nchw(const Context& context, const NchwcView& input, const std::vector<size_t>& channels,
             MutableFloats output) {
  const size_t pixels = input.extent.pixels();
  std::vector<size_t> first_channel{0};
  for (const size_t count : channels) first_channel.push_back(first_channel.back() + count);
  context.split(channels.size(), pixels * kBlock, [&](size_t begin, size_t end) {
    for (size_t block = begin; block < end; ++block) {
      const MutableFloats nchw = output + first_channel[block] * pixels;
      const float* source = input.blocks[block];
      size_t pixel = context.loops
                         ? context.loops->conv.block_to_nchw(source, pixels, channels[block], nchw)
                         : 0;
      for (; pixel < pixels; ++pixel) {
        for (size_t c = 0; c < channels[block]; ++c)
          nchw.set(c * pixels + pixel, source[pixel * kBlock + c]);
      }
    }
  });
}

void max_pool(const Context& context, const NchwcView& input, const Window& window, float* output) {
  const Extent from = input.extent;
  const Extent to = window.output(from);
  const size_t row_size = to.width * kBlock;
  const size_t block_cost = from.pixels() * kBlock * window.kernel_size;
  context.split(input.blocks.size(), block_cost, [&](size_t begin, size_t end) {
    std::vector<float> column_highest((from.width + 2 * window.padding) * kBlock);
    for (size_t row = begin * to.height; row < end * to.height; ++row) {
      std::fill(column_highest.begin(), column_highest.end(), kRemovedScore);
      for (size_t tap = 0; tap < window.kernel_size; ++tap) {
        // Above the input this wraps around, and so is outside it too.
        const size_t y = row % to.height + tap - window.padding;
        if (y >= from.height) continue;
        raise(context, &column_highest[window.padding * kBlock],
              input.blocks[row / to.height] + y * from.width * kBlock, from.width * kBlock);
      }
      float* target = output + row * row_size;
      std::copy_n(column_highest.begin(), row_size, target);
      for (size_t tap = 1; tap < window.kernel_size; ++tap) {
        raise(context, target, &column_highest[tap * kBlock], row_size);
      }
    }
  });
}

void double_size(const Context& context, const NchwcView& input, float* output) {
  const Extent from = input.extent;
  const size_t row_size = 2 * from.width * kBlock;
  context.split(input.blocks.size() * from.height, row_size, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) {
      const float* source = input.blocks[row / from.height] + row % from.height * row_size / 2;
      float* target = output + 2 * row * row_size;
      for (size_t x = 0; x < 2 * from.width; ++x) {
        std::memcpy(target + x * kBlock, source + x / 2 * kBlock, kBlock * sizeof(float));
      }
      std::memcpy(target + row_size, target, row_size * sizeof(float));
    }
  });
}

}  // namespace halfbox
