// Each output channel reads only the input channel in its own lane.
#include "kernels/conv/algorithms/pack.h"
#include "kernels/conv/algorithms/padded_rows.h"
#include "kernels/conv/algorithms/scratch.h"

namespace halfbox {
namespace {

bool supports(const ConvSpec& spec) { return spec.depthwise; }

// Block by block, so that only one block's rows need to stay in the cache.
void run(const Context& context, const ConvJob& job) {
  const ConvSpec& spec = job.spec;
  const Extent to = job.output_extent;
  const float* weights = job.packed.matrices[0].floats();
  const size_t row_cost = to.width * (spec.taps() + 4) * kBlock;
  context.split(spec.output_blocks() * to.height, row_cost, [&](size_t begin, size_t end) {
    const ConvLoops& loops = context.loops->conv;
    PaddedRows padded(float_rows(*context.loops, job), spec.window, job.input.extent, 1);
    Target target = job.target(job.all_channels(), 0);
    // A quantised layer's sums are whole numbers that floats hold exactly. Each row's go here
    // first.
    float* sums = spec.quantised ? scratch<float, Scratch::kSums>(to.width * kBlock) : nullptr;
    if (sums) target = {{sums}, 0, job.all_channels()};
    for (size_t block = begin / to.height; block * to.height < end; ++block) {
      padded.restart(block);
      const size_t first = block * to.height;
      for (size_t y = std::max(begin, first) - first; y < std::min(end - first, to.height); ++y) {
        target.first_pixel = sums ? 0 : y * to.width;
        loops.multiply_depthwise({padded.under(y), spec.window, to.width,
                                  weights + block * spec.taps() * kBlock, block, target});
        if (sums)
          loops.int8.finish(job.finishing(sums, SumType::kFloat32, block, y * to.width, to.width));
      }
    }
  });
}

}  // namespace

const ConvAlgorithm kDepthwiseConv{"depthwise", supports, pack_by_channel, run};

}  // namespace halfbox
