#include "kernels/conv/between.h"

#include <cstring>

#include "kernels/conv/range.h"
#include "kernels/vector_loops.h"

namespace halfbox {
namespace {

void pool_reference(const PoolJob& job) {
  const Extent to = job.output_extent;
  for (size_t at = 0; at < to.pixels() * kBlock; ++at) {
    const auto [top, bottom] = job.window.covered(at / kBlock / to.width, job.extent.height);
    const auto [left, right] = job.window.covered(at / kBlock % to.width, job.extent.width);
    float highest = kRemovedScore;
    float sum = 0;
    for (size_t y = top; y < bottom; ++y) {
      for (size_t x = left; x < right; ++x) {
        const float value = job.input[(y * job.extent.width + x) * kBlock + at % kBlock];
        highest = value > highest ? value : highest;
        sum += value;
      }
    }
    const float share = 1 / static_cast<float>((bottom - top) * (right - left));
    job.output.set(at, job.pooling == Pooling::kMax ? highest : sum * share);
  }
}

void sum_pixels_reference(Floats block, size_t pixels, float* sums) {
  std::fill_n(sums, kBlock, 0.0F);
  for (size_t i = 0; i < pixels * kBlock; ++i) sums[i % kBlock] += block[i];
}

void combine_reference(const CombineJob& job) {
  for (size_t i = 0; i < job.pixels * kBlock; ++i) {
    const float a = job.a[i / kBlock * job.a_step + i % kBlock];
    const float b = job.b[i / kBlock * job.b_step + i % kBlock];
    job.output.set(i, job.combining == Combining::kAdd ? a + b : a * b);
  }
}

void gather_reference(const GatherJob& job) {
  for (size_t i = 0; i < job.pixels * kBlock; ++i) {
    job.output.set(i, 0);
    for (const LaneMove* move = job.moves; move != job.moves + job.count; ++move) {
      const int32_t lane = move->lanes[i % kBlock];
      if (lane >= 0) job.output.set(i, move->source[i / kBlock * kBlock + lane]);
    }
  }
}

template <size_t kBytes>
void double_row(const void* from, size_t width, void* to) {
  auto* target = static_cast<char*>(to);
  for (size_t x = 0; x < 2 * width; ++x)
    std::memcpy(target + x * kBytes, static_cast<const char*>(from) + x / 2 * kBytes, kBytes);
  std::memcpy(target + 2 * width * kBytes, target, 2 * width * kBytes);
}

template <class Work>
void for_each_block(const Context& context, const NchwcView& input, const Work& work) {
  context.split(input.blocks.size(), input.extent.pixels() * kBlock, [&](size_t begin, size_t end) {
    for (size_t block = begin; block < end; ++block) work(block);
  });
}

template <size_t kPixelBytes>
void weave_row(const void* even, const void* odd, size_t pixels, void* output) {
  auto* to = static_cast<char*>(output);
  for (size_t at = 0; at < pixels * kPixelBytes; at += kPixelBytes) {
    std::memcpy(to + 2 * at, static_cast<const char*>(even) + at, kPixelBytes);
    std::memcpy(to + 2 * at + kPixelBytes, static_cast<const char*>(odd) + at, kPixelBytes);
  }
}

}  // namespace

void pool(const Context& context, const NchwcView& input, const Window& window, Pooling pooling,
          MutableFloats output) {
  require(window.dilation == 1, "a pooling window has no dilation");
  const Extent to = window.output(input.extent);
  const auto pool_block = context.loops ? context.loops->conv.pool : pool_reference;
  for_each_block(context, input, [&](size_t block) {
    pool_block({input.block(block), input.extent, window, pooling, to,
                output + block * to.pixels() * kBlock});
  });
}

void average_all(const Context& context, const NchwcView& input, MutableFloats output) {
  // Short runs keep the rounding of a long sum small.
  constexpr size_t kRun = 256;
  const size_t pixels = input.extent.pixels();
  const auto sum_pixels = context.loops ? context.loops->conv.sum_pixels : sum_pixels_reference;
  for_each_block(context, input, [&](size_t block) {
    std::array<double, kBlock> totals{};
    for (size_t first = 0; first < pixels; first += kRun) {
      std::array<float, kBlock> sums;
      sum_pixels(input.block(block) + first * kBlock, std::min(kRun, pixels - first), sums.data());
      for (size_t c = 0; c < kBlock; ++c) totals[c] += sums[c];
    }
    for (size_t c = 0; c < kBlock; ++c)
      output.set(block * kBlock + c, static_cast<float>(totals[c] / static_cast<double>(pixels)));
  });
}

Extent combined_extent(Extent a, Extent b) {
  const auto fit = [](size_t one, size_t other) { return one == other || one == 1 || other == 1; };
  require(fit(a.height, b.height) && fit(a.width, b.width), "features of ", a.width, " × ",
          a.height, " and ", b.width, " × ", b.height, " cannot be combined");
  return {std::max(a.height, b.height), std::max(a.width, b.width)};
}

void combine(const Context& context, const NchwcView& a, const NchwcView& b, Combining combining,
             MutableFloats output) {
  require(a.blocks.size() == b.blocks.size(), "features with other channels cannot be combined");
  const Extent to = combined_extent(a.extent, b.extent);
  const auto combine_run = context.loops ? context.loops->conv.combine : combine_reference;
  const auto row_of = [](const NchwcView& input, size_t block, size_t y) {
    return input.block(block) + y % input.extent.height * input.extent.width * kBlock;
  };
  const auto step_of = [](const NchwcView& input) { return input.extent.width > 1 ? kBlock : 0; };
  within_range(context, output.type, [&](const Context& watched) {
    watched.split(a.blocks.size(), to.pixels() * kBlock, [&](size_t begin, size_t end) {
      for (size_t row = begin * to.height; row < end * to.height; ++row) {
        const auto [block, y] = std::pair(row / to.height, row % to.height);
        combine_run({row_of(a, block, y), row_of(b, block, y), step_of(a), step_of(b), to.width,
                     combining, output + row * to.width * kBlock});
      }
    });
  });
}

void gather_channels(const Context& context, const NchwcView& input,
                     const std::vector<int64_t>& positions, MutableFloats output) {
  for (const int64_t position : positions)
    require(static_cast<size_t>(position) < input.blocks.size() * kBlock, "there is no channel at ",
            position);
  const size_t pixels = input.extent.pixels();
  const auto gather = context.loops ? context.loops->conv.gather_lanes : gather_reference;
  context.split(blocks_for(positions.size()), pixels * kBlock, [&](size_t begin, size_t end) {
    for (size_t block = begin; block < end; ++block) {
      std::array<LaneMove, kBlock> moves;
      size_t count = 0;
      for (size_t at = block * kBlock; at < std::min(positions.size(), (block + 1) * kBlock);
           ++at) {
        const Floats source = input.block(positions[at] / kBlock);
        size_t i = 0;
        while (i < count && moves[i].source.data != source.data) ++i;
        if (i == count) {
          moves[count++].source = source;
          moves[i].lanes.fill(-1);
        }
        moves[i].lanes[at % kBlock] = static_cast<int32_t>(positions[at] % kBlock);
      }
      gather({moves.data(), count, pixels, output + block * pixels * kBlock});
    }
  });
}

void double_size(const Context& context, const NchwcView& input, size_t value_size, void* output) {
  const Extent from = input.extent;
  const size_t row_size = from.width * kBlock * value_size;
  const auto repeat = value_size == 1   ? double_row<kBlock>
                      : value_size == 2 ? double_row<2 * kBlock>
                                        : double_row<4 * kBlock>;
  for_each_block(context, input, [&](size_t block) {
    for (size_t y = 0; y < from.height; ++y)
      repeat(input.bytes(block) + y * row_size, from.width,
             static_cast<char*>(output) + 4 * (block * from.height + y) * row_size);
  });
}

void interleave(const Context& context, const NchwcView& input, MutableFloats output) {
  require(input.blocks.size() % 4 == 0, "the blocks must come in four equal parts");
  const size_t blocks = input.blocks.size() / 4;
  const size_t height = input.extent.height;
  const size_t width = input.extent.width;
  const auto weave =
      input.type == FloatType::kFloat16 ? weave_row<2 * kBlock> : weave_row<4 * kBlock>;
  context.split(blocks * 2 * height, 2 * width * kBlock, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) {
      const size_t left = row % 2 * 2 * blocks + row / (2 * height);
      const size_t start = row / 2 % height * width * kBlock;
      weave((input.block(left) + start).data, (input.block(left + blocks) + start).data, width,
            (output + row * 2 * width * kBlock).data);
    }
  });
}

}  // namespace halfbox
