// A 1 × 1 kernel of stride 1 has no padding, so it reads the input in place, as one long row.
#include "kernels/conv/algorithms/pointwise.h"

#include "kernels/conv/algorithms/pack.h"
#include "kernels/conv/algorithms/scratch.h"
#include "kernels/conv/algorithms/share.h"
#include "kernels/vector_loops.h"

namespace halfbox {
namespace {

bool supports(const ConvSpec& spec) {
  return spec.is_dense_nchwc() && spec.window.kernel_size == 1 && spec.window.stride == 1;
}

// Multiples of the tiles' widths.
constexpr size_t kUnit = 12;
constexpr size_t kRun = 48;

void run(const Context& context, const ConvJob& job) {
  const Units units{(job.input.extent.pixels() + kUnit - 1) / kUnit, kRun / kUnit / 2,
                    kUnit * job.packed.matrices[0].size()};
  share(context, job, units, [&](const Share& own) {
    const size_t begin = own.begin * kUnit;
    multiply_pixels(context.loops->conv, job, begin,
                    std::min(own.end * kUnit, job.input.extent.pixels()),
                    job.target(own.channels, begin));
  });
}

}  // namespace

void multiply_pixels(const ConvLoops& loops, const ConvJob& job, size_t begin, size_t end,
                     Target target) {
  const ConvInput& input = job.input;
  std::vector<const void*> rows(job.spec.input_blocks());
  const bool widens = input.type == FloatType::kFloat16 && !job.spec.is_int16();
  constexpr size_t kRowSize = (2 * kRun + 1) * kBlock;
  float* wide = widens ? scratch<float, Scratch::kRow>(rows.size() * kRowSize) : nullptr;
  for (size_t first = begin; first < end;) {
    // A short last run would read all the weights for little, so it joins the one before.
    const size_t pixels = end - first < kRun * 3 / 2 ? end - first : kRun;
    for (size_t i = 0; i < rows.size(); ++i) {
      const Floats row = input.block(i) + first * kBlock;
      if (widens) loops.widen(row, pixels * kBlock, wide + i * kRowSize);
      rows[i] = widens ? wide + i * kRowSize : row.data;
    }
    const FloatType type = widens ? FloatType::kFloat32 : input.type;
    job.packed.matrices[0].multiply(
        loops,
        {rows.data(), rows.size(), kBlock, kBlock, pixels, type, job.spec.block_channels.data()},
        target);
    target.first_pixel += pixels;
    first += pixels;
  }
}

const ConvAlgorithm kPointwiseConv{"pointwise", supports, pack_by_block, run};

}  // namespace halfbox
