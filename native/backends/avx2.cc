#include "backends/dispatch.h"
#include "kernels/vector_loops.h"
#include "simd/target.h"

#ifdef HALFBOX_X64
#include <immintrin.h>

HALFBOX_BEGIN_TARGET("avx2,f16c,fma")
namespace halfbox {
namespace {
namespace avx2 {

#include "simd/avx2.inc"
// After the operations that it uses.
#include "kernels/loops.inc"

}  // namespace avx2
}  // namespace

const VectorLoops kAvx2Loops = avx2::kLoops;

}  // namespace halfbox
HALFBOX_END_TARGET

HALFBOX_BEGIN_TARGET("avx2,f16c,fma,avxvnni")
namespace halfbox {
namespace {
namespace avx2::vnni {

// An object, so that the function of this name cannot be found through its arguments.
constexpr struct {
  HALFBOX_INLINE void operator()(IntVec& sums, IntVec a, IntVec b) const {
    sums.raw = _mm256_dpwssd_avx_epi32(sums.raw, a.raw, b.raw);
    HALFBOX_SETTLE(sums.raw);
  }
} add_pair_products{};

#include "kernels/conv/loops/multiply_int16.inc"
#include "kernels/conv/loops/multiply_int8.inc"

struct Quads : PairProducts {
  HALFBOX_INLINE static void add(IntVec& sums, IntVec pixel, IntVec weights) {
    sums.raw = _mm256_dpbusd_avx_epi32(sums.raw, pixel.raw, weights.raw);
    HALFBOX_SETTLE(sums.raw);
  }
};

}  // namespace avx2::vnni
}  // namespace
}  // namespace halfbox
HALFBOX_END_TARGET

constexpr halfbox::VectorLoops halfbox::kAvx2VnniLoops = with_dot_products(
    avx2::kLoops, avx2::vnni::kInt16Loops, avx2::vnni::multiply_units<avx2::vnni::Quads, 1>);
#endif
