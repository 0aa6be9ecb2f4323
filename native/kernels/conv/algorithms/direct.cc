// The general case: any window, row by row. A network's first layer reads the image as NCHW, since
// its few channels would not fill a block.
#include "kernels/conv/algorithms/pack.h"
#include "kernels/conv/algorithms/padded_rows.h"

namespace halfbox {
namespace {

void write_rows(const VectorLoops& loops, const ConvJob& job, size_t first_y, size_t end_y) {
  const ConvSpec& spec = job.spec;
  const Window& window = spec.window;
  const size_t sources = spec.reads_nchw() ? spec.channels_per_output() : spec.input_blocks();
  const size_t pixel_size = spec.reads_nchw() ? 1 : kBlock;
  // Neighbouring taps are one stretch of memory, unless the window is dilated.
  const size_t stretches = window.dilation == 1 ? 1 : window.kernel_size;
  const size_t step = window.stride * pixel_size;
  const size_t width = job.output_extent.width;
  const size_t longest_run = spec.is_int16() ? kMostInt16Pixels / 2 : width;
  PaddedRows padded(loops, job, sources);
  std::vector<const void*> starts(sources * window.kernel_size * stretches);
  for (size_t y = first_y; y < end_y; ++y) {
    const float* const* rows = padded.under(y);
    for (size_t x = 0; x < width; x += longest_run) {
      const void** start = starts.data();
      for (size_t row = 0; row < sources * window.kernel_size; ++row) {
        for (size_t tap = 0; tap < stretches; ++tap)
          *start++ = rows[row] + x * step + tap * window.dilation * pixel_size;
      }
      const Patches patches{starts.data(), starts.size(), window.kernel_size / stretches * pixel_size,
                            step, std::min(longest_run, width - x)};
      job.packed.matrices[0].multiply(loops.conv, patches, job.target(y * width + x));
    }
  }
}

void run(const Context& context, const ConvJob& job) {
  const Extent to = job.output_extent;
  // Each task fills its own rows first, so it should have several.
  constexpr size_t kBand = 4;
  const size_t bands = (to.height + kBand - 1) / kBand;
  const size_t band_cost = kBand * to.width * job.packed.matrices[0].size() / kBlock;
  context.split(bands, band_cost, [&](size_t begin, size_t end) {
    write_rows(*context.loops, job, begin * to.height / bands, end * to.height / bands);
  });
}

bool reads_nchw(const ConvSpec& spec) { return spec.reads_nchw(); }
bool is_dense_nchwc(const ConvSpec& spec) { return spec.is_dense_nchwc(); }

}  // namespace

const ConvAlgorithm kFirstLayerConv{"first layer", reads_nchw, pack_by_channel, run};
const ConvAlgorithm kDirectConv{"direct", is_dense_nchwc, pack_by_block, run};

}  // namespace halfbox
