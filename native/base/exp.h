#pragma once

#include <cmath>

#include "base/half.h"

namespace halfbox {

// Within one unit in the last place. The exp of each C library and of CUDA rounds in its own way,
// which could reorder two near-tied boxes from one machine to the next.
HALFBOX_SHARED inline float portable_exp(float x) {
  if (!(x > -104.0F)) return x < 0 ? 0 : x;
  if (x > 89.0F) x = 89.0F;
  // Adding 1.5 * 2^23 rounds to a whole number.
  const float twos = (x * 1.44269504F + 0x1.8p23F) - 0x1.8p23F;
  // ln 2 in two parts, of which the first is short enough for an exact product.
  const float rest = (x - twos * 0x1.62ep-1F) - twos * 0x1.0bfbe8p-15F;
  float series = 1.0F / 5040;
  series = series * rest + 1.0F / 720;
  series = series * rest + 1.0F / 120;
  series = series * rest + 1.0F / 24;
  series = series * rest + 1.0F / 6;
  series = series * rest + 0.5F;
  const float near_one = 1 + (rest + rest * rest * series);
  // In two steps, as the whole power may lie outside fp32's range.
  const auto exponent = static_cast<int32_t>(twos);
  const auto power = [](int32_t of) { return bit_cast<float>((of + 127) << 23); };
  return near_one * power(exponent / 2) * power(exponent - exponent / 2);
}

// For a base from 0 up and a positive exponent. Any other base gives NaN.
HALFBOX_SHARED inline float portable_power(float base, float exponent) {
  if (!(base >= 0x1p-126F)) return base >= 0 ? 0 : bit_cast<float>(0x7fc00000);
  // The base as a power of two times a rest from the root of a half to the root of two.
  const int32_t twos = (bit_cast<int32_t>(base) - 0x3f3504f3) >> 23;
  const float rest = bit_cast<float>(bit_cast<int32_t>(base) - twos * (1 << 23));
  const float ratio = (rest - 1) / (rest + 1);
  const float square = ratio * ratio;
  const float series = 1 + square * (1.0F / 3 + square * (1.0F / 5 + square * (1.0F / 7)));
  return portable_exp(exponent * (static_cast<float>(twos) * 0.69314718F + 2 * ratio * series));
}

}  // namespace halfbox
