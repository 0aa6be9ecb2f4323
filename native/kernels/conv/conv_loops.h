// The vector loops of convolution.
#pragma once

#include "kernels/conv/spec.h"

namespace halfbox {

// output[block][pixel] = bias[block] + sum of rows[row][pixel * step + d] * weights[block][row][d],
// over every row and every d below `depth`. The other three hold 16 values at each place.
struct Product {
  const float* const* rows;
  size_t row_count, depth;
  // 1, 2, 16 or 32.
  size_t step;
  size_t pixels;
  const float* weights = nullptr;
  // Null is zero.
  const float* bias = nullptr;
  size_t blocks = 0;
  float* output = nullptr;
  size_t output_block_step = 0;
};

// Winograd's F(4 × 4, 3 × 3): a tile of 6 × 6 inputs gives 4 × 4 outputs with a quarter of the
// multiplications.
constexpr size_t kTileInputs = 6;
constexpr size_t kTileOutputs = 4;
constexpr size_t kTilePositions = kTileInputs * kTileInputs;

// Up to 4 × 4 pixels of one output block.
struct TileTarget {
  float* values;
  // Null, or laid out as the values are.
  const float* residual;
  size_t row_step, height, width;
};

struct ConvLoops {
  void (*multiply)(const Product& product);
  // The same for one block whose channels stay apart. `depth` counts pixels, and `step` floats.
  void (*multiply_depthwise)(const Product& product);
  void (*finish)(float* values, size_t pixels, Activation activation, const float* residual);
  // Each of the tile's 36 positions is `position_step` from the last.
  void (*enter_tile)(const float* pixels, size_t row_step, float* tile, size_t position_step);
  void (*leave_tile)(const float* tile, size_t position_step, const float* bias,
                     Activation activation, const TileTarget& target);
  // Returns how many of the pixels it wrote, which is all but less than a vector.
  size_t (*block_to_nchw)(const float* block, size_t pixels, size_t channels, MutableFloats nchw);
};

}  // namespace halfbox
