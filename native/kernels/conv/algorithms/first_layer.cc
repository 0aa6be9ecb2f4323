// A network's first layer reads the image as NCHW, since its few channels would not fill a block.
#include "kernels/conv/algorithms/pack.h"
#include "kernels/conv/algorithms/runs.h"

namespace halfbox {
namespace {

bool supports(const ConvSpec& spec) { return spec.reads_nchw(); }

void write_row(const ConvLoops& loops, const ConvJob& job, const float* const* rows,
               size_t first_pixel) {
  const Window& window = job.spec.window;
  const Product product{rows, job.spec.channels_per_output() * window.kernel_size,
                        window.kernel_size, window.stride, job.output_extent.width};
  write_run(loops, job, product, first_pixel);
}

void run(const Context& context, const ConvJob& job) { slide_window(context, job, write_row); }

}  // namespace

const ConvAlgorithm kFirstLayerConv{"first layer", supports, pack_by_channel, run};

}  // namespace halfbox
