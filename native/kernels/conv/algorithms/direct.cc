// The general case: any window, row by row. A network's first layer reads the image as NCHW, since
// its few channels would not fill a block.
#include "kernels/conv/algorithms/pack.h"
#include "kernels/conv/algorithms/padded_rows.h"
#include "kernels/conv/algorithms/share.h"

namespace halfbox {
namespace {

void write_rows(const VectorLoops& loops, const ConvJob& job, const Share& own) {
  const ConvSpec& spec = job.spec;
  const Window& window = spec.window;
  const size_t sources = spec.reads_nchw() ? spec.channels_per_output() : spec.input_blocks();
  const size_t pixel_size = spec.reads_nchw() ? 1 : kBlock;
  // Neighbouring taps are one stretch of memory, unless a dilation or a part block leaves gaps.
  const bool has_part_block = !spec.reads_nchw() && spec.channels_per_output() < sources * kBlock;
  const size_t stretches = window.dilation == 1 && !has_part_block ? 1 : window.kernel_size;
  std::vector<size_t> used;
  for (size_t i = 0; has_part_block && i < sources; ++i)
    used.insert(used.end(), spec.taps(), spec.block_channels[i]);
  const size_t step = window.stride * pixel_size;
  const size_t width = job.output_extent.width;
  const size_t longest_run = spec.is_int16() && !spec.reads_nchw() ? kMostInt16Pixels / 2 : width;
  PaddedRows padded(float_rows(loops, job), window, job.input.extent, sources);
  std::vector<const void*> starts(sources * window.kernel_size * stretches);
  for (size_t y = own.begin; y < own.end; ++y) {
    const void* const* rows = padded.under(y);
    for (size_t x = 0; x < width; x += longest_run) {
      const void** start = starts.data();
      for (size_t row = 0; row < sources * window.kernel_size; ++row) {
        for (size_t tap = 0; tap < stretches; ++tap)
          *start++ =
              static_cast<const float*>(rows[row]) + x * step + tap * window.dilation * pixel_size;
      }
      const Patches patches{starts.data(),
                            starts.size(),
                            window.kernel_size / stretches * pixel_size,
                            step,
                            std::min(longest_run, width - x),
                            FloatType::kFloat32,
                            has_part_block ? used.data() : nullptr};
      job.packed.matrices[0].multiply(loops.conv, patches, job.target(own.channels, y * width + x));
    }
  }
}

void run(const Context& context, const ConvJob& job) {
  const Extent to = job.output_extent;
  const Units rows{to.height, 2, to.width * job.packed.matrices[0].size()};
  share(context, job, rows, [&](const Share& own) { write_rows(*context.loops, job, own); });
}

bool reads_nchw(const ConvSpec& spec) { return spec.reads_nchw() && !spec.quantised; }
bool is_dense_nchwc(const ConvSpec& spec) { return spec.is_dense_nchwc(); }

}  // namespace

const ConvAlgorithm kFirstLayerConv{"first layer", reads_nchw, pack_by_channel, run};
const ConvAlgorithm kDirectConv{"direct", is_dense_nchwc, pack_by_block, run};

}  // namespace halfbox
