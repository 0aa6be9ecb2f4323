// The layers between quantised convolutions.
#pragma once

#include "kernels/conv/spec.h"

namespace halfbox {

// Between bytes and fp32 in either direction, with a residual and an activation as in a
// convolution.
struct Requantising : Requantisation {
  // Of each block of the input. Empty for fp32.
  std::vector<Quantisation> input;
  Activation activation;
  bool residual_first = false;
};

void requantise(const Context& context, const NchwcView& input, const Requantising& how,
                const ConvOutput& output);
// Each block has a table of its own.
void look_up(const Context& context, const NchwcView& input, const std::vector<ByteTable>& tables,
             uint8_t* output);
void max_pool_bytes(const Context& context, const NchwcView& input, const Window& window,
                    uint8_t* output);

}  // namespace halfbox
