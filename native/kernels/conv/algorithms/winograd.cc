// Tiles are transformed, multiplied with the weights position by position, and transformed back.
// The transforms interpolate at 0, ±1, ±2 and infinity.
#include <cstring>

#include "kernels/conv/algorithms/pack.h"
#include "kernels/conv/algorithms/runs.h"

namespace halfbox {
namespace {

using Line = std::array<double, kTileInputs>;

Line spread(double a, double b, double c) {
  return {
      a / 4, -(a + b + c) / 6, -(a - b + c) / 6, a / 24 + b / 12 + c / 6, a / 24 - b / 12 + c / 6,
      c};
}

// Some tiles of the output, in reading order, on their way through the three steps.
class TileBatch {
 public:
  TileBatch(const ConvLoops& loops, const ConvJob& job, size_t first, size_t count)
      : loops_(loops),
        spec_(job.spec),
        packed_(job.packed),
        input_(job.input),
        to_(job.output_extent),
        columns_((to_.width + kTileOutputs - 1) / kTileOutputs),
        first_(first),
        count_(count),
        // An odd number of cache lines, so that a tile's positions fall in different sets.
        entered_step_((spec_.input_blocks() * count | 1) * kBlock),
        product_step_((spec_.output_blocks() * count | 1) * kBlock),
        entered_(conv_scratch(kTilePositions * (entered_step_ + product_step_))),
        products_(entered_ + kTilePositions * entered_step_) {}

  void enter() const {
    const Extent from = input_.extent;
    const size_t row_step = from.width * kBlock;
    const size_t padding = spec_.window.padding;
    for (size_t block = 0; block < spec_.input_blocks(); ++block) {
      for (size_t i = 0; i < count_; ++i) {
        const auto [y, x] = corner(i);
        float* tile = entered_ + (block * count_ + i) * kBlock;
        const bool inside = y >= padding && x >= padding &&
                            y + kTileInputs <= from.height + padding &&
                            x + kTileInputs <= from.width + padding;
        if (inside) {
          const float* pixels =
              input_.blocks[block] + (y - padding) * row_step + (x - padding) * kBlock;
          loops_.enter_tile(pixels, row_step, tile, entered_step_);
        } else {
          enter_at_edge(input_.blocks[block], y - padding, x - padding, tile);
        }
      }
    }
  }

  void multiply() const {
    std::vector<const float*> rows(spec_.input_blocks());
    const size_t position_size = packed_.weights.size() / kTilePositions;
    for (size_t position = 0; position < kTilePositions; ++position) {
      for (size_t i = 0; i < rows.size(); ++i)
        rows[i] = entered_ + position * entered_step_ + i * count_ * kBlock;
      loops_.multiply({rows.data(), rows.size(), kBlock, kBlock, count_,
                       &packed_.weights[position * position_size], nullptr, spec_.output_blocks(),
                       products_ + position * product_step_, count_ * kBlock});
    }
  }

  void leave(const ConvOutput& output) const {
    for (size_t block = 0; block < spec_.output_blocks(); ++block) {
      for (size_t i = 0; i < count_; ++i) {
        const auto [y, x] = corner(i);
        const size_t offset = (y * to_.width + x) * kBlock;
        const TileTarget target{output.values + block * to_.pixels() * kBlock + offset,
                                output.residual.empty() ? nullptr : output.residual[block] + offset,
                                to_.width * kBlock, std::min(kTileOutputs, to_.height - y),
                                std::min(kTileOutputs, to_.width - x)};
        loops_.leave_tile(products_ + (block * count_ + i) * kBlock, product_step_,
                          &packed_.bias[block * kBlock], spec_.activation, target);
      }
    }
  }

 private:
  std::pair<size_t, size_t> corner(size_t i) const {
    return {(first_ + i) / columns_ * kTileOutputs, (first_ + i) % columns_ * kTileOutputs};
  }

  // Ahead of the input `top` and `left` have wrapped around, and so are outside it too.
  void enter_at_edge(const float* block, size_t top, size_t left, float* tile) const {
    static constexpr std::array<float, kBlock> kZeros{};
    alignas(64) std::array<float, kTilePositions * kBlock> padded;
    const Extent from = input_.extent;
    for (size_t row = 0; row < kTileInputs; ++row) {
      for (size_t column = 0; column < kTileInputs; ++column) {
        const size_t y = top + row;
        const size_t x = left + column;
        const bool inside = y < from.height && x < from.width;
        std::memcpy(&padded[(row * kTileInputs + column) * kBlock],
                    inside ? block + (y * from.width + x) * kBlock : kZeros.data(), sizeof kZeros);
      }
    }
    loops_.enter_tile(padded.data(), kTileInputs * kBlock, tile, entered_step_);
  }

  const ConvLoops& loops_;
  const ConvSpec& spec_;
  const PackedWeights& packed_;
  const ConvInput& input_;
  Extent to_;
  size_t columns_, first_, count_, entered_step_, product_step_;
  float* entered_;
  float* products_;
};

size_t block_pairs(const ConvSpec& spec) { return spec.input_blocks() * spec.output_blocks(); }

bool supports(const ConvSpec& spec) {
  // The weights take four times the memory, and past this they no longer stay in a cache.
  constexpr size_t kMostBlockPairs = 256;
  return spec.is_dense_nchwc() && spec.window.kernel_size == 3 && spec.window.stride == 1 &&
         block_pairs(spec) <= kMostBlockPairs;
}

// [position in a tile, output block, input block, channel of the input block, 16]
PackedWeights pack(const ConvSpec& spec, const PlainWeights& plain) {
  PackedWeights direct = pack_by_block(spec, plain);
  const size_t blocks = block_pairs(spec);
  constexpr size_t kPair = kBlock * kBlock;
  AlignedVector<float> weights(kTilePositions * blocks * kPair);
  for (size_t at = 0; at < blocks * kPair; ++at) {
    const float* taps = &direct.weights[at / kPair * 9 * kPair + at % kPair];
    std::array<Line, 3> rows;
    for (size_t y = 0; y < 3; ++y)
      rows[y] = spread(taps[3 * y * kPair], taps[(3 * y + 1) * kPair], taps[(3 * y + 2) * kPair]);
    for (size_t x = 0; x < kTileInputs; ++x) {
      const Line column = spread(rows[0][x], rows[1][x], rows[2][x]);
      for (size_t y = 0; y < kTileInputs; ++y) {
        weights[(y * kTileInputs + x) * blocks * kPair + at] = static_cast<float>(column[y]);
      }
    }
  }
  return {std::move(weights), std::move(direct.bias)};
}

void run(const Context& context, const ConvJob& job) {
  const Extent to = job.output_extent;
  const auto cover = [](size_t length) { return (length + kTileOutputs - 1) / kTileOutputs; };
  const size_t tiles = cover(to.height) * cover(to.width);
  // Each batch reads all the weights, and holds its own tiles in the cache meanwhile.
  const size_t batch = block_pairs(job.spec) <= 4 ? 12 : 24;
  const size_t batches = std::max<size_t>((tiles + batch / 2) / batch, 1);
  context.split(batches, batch * job.packed.weights.size() / kBlock, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const size_t count = i + 1 < batches ? batch : tiles - i * batch;
      const TileBatch some(context.loops->conv, job, i * batch, count);
      some.enter();
      some.multiply();
      some.leave(job.output);
    }
  });
}

}  // namespace

const ConvAlgorithm kWinogradConv{"Winograd", supports, pack, run};

}  // namespace halfbox
