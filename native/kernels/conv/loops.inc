#include "kernels/conv/loops/finish.inc"

// These use what that defines.
#include "kernels/conv/loops/between.inc"
#include "kernels/conv/loops/depthwise.inc"
#include "kernels/conv/loops/multiply.inc"
#include "kernels/conv/loops/multiply_int16.inc"
#include "kernels/conv/loops/quantise.inc"
#include "kernels/conv/loops/winograd.inc"

// And these use cover_blocks and the activations.
#include "kernels/conv/loops/bytes.inc"
#include "kernels/conv/loops/finish_int8.inc"
#include "kernels/conv/loops/multiply_int8.inc"
#include "kernels/conv/loops/winograd_int8.inc"

struct PairProducts {
  HALFBOX_INLINE static IntVec prepare(IntVec pixel) { return pixel; }
  HALFBOX_INLINE static void add(IntVec& sums, IntVec pixel, IntVec weights) {
    add_pair_products(sums, pixel, weights);
  }
};

#ifdef HALFBOX_X64
struct SmallQuadProducts : PairProducts {
  HALFBOX_INLINE static void add(IntVec& sums, IntVec pixel, IntVec weights) {
    add_pair_products(sums, saturated_pair_products(pixel, weights), splat_int(0x10001));
  }
};
constexpr auto kMultiplyQuads = multiply_units<SmallQuadProducts, 1>;
#else
constexpr auto kMultiplyQuads = nullptr;
#endif

constexpr Int8Loops kInt8Loops{multiply_units<PairProducts, 2>,
                               kMultiplyQuads,
                               0,
                               true,
                               finish_sums,
                               look_up,
                               round_to_bytes,
                               interleave,
                               widen_bytes<int16_t>,
                               widen_bytes<float>,
                               enter_small_tiles,
                               leave_small_tiles};

constexpr ConvLoops kConvLoops{
    multiply,           quantise,   kInt16Loops,  kInt8Loops,    measure,       round_to_int16,
    multiply_depthwise, enter_tile, leave_tile,   block_to_nchw, nchw_to_block, pool,
    sum_pixels,         combine,    gather_lanes, flag_pixels,   widen};
