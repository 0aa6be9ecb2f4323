// The general case: any kernel size and stride, from NCHWc.
#include "kernels/conv/algorithms/pack.h"
#include "kernels/conv/algorithms/runs.h"

namespace halfbox {
namespace {

bool supports(const ConvSpec& spec) { return spec.is_dense_nchwc(); }

void write_row(const ConvLoops& loops, const ConvJob& job, const float* const* rows,
               size_t first_pixel) {
  const Window& window = job.spec.window;
  const Product product{rows, job.spec.input_blocks() * window.kernel_size,
                        kBlock * window.kernel_size, kBlock * window.stride,
                        job.output_extent.width};
  write_run(loops, job, product, first_pixel);
}

void run(const Context& context, const ConvJob& job) { slide_window(context, job, write_row); }

}  // namespace

const ConvAlgorithm kDirectConv{"direct", supports, pack_by_block, run};

}  // namespace halfbox
