// The vector loops of convolution.
#pragma once

#include "kernels/conv/between.h"
#include "kernels/conv/int8_loops.h"

namespace halfbox {

// Where a run of pixels goes in each output block, and what happens to its sums on the way.
struct Target {
  // The start of the first block.
  MutableFloats values;
  size_t block_step;
  Channels channels;
  size_t first_pixel = 0;
  // Null is zero.
  const float* bias = nullptr;
  Activation activation{};
  // Null, or the start of each block's, in the type of the values.
  const void* const* residual = nullptr;
  bool residual_first = false;
};

// What a run of output pixels reads: rows[row][pixel * step + d], for each d below `depth`.
struct Patches {
  const void* const* rows;
  size_t row_count, depth;
  // 1, 2, 16 or 32.
  size_t step;
  size_t pixels;
  // fp16 only with a step of 16.
  FloatType type = FloatType::kFloat32;
  // Null, or for each row how many of its values meet any weights.
  const size_t* used = nullptr;
};

// The sums of the patches times weights[block][row][d][16]. The patches are in fp32.
struct Product {
  Patches patches;
  const float* weights;
  Target target;
};

// A block's 16 channels in 16-bit integers are 8 pairs, each of channel c and channel c + 8.
constexpr size_t kPairs = kBlock / 2;
// The length, as a vector, of a pixel's whole patch. It leaves room for rounding below 2^15.
constexpr float kPatchLength = 32600;

// So many are quantised at once, at most.
constexpr size_t kMostInt16Pixels = 96;

// Each pixel's patch in integers, with a scale of its own.
struct Int16Patches {
  // [chunk of 16 values, pixel, pair]
  int32_t* pairs;
  size_t chunk_step;
  // What 1 stands for. It has room for a whole vector past the last pixel.
  float* scales;
};

// As a Product, with weights[block][chunk][pair][16], and a scale for each output channel.
struct Int16Product {
  Int16Patches patches;
  size_t chunks, pixels;
  const int32_t* weights;
  const float* weight_scales;
  Target target;
};

// A first layer of stride 2 in integers, where a pair is two neighbouring pixels of one channel.
// Each output pixel reads rows[row][pixel + d], for each d below `depth`.
struct StemProduct {
  const int32_t* const* rows;
  size_t row_count, depth, pixels;
  // [block][row][d][16]
  const int32_t* weights;
  const float* scales;
  Target target;
};

// Of the values' magnitudes.
struct Magnitudes {
  float largest, sum;
};

// One row of one block, whose channels stay apart. There is a padded row for each of the kernel's.
struct DepthwiseRow {
  const void* const* rows;
  const Window& window;
  size_t pixels;
  const float* weights;
  size_t block;
  const Target& target;
};

// Winograd's F(4 × 4, 3 × 3): a tile of 6 × 6 inputs gives 4 × 4 outputs with a quarter of the
// multiplications.
constexpr size_t kTileInputs = 6;
constexpr size_t kTileOutputs = 4;
constexpr size_t kTilePositions = kTileInputs * kTileInputs;
// Its transforms interpolate at 0, at infinity, and at both signs of these two. They magnify
// rounding about a third as much as the usual 1 and 2, which 16-bit integers depend on.
constexpr float kNearPoint = 2.0F / 3;
constexpr float kFarPoint = 1.5F;

// Up to 4 × 4 pixels of one output block.
struct TileTarget {
  size_t block, first_pixel, row_pixels, height, width;
};

// These have a faster form on a processor with VNNI.
struct Int16Loops {
  void (*multiply)(const Int16Product& product);
  void (*multiply_stem)(const StemProduct& product);
};

struct ConvLoops {
  void (*multiply)(const Product& product);
  // Each value is first multiplied by its place's in `balance`. `depth` is a multiple of 16.
  void (*quantise)(const Patches& patches, const float* balance, const Int16Patches& quantised);
  Int16Loops int16;
  Int8Loops int8;
  Magnitudes (*measure)(Floats values, size_t count);
  void (*round_to_int16)(Floats values, size_t count, float factor, int16_t* output);
  void (*multiply_depthwise)(const DepthwiseRow& row);
  // Each of the tile's 36 positions is `position_step` from the last.
  void (*enter_tile)(Floats pixels, size_t row_step, float* tile, size_t position_step);
  void (*leave_tile)(const float* tile, size_t position_step, const TileTarget& place,
                     const Target& target);
  // These return how many of the pixels they wrote, which is all but less than a vector.
  size_t (*block_to_nchw)(Floats block, size_t pixels, size_t channels, MutableFloats nchw);
  size_t (*nchw_to_block)(Floats nchw, size_t pixels, size_t channels, MutableFloats block);
  void (*pool)(const PoolJob& job);
  void (*sum_pixels)(Floats block, size_t pixels, float* sums);
  void (*combine)(const CombineJob& job);
  void (*gather_lanes)(const GatherJob& job);
  // Flags each pixel that has a lane above its floor.
  void (*flag_pixels)(Floats block, bool holds_bytes, size_t pixels, const float* floors,
                      uint8_t* flags);
  // To fp32, for a count of whole blocks.
  void (*widen)(Floats values, size_t count, float* output);
};

}  // namespace halfbox
