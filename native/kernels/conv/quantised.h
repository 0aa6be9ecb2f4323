// Features in 8 bits. They are always unsigned here: a signed value has 128 added to it.
#pragma once

#include <array>
#include <cmath>

#include "kernels/conv/nchwc.h"

namespace halfbox {

// A byte stands for (byte - zero) * scale.
struct Quantisation {
  Quantisation(float scale, int64_t zero) : scale(scale), zero(static_cast<int32_t>(zero)) {
    require(std::isnormal(scale) && scale > 0 && zero >= 0 && zero <= 255,
            "a quantisation has a positive scale, and a zero point from 0 to 255");
  }

  float value_of(uint8_t byte) const { return static_cast<float>(byte - zero) * scale; }
  // A tie goes to the even step, as in QuantizeLinear.
  uint8_t byte_of(float value) const {
    const float steps = std::nearbyint(value * (1 / scale)) + static_cast<float>(zero);
    return steps > 0 ? static_cast<uint8_t>(std::min(steps, 255.0F)) : 0;
  }

  float scale;
  int32_t zero;
};

// Any function of one byte, such as an activation between two roundings.
using ByteTable = std::array<uint8_t, 256>;

}  // namespace halfbox
