#include "backends/dispatch.h"
#include "kernels/vector_loops.h"
#include "simd/target.h"

#ifdef HALFBOX_X64
#if defined(__GNUC__) && !defined(__clang__)
// GCC 12 warns about the deliberately undefined vectors in its own AVX-512 header.
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>

HALFBOX_BEGIN_TARGET("avx512f,avx512bw,avx512vl")
namespace halfbox {
namespace {
namespace avx512 {

#include "simd/avx512.inc"
// After the operations that it uses.
#include "kernels/loops.inc"

}  // namespace avx512
}  // namespace

const VectorLoops kAvx512Loops = avx512::kLoops;

}  // namespace halfbox
HALFBOX_END_TARGET

HALFBOX_BEGIN_TARGET("avx512f,avx512bw,avx512vl,avx512vnni")
namespace halfbox {
namespace {
namespace avx512::vnni {

// An object, so that the function of this name cannot be found through its arguments.
constexpr struct {
  HALFBOX_INLINE void operator()(IntVec& sums, IntVec a, IntVec b) const {
    sums.raw = _mm512_dpwssd_epi32(sums.raw, a.raw, b.raw);
    HALFBOX_SETTLE(sums.raw);
  }
} add_pair_products{};

#include "kernels/conv/loops/multiply_int16.inc"
#include "kernels/conv/loops/multiply_int8.inc"

struct Quads : PairProducts {
  HALFBOX_INLINE static void add(IntVec& sums, IntVec pixel, IntVec weights) {
    sums.raw = _mm512_dpbusd_epi32(sums.raw, pixel.raw, weights.raw);
    HALFBOX_SETTLE(sums.raw);
  }
};

}  // namespace avx512::vnni
}  // namespace
}  // namespace halfbox
HALFBOX_END_TARGET

constexpr halfbox::VectorLoops halfbox::kAvx512VnniLoops =
    with_dot_products(avx512::kLoops, avx512::vnni::kInt16Loops,
                      avx512::vnni::multiply_units<avx512::vnni::Quads, 1>);
#endif
