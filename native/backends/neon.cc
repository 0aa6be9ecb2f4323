#include "backends/dispatch.h"
#include "kernels/vector_loops.h"
#include "simd/target.h"

#ifdef HALFBOX_ARM64
#include <arm_neon.h>

namespace halfbox {
namespace {
namespace neon {

#include "simd/neon.inc"
// After the operations that it uses.
#include "kernels/loops.inc"

}  // namespace neon
}  // namespace

const VectorLoops kNeonLoops = neon::kLoops;

}  // namespace halfbox

#ifdef HALFBOX_DOT_PRODUCT
HALFBOX_BEGIN_TARGET(HALFBOX_DOT_PRODUCT)
namespace halfbox {
namespace {
namespace neon::dot {

#include "kernels/conv/loops/multiply_int8.inc"

// Both operands are signed, so 128 is taken from each of a pixel's bytes.
struct Quads {
  HALFBOX_INLINE static IntVec prepare(IntVec pixel) {
    return {veorq_u32(pixel.raw, vdupq_n_u32(0x80808080))};
  }
  HALFBOX_INLINE static void add(IntVec& sums, IntVec pixel, IntVec weights) {
    sums.raw = vreinterpretq_u32_s32(vdotq_s32(vreinterpretq_s32_u32(sums.raw),
                                               vreinterpretq_s8_u32(pixel.raw),
                                               vreinterpretq_s8_u32(weights.raw)));
  }
};

}  // namespace neon::dot
}  // namespace
}  // namespace halfbox
HALFBOX_END_TARGET

constexpr halfbox::VectorLoops halfbox::kNeonDotLoops = with_dot_products(
    neon::kLoops, neon::kInt16Loops, neon::dot::multiply_units<neon::dot::Quads, 1>, 128);
#endif
#endif
