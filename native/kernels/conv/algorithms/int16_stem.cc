// A first layer of stride 2 in 16-bit integers. An image's values are alike in size, so one scale
// serves them all, and a row is rounded once for every window that covers it.
#include <cmath>

#include "kernels/conv/algorithms/pack.h"
#include "kernels/conv/algorithms/scratch.h"
#include "kernels/conv/algorithms/share.h"
#include "kernels/vector_loops.h"

namespace halfbox {
namespace {

constexpr float kLargestPixel = 8191;
// The most that an output's weights sum to, in magnitude. With its rounding, this times
// kLargestPixel stays below 2^31.
constexpr float kWeightsTotal = 257000;
constexpr float kLargestWeight = 32767;
// A channel whose mean is further below the image's largest value would be rounded too coarsely.
constexpr float kMostSpread = 32;

bool supports(const ConvSpec& spec) {
  return spec.reads_nchw() && spec.is_int16() && spec.window.stride == 2 &&
         spec.window.dilation == 1;
}

size_t pairs_per_row(const Window& window) { return (window.kernel_size + 1) / 2; }

// It keeps the weights in fp32 too, for an image that integers do not suit.
PackedWeights pack(const ConvSpec& spec, const PlainWeights& plain) {
  PackedWeights packed = pack_by_channel(spec, plain);
  const size_t size = spec.window.kernel_size;
  const size_t rows = spec.channels_per_output() * size;
  const size_t depth = pairs_per_row(spec.window);
  packed.scales.resize(spec.output_blocks() * kBlock);
  packed.units.resize(packed.scales.size() * rows * depth);
  for (size_t o = 0; o < packed.scales.size(); ++o) {
    const auto at = [&](size_t per_row, size_t row, size_t column) {
      return ((o / kBlock * rows + row) * per_row + column) * kBlock + o % kBlock;
    };
    const auto weight = [&](size_t row, size_t column) {
      return column < size ? packed.matrices[0].floats()[at(size, row, column)] : 0;
    };
    float total = 0;
    float largest = 0;
    for (size_t i = 0; i < rows * size; ++i) {
      total += std::abs(weight(i / size, i % size));
      largest = std::max(largest, std::abs(weight(i / size, i % size)));
    }
    packed.scales[o] = std::max(total / kWeightsTotal, largest / kLargestWeight);
    const float factor = packed.scales[o] > 1e-24F ? 1 / packed.scales[o] : 0;
    for (size_t i = 0; i < rows * depth; ++i) {
      const auto [row, pair] = std::pair(i / depth, i % depth);
      packed.units[at(depth, row, pair)] =
          int16_pair(weight(row, 2 * pair) * factor, weight(row, 2 * pair + 1) * factor);
    }
  }
  return packed;
}

// The image's largest magnitude, or nothing if it has an outlier or a value that is not finite.
std::optional<float> usual_range(const Context& context, const ConvJob& job) {
  const size_t pixels = job.input.extent.pixels();
  std::vector<Magnitudes> channels(job.spec.channels_per_output());
  context.split(channels.size(), pixels, [&](size_t begin, size_t end) {
    for (size_t c = begin; c < end; ++c)
      channels[c] = context.loops->conv.measure(job.input.nchw + c * pixels, pixels);
  });
  float largest = 0;
  for (const Magnitudes& channel : channels) largest = std::max(largest, channel.largest);
  for (const Magnitudes& channel : channels) {
    const float mean = channel.sum / static_cast<float>(pixels);
    if (!std::isfinite(mean) || mean < 1e-20F || largest > mean * kMostSpread) return std::nullopt;
  }
  return largest;
}

void write_rows(const ConvLoops& loops, const ConvJob& job, const Share& own, float range) {
  const Window& window = job.spec.window;
  const Extent from = job.input.extent;
  const size_t width = job.output_extent.width;
  const size_t size = window.kernel_size;
  const size_t depth = pairs_per_row(window);
  std::vector<const int32_t*> rows(job.spec.channels_per_output() * size);
  // A row goes in the slot of the one that the window has left. Its padding stays zero.
  const size_t slot_size = std::max(width + depth, (window.padding + from.width + 1) / 2);
  int32_t* slots = scratch<int32_t, Scratch::kPatches>(rows.size() * slot_size);
  std::fill_n(slots, rows.size() * slot_size, 0);
  AlignedVector<float> scales = job.packed.scales;
  for (float& scale : scales) scale *= range / kLargestPixel;

  for (size_t y = own.begin; y < own.end; ++y) {
    for (size_t i = 0; i < rows.size(); ++i) {
      const auto [channel, down] = std::pair(i / size, i % size);
      int32_t* slot = slots + (channel * size + (2 * y + down) % size) * slot_size;
      rows[i] = slot;
      if (y > own.begin && down + 2 < size) continue;
      // Above the input this wraps around, and so is outside it too.
      const size_t source = 2 * y + down - window.padding;
      if (source >= from.height) {
        std::fill_n(slot, slot_size, 0);
        continue;
      }
      loops.round_to_int16(job.input.nchw + (channel * from.height + source) * from.width,
                           from.width, kLargestPixel / range,
                           reinterpret_cast<int16_t*>(slot) + window.padding);
    }
    loops.int16.multiply_stem({rows.data(), rows.size(), depth, width, job.packed.units.data(),
                               scales.data(), job.target(own.channels, y * width)});
  }
}

void run(const Context& context, const ConvJob& job) {
  const std::optional<float> range = usual_range(context, job);
  if (!range) return kFirstLayerConv.run(context, job);
  const Extent to = job.output_extent;
  const Units rows{to.height, 4, to.width * job.packed.matrices[0].size()};
  share(context, job, rows,
        [&](const Share& own) { write_rows(context.loops->conv, job, own, *range); });
}

}  // namespace

const ConvAlgorithm kInt16StemConv{"int16 stem", supports, pack, run};

}  // namespace halfbox
