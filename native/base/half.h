// IEEE 754 binary16 as a storage type. Arithmetic is always done in fp32.
#pragma once

#include <cstdint>
#include <cstring>

#include "base/shared.h"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

namespace halfbox {

struct Half {
  uint16_t bits;
};

template <class To, class From>
HALFBOX_SHARED To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

#ifdef __CUDA_ARCH__

HALFBOX_SHARED inline float to_float(Half half) {
  return __half2float(__ushort_as_half(half.bits));
}
HALFBOX_SHARED inline Half to_half(float value) {
  return {__half_as_ushort(__float2half_rn(value))};
}

#else

HALFBOX_SHARED inline float to_float(Half half) {
  const uint32_t sign = static_cast<uint32_t>(half.bits & 0x8000U) << 16;
  const uint32_t magnitude = half.bits & 0x7fffU;
  if (magnitude >= 0x7c00U) return bit_cast<float>(sign | 0x7f800000U | (magnitude << 13));
  if (magnitude >= 0x0400U) return bit_cast<float>(sign | ((magnitude << 13) + (112U << 23)));
  const float subnormal = static_cast<float>(magnitude) * 0x1p-24F;
  return bit_cast<float>(sign | bit_cast<uint32_t>(subnormal));
}

// Rounds to nearest, ties to even, as the conversion instructions do.
HALFBOX_SHARED inline Half to_half(float value) {
  const uint32_t sign = (bit_cast<uint32_t>(value) >> 16) & 0x8000U;
  const uint32_t magnitude = bit_cast<uint32_t>(value) & 0x7fffffffU;
  uint32_t bits = 0;
  if (magnitude > 0x7f800000U) {
    bits = 0x7e00U | ((magnitude >> 13) & 0x3ffU);
  } else if (magnitude >= bit_cast<uint32_t>(65520.0F)) {
    bits = 0x7c00U;
  } else if (magnitude >= bit_cast<uint32_t>(0x1p-14F)) {
    const uint32_t odd = (magnitude >> 13) & 1U;
    bits = (magnitude - (112U << 23) + 0xfffU + odd) >> 13;
  } else {
    // Beside 0.5, fp32 steps by 2^-24 like the subnormal halves, so the addition rounds for us.
    bits = bit_cast<uint32_t>(bit_cast<float>(magnitude) + 0.5F) - bit_cast<uint32_t>(0.5F);
  }
  return {static_cast<uint16_t>(sign | bits)};
}

#endif

}  // namespace halfbox
