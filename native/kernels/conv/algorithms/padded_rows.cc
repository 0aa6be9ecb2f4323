#include "kernels/conv/algorithms/padded_rows.h"

#include "kernels/conv/algorithms/scratch.h"

namespace halfbox {
namespace {

constexpr size_t kCacheLine = 64;

// An odd number of cache lines, so that the rows' pixels fall in different sets.
size_t slot_size_for(size_t bytes) {
  return ((bytes + kCacheLine - 1) / kCacheLine | 1) * kCacheLine;
}

// One row's bytes, where they lie or else in `spare`.
const uint8_t* byte_row(const Int8Loops& loops, const ConvJob& job, size_t source, size_t y,
                        uint8_t* spare) {
  const Extent extent = job.input.extent;
  if (!job.spec.reads_nchw()) return job.input.bytes(source) + y * extent.width * kBlock;
  const QuantisedLayer& layer = *job.spec.quantised;
  const size_t offset = y * extent.width * (layer.has_byte_planes ? 1 : sizeof(float));
  loops.interleave({static_cast<const char*>(job.input.nchw.data) + offset, extent.pixels(),
                    job.spec.channels_per_output(), extent.width,
                    layer.has_byte_planes ? std::nullopt : std::optional(layer.input)},
                   spare);
  return spare;
}

}  // namespace

RowFormat float_rows(const VectorLoops& loops, const ConvJob& job) {
  const ConvInput& input = job.input;
  const size_t width = input.extent.width;
  if (job.spec.reads_nchw()) {
    return {sizeof(float), 0, [&, width](size_t source, size_t y, void* target) {
              loops.convert(input.nchw + source * input.extent.pixels() + y * width, width,
                            MutableFloats{target});
            }};
  }
  if (!job.spec.quantised) {
    return {kBlock * sizeof(float), 0, [&, width](size_t source, size_t y, void* target) {
              loops.conv.widen(input.block(source) + y * width * kBlock, width * kBlock,
                               static_cast<float*>(target));
            }};
  }
  return {kBlock * sizeof(float), 0, [&, width](size_t source, size_t y, void* target) {
            loops.conv.int8.widen_to_floats(input.bytes(source) + y * width * kBlock,
                                            width * kBlock, job.spec.quantised->input.zero,
                                            static_cast<float*>(target));
          }};
}

RowFormat integer_rows(const VectorLoops& loops, const ConvJob& job) {
  const Int8Loops& int8 = loops.conv.int8;
  const size_t pixel_size = job.spec.reads_nchw() ? 4 : kBlock;
  const size_t size = job.input.extent.width * pixel_size;
  const int32_t zero = job.spec.quantised->input.zero;
  if (job.spec.arithmetic == ConvArithmetic::kInt8) {
    return {pixel_size, static_cast<uint8_t>(zero),
            [&, size](size_t source, size_t y, void* target) {
              const uint8_t* row = byte_row(int8, job, source, y, static_cast<uint8_t*>(target));
              if (row != target) std::memcpy(target, row, size);
            }};
  }
  uint8_t* spare = scratch<uint8_t, Scratch::kRow>(size);
  return {pixel_size * sizeof(int16_t), 0,
          [&, size, zero, spare](size_t source, size_t y, void* target) {
            int8.widen(byte_row(int8, job, source, y, spare), size, zero,
                       static_cast<int16_t*>(target));
          }};
}

PaddedRows::PaddedRows(RowFormat format, const Window& window, Extent input, size_t sources)
    : format_(std::move(format)),
      window_(window),
      input_(input),
      sources_(sources),
      slot_size_(
          slot_size_for((window.padding + input.width + window.end_padding) * format_.pixel_bytes)),
      rows_(sources * window.kernel_size),
      memory_(scratch<uint8_t, Scratch::kInput>(sources * window.span() * slot_size_)) {
  const size_t pixel = format_.pixel_bytes;
  for (size_t slot = 0; slot < sources * window.span(); ++slot) {
    uint8_t* row = memory_ + slot * slot_size_;
    std::fill_n(row, window.padding * pixel, format_.padding);
    std::fill_n(row + (window.padding + input.width) * pixel, window.end_padding * pixel,
                format_.padding);
  }
}

void PaddedRows::restart(size_t first_source) {
  first_source_ = first_source;
  next_y_ = 0;
}

const void* const* PaddedRows::under(size_t output_y) {
  const size_t span = window_.span();
  const size_t top = output_y * window_.stride;
  const size_t top_slot = top % span;
  const void** row = rows_.data();
  for (size_t i = 0; i < sources_; ++i) {
    const auto slot_at = [&](size_t down) {
      const size_t slot = top_slot + down;
      return memory_ + (i * span + (slot < span ? slot : slot - span)) * slot_size_;
    };
    for (size_t y = std::max(top, next_y_); y < top + span; ++y) {
      uint8_t* target = slot_at(y - top) + window_.padding * format_.pixel_bytes;
      // Above the input this wraps around, and so is outside it too.
      if (y - window_.padding < input_.height) {
        format_.copy(first_source_ + i, y - window_.padding, target);
      } else {
        std::fill_n(target, input_.width * format_.pixel_bytes, format_.padding);
      }
    }
    for (size_t down = 0; down < span; down += window_.dilation) *row++ = slot_at(down);
  }
  next_y_ = top + span;
  return rows_.data();
}

}  // namespace halfbox
