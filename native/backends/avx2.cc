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
#endif
