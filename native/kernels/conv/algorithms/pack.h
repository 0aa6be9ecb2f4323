// The orders of weights that several algorithms share. A block's 16 output channels always come
// last, so that they fill vectors. Whatever pads a block is zero.
#pragma once

#include "kernels/conv/algorithms/table.h"

namespace halfbox {

// [output block, input channel, row, column, 16], always in fp32.
PackedWeights pack_by_channel(const ConvSpec& spec, const PlainWeights& plain);
// [output block, input block, row, column, channel of the input block, 16]
PackedWeights pack_by_block(const ConvSpec& spec, const PlainWeights& plain);

// The parts of that.
AlignedVector<float> order_by_block(const ConvSpec& spec, const PlainWeights& plain);
// The bias, and a quantised layer's scales.
PackedWeights pack_channels(const ConvSpec& spec, const PlainWeights& plain);

// [output block, row, column, 4 channels, 16], for a quantised layer that reads NCHW.
AlignedVector<float> order_by_pixel(const ConvSpec& spec, const PlainWeights& plain);
// Joins each output's neighbouring whole numbers, two or four at a time, into 32 bits.
void append_units(const AlignedVector<float>& ordered, size_t per_unit,
                  AlignedVector<int32_t>& units);

}  // namespace halfbox
