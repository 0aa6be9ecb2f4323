#include "kernels/conv/between_int8.h"

#include "kernels/vector_loops.h"

namespace halfbox {
namespace {

void finish_reference(const Finishing& job) {
  for (size_t i = 0; i < job.pixels * kBlock; ++i) {
    const float given = job.type == SumType::kByte
                            ? static_cast<float>(static_cast<const uint8_t*>(job.sums)[i])
                            : Floats{job.sums}[i];
    const float sum = std::fma(given, job.scales[i % kBlock], job.bias[i % kBlock]);
    const float residual = job.residual ? job.requantisation.read_residual(job.residual, i) : 0;
    job.requantisation.write(
        job.residual_first ? job.activation(sum + residual) : job.activation(sum) + residual,
        job.output, i);
  }
}

void look_up_reference(const uint8_t* bytes, size_t count, const ByteTable& table,
                       uint8_t* output) {
  for (size_t i = 0; i < count; ++i) output[i] = table[bytes[i]];
}

// Calls `work(block, first pixel, count)`, so that even one block can be shared among threads.
template <class Work>
void for_each_run(const Context& context, const NchwcView& input, const Work& work) {
  constexpr size_t kRun = 1024;
  const size_t pixels = input.extent.pixels();
  const size_t runs = (pixels + kRun - 1) / kRun;
  context.split(input.blocks.size() * runs, std::min(kRun, pixels) * kBlock / 2,
                [&](size_t begin, size_t end) {
                  for (size_t i = begin; i < end; ++i)
                    work(i / runs, i % runs * kRun, std::min(kRun, pixels - i % runs * kRun));
                });
}

using Pixel = std::array<uint8_t, kBlock>;

// Any compiler makes one vector instruction of each step.
Pixel highest_of(const uint8_t* bytes, size_t step, std::pair<size_t, size_t> range) {
  Pixel highest{};
  for (size_t i = range.first; i < range.second; ++i) {
    Pixel next;
    std::memcpy(next.data(), bytes + i * step, kBlock);
    for (size_t c = 0; c < kBlock; ++c) highest[c] = next[c] > highest[c] ? next[c] : highest[c];
  }
  return highest;
}

}  // namespace

void requantise(const Context& context, const NchwcView& input, const Requantising& how,
                const ConvOutput& output) {
  const bool from_bytes = !how.input.empty();
  require(!from_bytes || how.input.size() == input.blocks.size(),
          "each block needs a quantisation");
  const auto finish = context.loops ? context.loops->conv.int8.finish : finish_reference;
  const auto bytes_of = [](size_t pixels, bool is_quantised) {
    return pixels * kBlock * (is_quantised ? 1 : sizeof(float));
  };
  for_each_run(context, input, [&](size_t block, size_t first, size_t pixels) {
    std::array<float, kBlock> scales;
    std::array<float, kBlock> bias;
    scales.fill(from_bytes ? how.input[block].scale : 1);
    bias.fill(from_bytes ? how.input[block].value_of(0) : 0);
    const char* residual = nullptr;
    if (!output.residual.empty())
      residual = static_cast<const char*>(output.residual[block]) +
                 bytes_of(first, how.residual.has_value());
    finish({input.bytes(block) + bytes_of(first, from_bytes),
            from_bytes ? SumType::kByte : SumType::kFloat32, pixels, scales.data(), bias.data(),
            how.activation, residual, how.residual_first, how,
            static_cast<char*>(output.values.data) +
                bytes_of(block * input.extent.pixels() + first, how.output.has_value())});
  });
}

void look_up(const Context& context, const NchwcView& input, const std::vector<ByteTable>& tables,
             uint8_t* output) {
  require(tables.size() == input.blocks.size(), "each block needs a table");
  const auto apply = context.loops ? context.loops->conv.int8.look_up : look_up_reference;
  for_each_run(context, input, [&](size_t block, size_t first, size_t pixels) {
    apply(input.bytes(block) + first * kBlock, pixels * kBlock, tables[block],
          output + (block * input.extent.pixels() + first) * kBlock);
  });
}

void max_pool_bytes(const Context& context, const NchwcView& input, const Window& window,
                    uint8_t* output) {
  require(window.dilation == 1, "a pooling window has no dilation");
  const Extent from = input.extent;
  const Extent to = window.output(from);
  context.split(
      input.blocks.size() * to.height, from.width * kBlock, [&](size_t begin, size_t end) {
        std::vector<uint8_t> columns(from.width * kBlock);
        for (size_t row = begin; row < end; ++row) {
          const auto rows = window.covered(row % to.height, from.height);
          for (size_t at = 0; at < columns.size(); at += kBlock)
            std::memcpy(&columns[at],
                        highest_of(input.bytes(row / to.height) + at, columns.size(), rows).data(),
                        kBlock);
          for (size_t x = 0; x < to.width; ++x) {
            std::memcpy(output + (row * to.width + x) * kBlock,
                        highest_of(columns.data(), kBlock, window.covered(x, from.width)).data(),
                        kBlock);
          }
        }
      });
}

}  // namespace halfbox
