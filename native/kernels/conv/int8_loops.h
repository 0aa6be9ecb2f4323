// The vector loops of quantised layers. Their sums are exact, and wait in the cache for one pass
// that scales, activates and rounds them.
#pragma once

#include "kernels/conv/spec.h"

namespace halfbox {

// Some of a layer's output channels, from the start of a block.
struct Channels {
  size_t first, end;

  size_t first_block() const { return first / kBlock; }
  size_t end_block() const { return blocks_for(end); }
};

// A unit is 32 bits: four bytes, or two that were widened. A run of pixels reads the `depth` units
// at rows[row] + pixel * step, and multiplies them by weights[block][row][unit][16].
struct IntProduct {
  const void* const* rows;
  size_t row_count, depth;
  // In units: 1 or 2 times those of a pixel, which has 4 channels or 16.
  size_t step;
  bool has_whole_blocks;
  size_t pixels;
  const int32_t* weights;
  // Null, or what each channel's sum starts from.
  const int32_t* offsets;
  // [block, pixel, 16], from the first of these channels.
  Channels channels;
  int32_t* sums;
};

enum class SumType : uint8_t { kInt32, kFloat32, kByte };

// A run of one block's pixels: activation(sum * scale + bias), with a residual, and then rounded.
struct Finishing {
  const void* sums;
  SumType type;
  size_t pixels;
  // For each of the 16 channels.
  const float* scales;
  const float* bias;
  Activation activation;
  // Null is none.
  const void* residual;
  bool residual_first;
  const Requantisation& requantisation;
  void* output;
};

// One row of up to four channels, to be interleaved as bytes.
struct PlaneRows {
  const void* first;
  // In values.
  size_t channel_step;
  size_t channels, width;
  // Absent for bytes.
  std::optional<Quantisation> rounding;
};

// Winograd's F(2 × 2, 3 × 3), whose transforms only add, and so are exact in integers.
constexpr size_t kSmallTileInputs = 4;
constexpr size_t kSmallTilePositions = kSmallTileInputs * kSmallTileInputs;

// Twice 255 times this fits 16 bits.
constexpr float kLargestSmallWeight = 64;

struct Int8Loops {
  void (*multiply_pairs)(const IntProduct& product);
  // Null where the processor has no dot product of bytes.
  void (*multiply_quads)(const IntProduct& product);
  // What that takes from each byte first, where it needs them signed.
  int32_t quad_shift;
  // Whether that adds two products in 16 bits, and so is exact only up to kLargestSmallWeight.
  bool quads_saturate;
  void (*finish)(const Finishing& job);
  // It may work in place.
  void (*look_up)(const uint8_t* bytes, size_t count, const ByteTable& table, uint8_t* output);
  void (*round_to_bytes)(const float* values, size_t count, Quantisation to, uint8_t* bytes);
  void (*interleave)(const PlaneRows& rows, uint8_t* pixels);
  // These take `zero` from each.
  void (*widen)(const uint8_t* bytes, size_t count, int32_t zero, int16_t* output);
  void (*widen_to_floats)(const uint8_t* bytes, size_t count, int32_t zero, float* output);
  // From four rows of one block to tiles[position * position_step][tile][16].
  void (*enter_tiles)(const void* const* rows, size_t first, size_t count, int16_t* tiles,
                      size_t position_step);
  // From the same order to two rows of sums, each four times too large.
  void (*leave_tiles)(const int32_t* tiles, size_t count, size_t position_step, int32_t* upper,
                      int32_t* lower);
};

}  // namespace halfbox
