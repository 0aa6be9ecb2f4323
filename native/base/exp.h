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

}  // namespace halfbox
