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
#endif
