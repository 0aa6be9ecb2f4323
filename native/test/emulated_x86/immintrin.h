// Stands in for the compiler's header, so that a processor with only AVX2 can test the code for
// AVX-512 and for VNNI. SIMDe has nearly all of the intrinsics, and the rest are here.
#pragma once
#pragma GCC system_header

#include_next <immintrin.h>
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#include <cstring>

template <class To, class From, class Wanted, class Given>
To convert_lanes(From from) {
  Given given[16];
  Wanted wanted[16];
  std::memcpy(given, &from, sizeof given);
  for (int i = 0; i < 16; ++i) wanted[i] = static_cast<Wanted>(given[i]);
  To to;
  std::memcpy(&to, wanted, sizeof to);
  return to;
}

inline __m256i emulated_to_halves(simde__m512 value) {
  return _mm256_set_m128i(_mm256_cvtps_ph(simde_mm512_extractf32x8_ps(value, 1), 0),
                          _mm256_cvtps_ph(simde_mm512_extractf32x8_ps(value, 0), 0));
}

inline float emulated_total(simde__m512 value) {
  float lanes[16];
  std::memcpy(lanes, &value, sizeof lanes);
  for (int half = 8; half > 0; half /= 2) {
    for (int i = 0; i < half; ++i) lanes[i] += lanes[i + half];
  }
  return lanes[0];
}

// SIMDe's masked loads and stores reach past their lanes. halfbox's masks cover only the first
// lanes.
template <class Vector>
Vector load_lanes(__mmask16 mask, const void* from) {
  Vector value{};
  std::memcpy(&value, from, __builtin_popcount(mask) * sizeof value / 16);
  return value;
}

template <class Vector>
void store_lanes(void* to, __mmask16 mask, Vector value) {
  std::memcpy(to, &value, __builtin_popcount(mask) * sizeof value / 16);
}

#undef _mm512_maskz_loadu_ps
#undef _mm256_maskz_loadu_epi16
#undef _mm512_mask_storeu_ps
#undef _mm256_mask_storeu_epi16
#undef _mm512_cvtps_ph
#define _mm512_maskz_loadu_ps load_lanes<simde__m512>
#define _mm256_maskz_loadu_epi16 load_lanes<__m256i>
#define _mm512_mask_storeu_ps store_lanes
#define _mm256_mask_storeu_epi16 store_lanes
#define _mm512_cvtps_ph(value, rounding) emulated_to_halves(value)
#define _mm512_reduce_add_ps emulated_total
#define _mm512_kor(a, b) static_cast<__mmask16>((a) | (b))
#define _mm512_cvtepi32_epi16 convert_lanes<__m256i, simde__m512i, int16_t, int32_t>
#define _mm512_cvtepu8_epi32 convert_lanes<simde__m512i, __m128i, int32_t, uint8_t>
#define _mm256_dpbusd_avx_epi32 simde_mm256_dpbusd_epi32
#define _mm256_dpwssd_avx_epi32 simde_mm256_dpwssd_epi32
