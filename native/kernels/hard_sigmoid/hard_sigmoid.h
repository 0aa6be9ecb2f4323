#pragma once

#include <algorithm>

#include "base/context.h"
#include "base/tensor.h"

namespace halfbox {

struct HardSigmoidOptions {
  float alpha = 0.2F;
  float beta = 0.5F;
  bool times_input = false;

  HALFBOX_SHARED float apply(float x) const {
    const float gate = std::clamp(alpha * x + beta, 0.0F, 1.0F);
    return times_input ? x * gate : gate;
  }
};

constexpr HardSigmoidOptions kHardSwish{1.0F / 6.0F, 0.5F, true};

// clamp(alpha * x + beta, 0, 1), computed in fp32 and rounded once. NaN passes through.
// `output` may be `input` itself, but must not otherwise overlap it.
void hard_sigmoid(const Context& context, Floats input, size_t count,
                  const HardSigmoidOptions& options, MutableFloats output);

void hard_sigmoid_reference(Floats input, size_t count, const HardSigmoidOptions& options,
                            MutableFloats output);

}  // namespace halfbox
