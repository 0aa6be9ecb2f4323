#pragma once

#include <cstdint>

#include "base/half.h"

namespace halfbox {

struct Direction {
  double cos, sin;
};

// As with portable_exp, the result is the same on every machine and device. An angle that is not
// finite, or so large that fp32 no longer tells its quadrant, gives NaN.
HALFBOX_SHARED inline Direction direction_of(float angle) {
  if (!(angle > -0x1p24F && angle < 0x1p24F)) {
    const auto none = bit_cast<float>(0x7fc00000);
    return {none, none};
  }
  // Adding 1.5 * 2^52 rounds to a whole number.
  const double quarters = (angle * 0.6366197723675814 + 0x1.8p52) - 0x1.8p52;
  const double rest = angle - quarters * 1.5707963267948966;
  double cos = 1;
  double sin = 1;
  for (int power = 14; power > 0; power -= 2) {
    cos = 1 - cos * rest * rest * (1.0 / (power * (power - 1)));
    sin = 1 - sin * rest * rest * (1.0 / (power * (power + 1)));
  }
  sin *= rest;
  const auto quadrant = static_cast<uint32_t>(static_cast<int32_t>(quarters));
  const Direction turned = (quadrant & 1) != 0 ? Direction{-sin, cos} : Direction{cos, sin};
  return (quadrant & 2) != 0 ? Direction{-turned.cos, -turned.sin} : turned;
}

}  // namespace halfbox
