#include "kernels/conv/pair.h"

#include "kernels/conv/algorithms/padded_rows.h"
#include "kernels/conv/algorithms/pointwise.h"
#include "kernels/conv/algorithms/share.h"

namespace halfbox {
namespace {

void write_rows(const ConvLoops& loops, const ConvJob& pointwise, const ConvJob& depthwise,
                const Share& own) {
  const ConvSpec& spec = depthwise.spec;
  const Extent from = pointwise.input.extent;
  Target ring = pointwise.target(own.channels, 0);
  // A product is fastest on several blocks at once, so the first block's turn makes them all.
  const auto make_row = [&](size_t block, size_t y, void* row) {
    if (block > 0) return;
    ring.values = {row};
    multiply_pixels(loops, pointwise, y * from.width, (y + 1) * from.width, ring);
  };
  PaddedRows padded({kBlock * sizeof(float), 0, make_row}, spec.window, from,
                    own.channels.end_block());
  ring.block_step = padded.source_bytes() / sizeof(float);
  const size_t width = depthwise.output_extent.width;
  const float* weights = depthwise.packed.matrices[0].floats();
  for (size_t y = own.begin; y < own.end; ++y) {
    const void* const* rows = padded.under(y);
    const Target target = depthwise.target(depthwise.all_channels(), y * width);
    for (size_t block = own.channels.first_block(); block < own.channels.end_block(); ++block) {
      loops.multiply_depthwise({rows + block * spec.window.kernel_size, spec.window, width,
                                weights + block * spec.taps() * kBlock, block, target});
    }
  }
}

void run_reference(const ConvSpec& pointwise, const ConvSpec& depthwise, const PairWeights& plain,
                   const NchwcView& input, float* output) {
  const size_t block_size = input.extent.pixels() * kBlock;
  std::vector<float> between(pointwise.output_blocks() * block_size);
  convolve_reference(pointwise, plain.pointwise, {input, {}}, {{between.data()}, {}});
  NchwcView made{{}, FloatType::kFloat32, input.extent};
  for (size_t at = 0; at < between.size(); at += block_size) made.blocks.push_back(&between[at]);
  convolve_reference(depthwise, plain.depthwise, {made, {}}, {{output}, {}});
}

}  // namespace

ConvPair::ConvPair(const ConvSpec& pointwise, const ConvSpec& depthwise, const PairWeights& plain)
    : pointwise_(pointwise), depthwise_(depthwise) {
  require(kPointwiseConv.supports(pointwise) && depthwise.depthwise && !depthwise.quantised &&
              pointwise.output_channels() == depthwise.output_channels(),
          "a pair is a pointwise layer and a depthwise layer of the same channels");
  pointwise.check(plain.pointwise);
  depthwise.check(plain.depthwise);
  pointwise_weights_ = kPointwiseConv.pack(pointwise, plain.pointwise);
  depthwise_weights_ = kDepthwiseConv.pack(depthwise, plain.depthwise);
}

void ConvPair::run(const Context& context, const PairWeights& plain, const NchwcView& input,
                   float* output) const {
  if (!context.loops) return run_reference(pointwise_, depthwise_, plain, input, output);
  const ConvInput from{input, {}};
  const ConvOutput to{{output}, {}};
  const Window& window = depthwise_.window;
  const ConvJob first{pointwise_, pointwise_weights_, from, to, input.extent};
  const ConvJob second{depthwise_, depthwise_weights_, from, to, window.output(input.extent)};
  // Each share makes the rows above its first again, so it must have many more of its own.
  constexpr size_t kRowsPerRepeatedRow = 8;
  const size_t repeated = std::max(window.span(), window.stride + 1) - window.stride;
  const Units rows{second.output_extent.height, kRowsPerRepeatedRow * repeated / window.stride,
                   window.stride * input.extent.width * pointwise_weights_.matrices[0].size()};
  share(context, second, rows,
        [&](const Share& own) { write_rows(context.loops->conv, first, second, own); });
}

}  // namespace halfbox
