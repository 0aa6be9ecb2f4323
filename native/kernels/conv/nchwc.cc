#include "kernels/conv/nchwc.h"

#include "kernels/vector_loops.h"

namespace halfbox {

Window::Window(int64_t kernel_size, int64_t stride, int64_t padding, int64_t end_padding,
               int64_t dilation)
    : kernel_size(kernel_size),
      stride(stride),
      padding(padding),
      end_padding(end_padding),
      dilation(dilation) {
  constexpr int64_t kMaxKernelSize = 15;
  constexpr int64_t kMaxDilation = 32;
  require(kernel_size >= 1 && kernel_size <= kMaxKernelSize && (stride == 1 || stride == 2) &&
              dilation >= 1 && dilation <= kMaxDilation && std::min(padding, end_padding) >= 0 &&
              static_cast<size_t>(std::max(padding, end_padding)) < span(),
          "a window has a kernel size up to ", kMaxKernelSize, ", a dilation up to ", kMaxDilation,
          ", less padding than it spans, and a stride of 1 or 2");
}

Extent Window::output(Extent input) const {
  const size_t added = padding + end_padding;
  require(input.pixels() > 0 && std::min(input.height, input.width) + added >= span(),
          "the input is smaller than the window");
  return {(input.height + added - span()) / stride + 1,
          (input.width + added - span()) / stride + 1};
}

void to_nchwc(const Context& context, Floats nchw, size_t channels, size_t pixels,
              MutableFloats output) {
  context.split(blocks_for(channels), pixels * kBlock, [&](size_t begin, size_t end) {
    for (size_t block = begin; block < end; ++block) {
      const size_t count = std::min(kBlock, channels - block * kBlock);
      const Floats source = nchw + block * kBlock * pixels;
      const MutableFloats target = output + block * kBlock * pixels;
      size_t pixel =
          context.loops ? context.loops->conv.nchw_to_block(source, pixels, count, target) : 0;
      for (; pixel < pixels; ++pixel) {
        for (size_t c = 0; c < kBlock; ++c)
          target.set(pixel * kBlock + c, c < count ? source[c * pixels + pixel] : 0);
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
      const Floats source = input.block(block);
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

}  // namespace halfbox
