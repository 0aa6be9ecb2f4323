// A 1 × 1 kernel of stride 1 has no padding, so it reads the input in place, as one long row.
#include "kernels/conv/algorithms/pack.h"
#include "kernels/conv/algorithms/runs.h"

namespace halfbox {
namespace {

bool supports(const ConvSpec& spec) {
  return spec.is_dense_nchwc() && spec.window.kernel_size == 1 && spec.window.stride == 1;
}

void run(const Context& context, const ConvJob& job) {
  // A multiple of every tile's width.
  constexpr size_t kRun = 48;
  const size_t pixels = job.input.extent.pixels();
  const size_t runs = (pixels + kRun - 1) / kRun;
  context.split(runs, kRun * job.packed.weights.size() / kBlock, [&](size_t begin, size_t end) {
    std::vector<const float*> rows(job.spec.input_blocks());
    for (size_t first = begin * kRun; first < end * kRun; first += kRun) {
      for (size_t i = 0; i < rows.size(); ++i) rows[i] = job.input.blocks[i] + first * kBlock;
      const Product product{rows.data(), rows.size(), kBlock, kBlock,
                            std::min(kRun, pixels - first)};
      write_run(context.loops->conv, job, product, first);
    }
  });
}

}  // namespace

const ConvAlgorithm kPointwiseConv{"pointwise", supports, pack_by_block, run};

}  // namespace halfbox
