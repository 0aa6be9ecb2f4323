// A quantised dense layer, with any window. Its sums are exact.
#include "kernels/conv/algorithms/pack.h"
#include "kernels/conv/algorithms/padded_rows.h"
#include "kernels/conv/algorithms/scratch.h"
#include "kernels/conv/algorithms/share.h"

namespace halfbox {
namespace {

// A multiple of every tile's width. With four blocks, its sums take 12 kB.
constexpr size_t kRun = 48;
constexpr size_t kRunChannels = 4 * kBlock;

bool supports(const ConvSpec& spec) { return spec.quantised && !spec.depthwise; }

bool is_widened(const ConvSpec& spec) { return spec.arithmetic == ConvArithmetic::kWidenedInt8; }

PackedWeights pack(const ConvSpec& spec, const PlainWeights& plain) {
  PackedWeights packed = pack_channels(spec, plain);
  const AlignedVector<float> ordered =
      spec.reads_nchw() ? order_by_pixel(spec, plain) : order_by_block(spec, plain);
  append_units(ordered, is_widened(spec) ? 2 : 4, packed.units);
  packed.totals.resize(packed.bias.size());
  const size_t per_block = ordered.size() / spec.output_blocks();
  for (size_t block = 0; block < spec.output_blocks(); ++block) {
    for (size_t at = block * per_block; at < (block + 1) * per_block; at += kBlock) {
      for (size_t o = 0; o < kBlock; ++o)
        packed.totals[block * kBlock + o] += static_cast<int32_t>(ordered[at + o]);
    }
  }
  return packed;
}

class Worker {
 public:
  Worker(const VectorLoops& loops, const ConvJob& job, const Share& own)
      : loops_(loops),
        job_(job),
        spec_(job.spec),
        own_(own),
        pixel_units_((spec_.reads_nchw() ? 1 : 4) * (is_widened(spec_) ? 2 : 1)),
        sums_(scratch<int32_t, Scratch::kSums>(2 * kRun * (kRunChannels + kBlock))) {
    // Bytes still have their zero point in them, which adds the same to each of a channel's sums.
    if (is_widened(spec_)) return;
    offsets_ = job.packed.totals;
    for (int32_t& offset : offsets_)
      offset *= loops.conv.int8.quad_shift - spec_.quantised->input.zero;
  }

  // A 1 × 1 kernel of stride 1 reads its input as one long row, in units of 12 pixels.
  void write_pixels() const {
    std::vector<const void*> rows(spec_.input_blocks());
    constexpr size_t kRowSize = (2 * kRun + 2) * kBlock;
    int16_t* wide =
        is_widened(spec_) ? scratch<int16_t, Scratch::kInput>(rows.size() * kRowSize) : nullptr;
    for_each_run(own_.begin * 12, std::min(own_.end * 12, job_.input.extent.pixels()),
                 [&](size_t first, size_t pixels) {
                   for (size_t i = 0; i < rows.size(); ++i) {
                     const uint8_t* bytes = job_.input.bytes(i) + first * kBlock;
                     if (wide)
                       loops_.conv.int8.widen(bytes, pixels * kBlock, spec_.quantised->input.zero,
                                              wide + i * kRowSize);
                     rows[i] = wide ? static_cast<const void*>(wide + i * kRowSize) : bytes;
                   }
                   write_run(rows, pixel_units_, first, pixels);
                 });
  }

  void write_rows() const {
    const Window& window = spec_.window;
    const size_t sources = std::max<size_t>(spec_.input_blocks(), 1);
    // Neighbouring taps are one stretch of memory, unless the window is dilated.
    const size_t stretches = window.dilation == 1 ? 1 : window.kernel_size;
    const size_t width = job_.output_extent.width;
    PaddedRows padded(integer_rows(loops_, job_), window, job_.input.extent, sources);
    std::vector<const void*> starts(sources * window.kernel_size * stretches);
    for (size_t y = own_.begin; y < own_.end; ++y) {
      const void* const* rows = padded.under(y);
      for_each_run(0, width, [&](size_t x, size_t pixels) {
        const void** start = starts.data();
        for (size_t row = 0; row < sources * window.kernel_size; ++row) {
          for (size_t tap = 0; tap < stretches; ++tap)
            *start++ = static_cast<const int32_t*>(rows[row]) +
                       (x * window.stride + tap * window.dilation) * pixel_units_;
        }
        write_run(starts, window.kernel_size / stretches * pixel_units_, y * width + x, pixels);
      });
    }
  }

 private:
  // A short last run would read all the weights for little, so it joins the one before.
  template <class Write>
  static void for_each_run(size_t first, size_t end, const Write& write) {
    while (first < end) {
      const size_t pixels = end - first < kRun * 3 / 2 ? end - first : kRun;
      write(first, pixels);
      first += pixels;
    }
  }

  void write_run(const std::vector<const void*>& rows, size_t depth, size_t first_pixel,
                 size_t pixels) const {
    const Int8Loops& loops = loops_.conv.int8;
    const auto multiply = is_widened(spec_) ? loops.multiply_pairs : loops.multiply_quads;
    for (size_t first = own_.channels.first; first < own_.channels.end;) {
      const size_t left = own_.channels.end - first;
      const Channels some{first, first + (left <= kRunChannels + kBlock ? left : kRunChannels)};
      multiply({rows.data(), rows.size(), depth, spec_.window.stride * pixel_units_,
                !spec_.reads_nchw(), pixels, job_.packed.units.data(),
                offsets_.empty() ? nullptr : offsets_.data(), some, sums_});
      for (size_t block = some.first_block(); block < some.end_block(); ++block) {
        const int32_t* sums = sums_ + (block - some.first_block()) * pixels * kBlock;
        loops.finish(job_.finishing(sums, SumType::kInt32, block, first_pixel, pixels));
      }
      first = some.end;
    }
  }

  const VectorLoops& loops_;
  const ConvJob& job_;
  const ConvSpec& spec_;
  const Share& own_;
  size_t pixel_units_;
  int32_t* sums_;
  AlignedVector<int32_t> offsets_;
};

void run(const Context& context, const ConvJob& job) {
  const ConvSpec& spec = job.spec;
  require(is_widened(spec) || context.loops->conv.int8.multiply_quads,
          "this processor has no dot product of bytes");
  const Extent to = job.output_extent;
  const size_t cost = job.packed.units.size() * 2;
  if (spec.taps() == 1 && spec.window.stride == 1 && !spec.reads_nchw()) {
    share(context, job, {(to.pixels() + 11) / 12, 2, 12 * cost},
          [&](const Share& own) { Worker(*context.loops, job, own).write_pixels(); });
  } else {
    share(context, job, {to.height, 2, to.width * cost},
          [&](const Share& own) { Worker(*context.loops, job, own).write_rows(); });
  }
}

}  // namespace

const ConvAlgorithm kInt8Conv{"int8", supports, pack, run};

}  // namespace halfbox
