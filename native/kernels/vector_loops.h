// The inner loops that each instruction set provides. All else in a kernel is portable code.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "base/tensor.h"
#include "kernels/conv/conv_loops.h"
#include "kernels/hard_sigmoid/hard_sigmoid.h"
#include "kernels/letterbox/area.h"
#include "kernels/letterbox/taps.h"
#include "kernels/masks/mask_loops.h"
#include "kernels/nms/box.h"
#include "kernels/resize/taps.h"
#include "kernels/rotated/box.h"
#include "kernels/tail/tail_loops.h"

#ifdef _MSC_VER
#include <intrin.h>
#endif

namespace halfbox {

constexpr size_t kMaxScanLength = 2048;
constexpr float kRemovedScore = -std::numeric_limits<float>::infinity();

template <class T>
struct PixelRowBlend {
  const T* first;
  const T* second;
  T first_weight, second_weight;
  float mean, deviation;
};

struct PixelRowSums {
  const float* sums;
  float scale, mean, deviation;
};

// `row` must be readable for three bytes past its end. Each plane is as long as the padded taps.
template <class T>
using RowSampler = void (*)(const uint8_t* row, const PixelTaps<T>& columns,
                            std::array<int, 3> channels, T* planes);

struct VectorLoops {
  size_t lanes;

  void (*hard_sigmoid)(Floats input, size_t count, const HardSigmoidOptions&, MutableFloats output);

  // Writes the indices from `begin` to `end` that pass, and returns the end of what it wrote.
  // The range holds at most kMaxScanLength values, and `found` has room for one more.
  uint32_t* (*find_above)(Floats values, size_t begin, size_t end, float threshold,
                          uint32_t* found);
  // highest[i] = max(highest[i], values[i])
  void (*raise)(float* highest, Floats values, size_t count);
  bool (*overlaps_any)(const BoxBlock* blocks, size_t count, const Box& box, float iou_threshold);
  // Gives kRemovedScore to the boxes that overlap `box`. Returns the first position of the best
  // score left, or the position past the last block. No score may be NaN.
  size_t (*remove_overlapping)(const BoxBlock* blocks, float* scores, size_t count, const Box& box,
                               float iou_threshold);
  // The first disc from `begin` on that is not far from `disc`, or their count.
  size_t (*find_near)(const DiscColumns& discs, size_t begin, const Disc& disc, float reach);

  void (*convert)(Floats input, size_t count, MutableFloats output);
  // Both inputs have one type.
  void (*blend)(Floats first, float first_weight, Floats second, float second_weight, size_t count,
                MutableFloats output);
  void (*blend_band)(RowBand band, size_t width, MutableFloats output);
  // `row` must be readable for ColumnTable::kMaxWindowVectors vectors past its end, and may be
  // fp16 only if the output is.
  void (*sample_columns)(Floats row, const ColumnTable& table, MutableFloats output);
  // Repeats each value twice along its row, and each row twice. The output has the input's type,
  // and a row has at least `lanes` values.
  void (*double_rows)(Floats input, size_t rows, size_t width, MutableFloats output);

  void (*fill)(float value, size_t count, MutableFloats output);
  RowSampler<int32_t> resize_pixel_row;
  void (*blend_pixel_rows)(const PixelRowBlend<int32_t>& rows, size_t count, MutableFloats output);
  RowSampler<float> sample_pixel_row;
  void (*blend_sampled_rows)(const PixelRowBlend<float>& rows, size_t count, MutableFloats output);
  // As a RowSampler, for pixels of `step` bytes. Each plane is as long as the columns' stride.
  // Of a grey image's planes, only the first is meaningful.
  void (*average_pixel_row)(const uint8_t* row, size_t step, const AreaAxis& columns,
                            std::array<int, 3> channels, float* planes);
  void (*add_pixel_bytes)(const uint8_t* bytes, size_t count, uint16_t* sums);
  // sums[i] += row[i] * weight, for a count of whole vectors.
  void (*add_weighted_row)(const float* row, float weight, size_t count, float* sums);
  void (*round_pixel_row)(const PixelRowSums& row, size_t count, MutableFloats output);

  MaskLoops masks;
  TailLoops tail;
  ConvLoops conv;
};

constexpr VectorLoops with_dot_products(VectorLoops loops, Int16Loops int16,
                                        void (*multiply_quads)(const IntProduct&),
                                        int32_t quad_shift = 0) {
  loops.conv.int16 = int16;
  loops.conv.int8.multiply_quads = multiply_quads;
  loops.conv.int8.quad_shift = quad_shift;
  loops.conv.int8.quads_saturate = false;
  return loops;
}

inline void prefetch([[maybe_unused]] const void* address) {
#ifndef _MSC_VER
  __builtin_prefetch(address);
#endif
}

// The bytes need not exist.
inline void prefetch_bytes(const void* base, size_t offset, size_t count) {
  const uintptr_t start = reinterpret_cast<uintptr_t>(base) + offset;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not be moved past its array's end.
  for (size_t i = 0; i < count; i += 64) prefetch(reinterpret_cast<const void*>(start + i));
}

inline uint32_t lowest_bit(uint64_t bits) {
#ifdef _MSC_VER
  unsigned long index = 0;
  _BitScanForward64(&index, bits);
  return index;
#else
  return static_cast<uint32_t>(__builtin_ctzll(bits));
#endif
}

}  // namespace halfbox
