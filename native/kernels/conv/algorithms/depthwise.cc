// Each output channel reads only the input channel in its own lane.
#include "kernels/conv/algorithms/pack.h"
#include "kernels/conv/algorithms/runs.h"

namespace halfbox {
namespace {

bool supports(const ConvSpec& spec) { return spec.depthwise; }

void write_row(const ConvLoops& loops, const ConvJob& job, const float* const* rows,
               size_t first_pixel) {
  const ConvSpec& spec = job.spec;
  const size_t kernel_size = spec.window.kernel_size;
  const size_t pixels = job.output_extent.width;
  for (size_t block = 0; block < spec.output_blocks(); ++block) {
    loops.multiply_depthwise(
        {rows + block * kernel_size, kernel_size, kernel_size, kBlock * spec.window.stride, pixels,
         &job.packed.weights[block * spec.taps() * kBlock], &job.packed.bias[block * kBlock], 1,
         job.output_at(block, first_pixel)});
    finish_run(loops, job, block, first_pixel, pixels);
  }
}

void run(const Context& context, const ConvJob& job) { slide_window(context, job, write_row); }

}  // namespace

const ConvAlgorithm kDepthwiseConv{"depthwise", supports, pack_by_channel, run};

}  // namespace halfbox
