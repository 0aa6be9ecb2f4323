// The layers between convolutions that stay in NCHWc. Each output has its input's type.
#pragma once

#include <array>

#include "kernels/conv/nchwc.h"

namespace halfbox {

// A maximum ignores NaN. Neither counts the padding.
enum class Pooling : uint8_t { kMax, kAverage };

// One block. The window has no dilation.
struct PoolJob {
  Floats input;
  Extent extent;
  Window window;
  Pooling pooling;
  Extent output_extent;
  MutableFloats output;
};

enum class Combining : uint8_t { kAdd, kMultiply };

// A run of one block's pixels.
struct CombineJob {
  Floats a, b;
  // From one pixel to the next, which is 0 where one pixel stands for all.
  size_t a_step, b_step;
  size_t pixels;
  Combining combining;
  MutableFloats output;
};

// Some lanes of an output block that one source block supplies.
struct LaneMove {
  Floats source;
  // For each lane of the output, the source's lane, or -1.
  std::array<int32_t, kBlock> lanes;
};

// One output block. A lane that no move supplies is zero.
struct GatherJob {
  const LaneMove* moves;
  size_t count, pixels;
  MutableFloats output;
};

void pool(const Context& context, const NchwcView& input, const Window& window, Pooling pooling,
          MutableFloats output);
// Gives one pixel, with each channel's mean.
void average_all(const Context& context, const NchwcView& input, MutableFloats output);
// Adds or multiplies. As in ONNX, a side of length 1 is repeated to fit the other input's.
void combine(const Context& context, const NchwcView& a, const NchwcView& b, Combining combining,
             MutableFloats output);
Extent combined_extent(Extent a, Extent b);
// Each output channel is the input's at a position, which counts every lane of every block.
void gather_channels(const Context& context, const NchwcView& input,
                     const std::vector<int64_t>& positions, MutableFloats output);
// Repeats each pixel twice along both axes. A value has 1, 2 or 4 bytes.
void double_size(const Context& context, const NchwcView& input, size_t value_size, void* output);
// Makes each pixel 2 by 2. The four quarters of the input's blocks give its parts, row by row.
void interleave(const Context& context, const NchwcView& input, MutableFloats output);

}  // namespace halfbox
