#include "kernels/conv/loops/finish.inc"

// These use what that defines.
#include "kernels/conv/loops/between.inc"
#include "kernels/conv/loops/depthwise.inc"
#include "kernels/conv/loops/multiply.inc"
#include "kernels/conv/loops/multiply_int16.inc"
#include "kernels/conv/loops/quantise.inc"
#include "kernels/conv/loops/winograd.inc"

constexpr ConvLoops kConvLoops{multiply, quantise, kInt16Loops, measure, round_to_int16, multiply_depthwise, enter_tile,
                               leave_tile, block_to_nchw, nchw_to_block, pool, sum_pixels,
                               combine, gather_lanes, widen};
