// Tiles are transformed, multiplied with the weights position by position, and transformed back.
#include "kernels/conv/algorithms/pack.h"
#include "kernels/conv/algorithms/scratch.h"
#include "kernels/conv/algorithms/share.h"
#include "kernels/vector_loops.h"

namespace halfbox {
namespace {

// The weights between one input block and one output block, for one tap or position.
constexpr size_t kPair = kBlock * kBlock;

// What each of a line's three taps adds to one position.
std::array<float, 3> shares_of(size_t position) {
  if (position == 0) return {1, 0, 0};
  if (position == kTileInputs - 1) return {0, 0, 1};
  const double own = position < 3 ? kNearPoint : kFarPoint;
  const double other = position < 3 ? kFarPoint : kNearPoint;
  const double point = position % 2 == 1 ? own : -own;
  const double first = 1 / (2 * own * own * (own * own - other * other));
  return {static_cast<float>(first), static_cast<float>(first * point),
          static_cast<float>(first * point * point)};
}

void spread(const float* taps, size_t tap_step, size_t position, float* output) {
  const auto [a, b, c] = shares_of(position);
  for (size_t i = 0; i < kPair; ++i)
    output[i] = a * taps[i] + b * taps[tap_step + i] + c * taps[2 * tap_step + i];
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
        entered_(scratch<float, Scratch::kInput>(kTilePositions * (entered_step_ + product_step_))),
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
          const Floats pixels =
              input_.block(block) + ((y - padding) * row_step + (x - padding) * kBlock);
          loops_.enter_tile(pixels, row_step, tile, entered_step_);
        } else {
          enter_at_edge(input_.block(block), y - padding, x - padding, tile);
        }
      }
    }
  }

  void multiply(Channels channels) const {
    std::vector<const void*> rows(spec_.input_blocks());
    for (size_t position = 0; position < kTilePositions; ++position) {
      for (size_t i = 0; i < rows.size(); ++i)
        rows[i] = entered_ + position * entered_step_ + i * count_ * kBlock;
      packed_.matrices[position].multiply(
          loops_,
          {rows.data(), rows.size(), kBlock, kBlock, count_, FloatType::kFloat32,
           spec_.block_channels.data()},
          {{products_ + position * product_step_}, count_ * kBlock, channels});
    }
  }

  void leave(const Target& target) const {
    for (size_t block = target.channels.first_block(); block < target.channels.end_block();
         ++block) {
      for (size_t i = 0; i < count_; ++i) {
        const auto [y, x] = corner(i);
        const TileTarget place{block, y * to_.width + x, to_.width,
                               std::min(kTileOutputs, to_.height - y),
                               std::min(kTileOutputs, to_.width - x)};
        loops_.leave_tile(products_ + (block * count_ + i) * kBlock, product_step_, place, target);
      }
    }
  }

 private:
  std::pair<size_t, size_t> corner(size_t i) const {
    return {(first_ + i) / columns_ * kTileOutputs, (first_ + i) % columns_ * kTileOutputs};
  }

  // Ahead of the input `top` and `left` have wrapped around, and so are outside it too.
  void enter_at_edge(Floats block, size_t top, size_t left, float* tile) const {
    alignas(64) std::array<float, kTilePositions * kBlock> padded{};
    const Extent from = input_.extent;
    const size_t first = left < from.width ? 0 : 0 - left;
    const size_t end = std::min(kTileInputs, from.width - left);
    for (size_t row = 0; row < kTileInputs && first < end; ++row) {
      if (top + row >= from.height) continue;
      loops_.widen(block + ((top + row) * from.width + left + first) * kBlock,
                   (end - first) * kBlock, &padded[(row * kTileInputs + first) * kBlock]);
    }
    loops_.enter_tile({padded.data()}, kTileInputs * kBlock, tile, entered_step_);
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
         spec.window.dilation == 1 &&
         block_pairs(spec) <= kMostBlockPairs * (spec.is_int16() ? 2 : 1);
}

// A matrix for each position in a tile.
PackedWeights pack(const ConvSpec& spec, const PlainWeights& plain) {
  const AlignedVector<float> direct = order_by_block(spec, plain);
  const size_t pairs = block_pairs(spec);
  PackedWeights packed = pack_channels(spec, plain);
  AlignedVector<float> columns(pairs * 3 * kPair);
  for (size_t y = 0; y < kTileInputs; ++y) {
    for (size_t i = 0; i < pairs * 3; ++i)
      spread(&direct[(i / 3 * 9 + i % 3) * kPair], 3 * kPair, y, &columns[i * kPair]);
    for (size_t x = 0; x < kTileInputs; ++x) {
      AlignedVector<float> weights(pairs * kPair);
      for (size_t i = 0; i < pairs; ++i)
        spread(&columns[3 * i * kPair], kPair, x, &weights[i * kPair]);
      packed.matrices.emplace_back(std::move(weights), spec.output_blocks(), spec.arithmetic);
    }
  }
  return packed;
}

void run(const Context& context, const ConvJob& job) {
  const Extent to = job.output_extent;
  const auto cover = [](size_t length) { return (length + kTileOutputs - 1) / kTileOutputs; };
  const size_t tiles = cover(to.height) * cover(to.width);
  // Each batch reads all the weights, and holds its own tiles in the cache meanwhile.
  const size_t batch = block_pairs(job.spec) <= 4 ? 12 : 24;
  constexpr size_t kUnit = 6;
  const Units units{(tiles + kUnit - 1) / kUnit, 2,
                    kUnit * kTilePositions * job.packed.matrices[0].size()};
  share(context, job, units, [&](const Share& own) {
    const size_t end = std::min(own.end * kUnit, tiles);
    for (size_t first = own.begin * kUnit; first < end;) {
      const size_t count = end - first < batch * 3 / 2 ? end - first : batch;
      const TileBatch some(context.loops->conv, job, first, count);
      some.enter();
      some.multiply(own.channels);
      some.leave(job.target(own.channels, 0));
      first += count;
    }
  });
}

}  // namespace

const ConvAlgorithm kWinogradConv{"Winograd", supports, pack, run};

}  // namespace halfbox
