// A quantised 3 × 3 layer without a dot product of bytes. Winograd's F(2 × 2, 3 × 3) needs 16
// multiplications in place of 36, and its transformed values still fit 16 bits, so it is exact.
#include "kernels/conv/algorithms/pack.h"
#include "kernels/conv/algorithms/padded_rows.h"
#include "kernels/conv/algorithms/scratch.h"
#include "kernels/conv/algorithms/share.h"

namespace halfbox {
namespace {

constexpr size_t kPair = kBlock * kBlock;
// The tiles of a row that go through the three steps together.
constexpr size_t kBatch = 24;

bool supports(const ConvSpec& spec) {
  const Window& window = spec.window;
  return spec.arithmetic == ConvArithmetic::kWidenedInt8 && !spec.depthwise && !spec.reads_nchw() &&
         window.kernel_size == 3 && window.stride == 1 && window.dilation == 1;
}

PackedWeights pack(const ConvSpec& spec, const PlainWeights& plain) {
  // Twice the usual shares of a line's taps in each position, so that they are whole.
  constexpr float kShares[kSmallTileInputs][3] = {{2, 0, 0}, {1, 1, 1}, {1, -1, 1}, {0, 0, 2}};
  PackedWeights packed = pack_channels(spec, plain);
  for (float& scale : packed.scales) scale /= 4;
  const AlignedVector<float> direct = order_by_block(spec, plain);
  AlignedVector<float> weights(direct.size() / 9);
  packed.units.reserve(kSmallTilePositions * weights.size() / 2);
  for (size_t position = 0; position < kSmallTilePositions; ++position) {
    std::fill(weights.begin(), weights.end(), 0.0F);
    for (size_t at = 0; at < direct.size(); at += kPair) {
      const size_t tap = at / kPair % 9;
      const float part = kShares[position / kSmallTileInputs][tap / 3] *
                         kShares[position % kSmallTileInputs][tap % 3];
      float* sums = &weights[at / kPair / 9 * kPair];
      for (size_t i = 0; part != 0 && i < kPair; ++i) sums[i] += part * direct[at + i];
    }
    append_units(weights, 2, packed.units);
  }
  return packed;
}

// `count` tiles from `first`, in the row of tiles at `y`.
void write_tiles(const Int8Loops& loops, const ConvJob& job, Channels channels,
                 const void* const* rows, size_t y, size_t first, size_t count) {
  const size_t inputs = job.spec.input_blocks();
  const size_t size = count * kBlock;
  // Odd numbers of cache lines, so that a tile's positions fall in different sets.
  const size_t entered_step = ((inputs * count / 2 + 1) | 1) * 2 * kBlock;
  const size_t product_step = (4 * count | 1) * kBlock;
  int16_t* entered = scratch<int16_t, Scratch::kPatches>(kSmallTilePositions * entered_step);
  int32_t* products =
      scratch<int32_t, Scratch::kSums>(kSmallTilePositions * product_step + 4 * size);
  int32_t* sums = products + kSmallTilePositions * product_step;
  const void** starts = scratch<const void*, Scratch::kPatches>(inputs);
  for (size_t block = 0; block < inputs; ++block)
    loops.enter_tiles(rows + block * kSmallTileInputs, first, count, entered + block * size,
                      entered_step);

  const Extent to = job.output_extent;
  const size_t position_weights = job.packed.units.size() / kSmallTilePositions;
  for (size_t start = channels.first; start < channels.end; start += 4 * kBlock) {
    const Channels some{start, std::min(start + 4 * kBlock, channels.end)};
    for (size_t position = 0; position < kSmallTilePositions; ++position) {
      for (size_t block = 0; block < inputs; ++block)
        starts[block] = entered + position * entered_step + block * size;
      loops.multiply_pairs({starts, inputs, kPairs, kPairs, true, count,
                            &job.packed.units[position * position_weights], nullptr, some,
                            products + position * product_step});
    }
    for (size_t block = some.first_block(); block < some.end_block(); ++block) {
      loops.leave_tiles(products + (block - some.first_block()) * size, count, product_step, sums,
                        sums + 2 * size);
      for (size_t row = 2 * y; row < std::min(2 * y + 2, to.height); ++row) {
        loops.finish(job.finishing(sums + row % 2 * 2 * size, SumType::kInt32, block,
                                   row * to.width + 2 * first,
                                   std::min(2 * count, to.width - 2 * first)));
      }
    }
  }
}

void run(const Context& context, const ConvJob& job) {
  const Window& window = job.spec.window;
  // The last tile of an odd side reaches one pixel further.
  const Window tile(kSmallTileInputs, 2, static_cast<int64_t>(window.padding),
                    static_cast<int64_t>(window.end_padding) + 1, 1);
  const Extent tiles = tile.output(job.input.extent);
  share(context, job, {tiles.height, 2, tiles.width * job.packed.units.size() * 2},
        [&](const Share& own) {
          PaddedRows padded(integer_rows(*context.loops, job), tile, job.input.extent,
                            job.spec.input_blocks());
          for (size_t y = own.begin; y < own.end; ++y) {
            const void* const* rows = padded.under(y);
            for (size_t first = 0; first < tiles.width;) {
              const size_t count =
                  tiles.width - first < kBatch * 3 / 2 ? tiles.width - first : kBatch;
              write_tiles(context.loops->conv.int8, job, own.channels, rows, y, first, count);
              first += count;
            }
          }
        });
}

}  // namespace

const ConvAlgorithm kInt8WinogradConv{"int8 Winograd", supports, pack, run};

}  // namespace halfbox
