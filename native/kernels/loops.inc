// Builds kLoops for one instruction set. Its file in simd/ has defined, in an unnamed namespace:
//
//   kLanes, kRegisters; Vec, IntVec and Mask, with their operators
//   splat, splat_int, load, store, load_first, store_first, to_floats
//   min(limit, x) and max(limit, x), which return NaN when x is NaN
//   multiply_add, which rounds once, and lowest_bits_as_exponent
//   largest, any, bits, select, shuffle (of one, two or four vectors)
//   signed_to_floats, root, total, transpose_square, and higher_number(x, number), which skips NaN
//   rough_quotient, which is within 2^-14
//   add_pair_products, which adds both products of two pairs of int16 to each int32
//   store_lowest_bits, which stores 16 bits of each lane
//   store_lowest_bits_as_pairs, which pairs each of a block's first 8 lanes with the one 8 later
//   Shorts, a block of int16; load_bytes; store_rounded_bytes, which saturates; and ByteLookUp
//   kScanGroup, and any_bits_above, which compares that many halves as signed integers
//
// The loops use named function objects, because compilers differ on a lambda's target.

// An instruction set with a fast gather overloads this.
template <class T>
Vec gather(const T* base, const int32_t* positions) {
  T lanes[kLanes];
  for (size_t i = 0; i < kLanes; ++i) lanes[i] = base[positions[i]];
  return load(lanes);
}

template <class T>
void store_up_to(T* output, Vec value, size_t room) {
  if (room >= kLanes) {
    store(output, value);
  } else {
    store_first(output, value, room);
  }
}

template <class Operation, class Out, class... In>
inline void transform_typed(Operation operation, size_t count, Out* output, const In*... inputs) {
  // A store that straddles two cache lines costs twice, so a long run first reaches a boundary.
  size_t i =
      count >= 16 * kLanes ? (0 - reinterpret_cast<uintptr_t>(output)) / sizeof(Out) % kLanes : 0;
  if (i > 0) store_first(output, operation(load_first(inputs, i)...), i);
  for (; i + 2 * kLanes <= count; i += 2 * kLanes) {
    const Vec low = operation(load(inputs + i)...);
    const Vec high = operation(load(inputs + i + kLanes)...);
    store(output + i, low);
    store(output + i + kLanes, high);
  }
  if (i + kLanes <= count) {
    store(output + i, operation(load(inputs + i)...));
    i += kLanes;
  }
  if (i < count)
    store_first(output + i, operation(load_first(inputs + i, count - i)...), count - i);
}

template <class In, class Operation, class... Inputs>
void transform_from(Operation operation, size_t count, MutableFloats output, Inputs... inputs) {
  if (output.type == FloatType::kFloat16) {
    transform_typed(operation, count, static_cast<Half*>(output.data),
                    static_cast<const In*>(inputs.data)...);
  } else {
    transform_typed(operation, count, static_cast<float*>(output.data),
                    static_cast<const In*>(inputs.data)...);
  }
}

// output[i] = operation(first[i], rest[i]...), where all inputs have the type of the first.
template <class Operation, class... Rest>
void transform(Operation operation, size_t count, MutableFloats output, Floats first,
               Rest... rest) {
  if (first.type == FloatType::kFloat16) {
    transform_from<Half>(operation, count, output, first, rest...);
  } else {
    transform_from<float>(operation, count, output, first, rest...);
  }
}

#include "kernels/hard_sigmoid/loops.inc"
#include "kernels/masks/loops.inc"
#include "kernels/nms/loops.inc"
#include "kernels/resize/loops.inc"
#include "kernels/rotated/loops.inc"
#include "kernels/scan/loops.inc"
#include "kernels/tail/loops.inc"

// These use the function objects above.
#include "kernels/conv/loops.inc"
#include "kernels/letterbox/loops.inc"

constexpr VectorLoops kLoops{kLanes,
                             hard_sigmoid,
                             find_above,
                             raise,
                             overlaps_any,
                             remove_overlapping,
                             find_near,
                             convert,
                             blend,
                             blend_band,
                             sample_columns,
                             double_rows,
                             fill,
                             resize_pixel_row<int32_t>,
                             blend_pixel_rows,
                             resize_pixel_row<float>,
                             blend_sampled_rows,
                             average_pixel_row,
                             add_pixel_bytes,
                             add_weighted_row,
                             round_pixel_row,
                             kMaskLoops,
                             kTailLoops,
                             kConvLoops};
