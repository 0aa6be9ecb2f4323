// The vector types of AVX-512 F, BW and VL.
// Include this inside a namespace of its own, after the intrinsics and base/half.h.

constexpr size_t kLanes = 16;
constexpr size_t kRegisters = 32;

struct Vec {
  __m512 raw;
};
struct IntVec {
  __m512i raw;
};
struct Mask {
  __mmask16 raw;
};

__mmask16 first_lanes(size_t count) { return static_cast<__mmask16>((1U << count) - 1); }
__m256i to_halves(Vec value) { return _mm512_cvtps_ph(value.raw, _MM_FROUND_TO_NEAREST_INT); }

Vec splat(float value) { return {_mm512_set1_ps(value)}; }
Vec load(const float* from) { return {_mm512_loadu_ps(from)}; }
Vec load(const Half* from) {
  return {_mm512_cvtph_ps(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)))};
}
Vec load_first(const float* from, size_t count) {
  return {_mm512_maskz_loadu_ps(first_lanes(count), from)};
}
Vec load_first(const Half* from, size_t count) {
  return {_mm512_cvtph_ps(_mm256_maskz_loadu_epi16(first_lanes(count), from))};
}
void store(float* to, Vec value) { _mm512_storeu_ps(to, value.raw); }
void store(Half* to, Vec value) {
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), to_halves(value));
}
void store_first(float* to, Vec value, size_t count) {
  _mm512_mask_storeu_ps(to, first_lanes(count), value.raw);
}
void store_first(Half* to, Vec value, size_t count) {
  _mm256_mask_storeu_epi16(to, first_lanes(count), to_halves(value));
}

Vec operator+(Vec a, Vec b) { return {_mm512_add_ps(a.raw, b.raw)}; }
Vec operator-(Vec a, Vec b) { return {_mm512_sub_ps(a.raw, b.raw)}; }
Vec operator*(Vec a, Vec b) { return {_mm512_mul_ps(a.raw, b.raw)}; }
Vec operator/(Vec a, Vec b) { return {_mm512_div_ps(a.raw, b.raw)}; }
Vec multiply_add(Vec a, Vec b, Vec c) { return {_mm512_fmadd_ps(a.raw, b.raw, c.raw)}; }
Vec lowest_bits_as_exponent(Vec a) {
  return {_mm512_castsi512_ps(_mm512_slli_epi32(_mm512_castps_si512(a.raw), 23))};
}
Vec min(Vec a, Vec b) { return {_mm512_min_ps(a.raw, b.raw)}; }
Vec max(Vec a, Vec b) { return {_mm512_max_ps(a.raw, b.raw)}; }
float largest(Vec value) { return _mm512_reduce_max_ps(value.raw); }

Mask operator>(Vec a, Vec b) { return {_mm512_cmp_ps_mask(a.raw, b.raw, _CMP_GT_OQ)}; }
Mask operator|(Mask a, Mask b) { return {_mm512_kor(a.raw, b.raw)}; }
Mask operator&(Mask a, Mask b) { return {_mm512_kand(a.raw, b.raw)}; }
uint32_t bits(Mask mask) { return mask.raw; }
bool any(Mask mask) { return mask.raw != 0; }
Vec select(Mask mask, Vec yes, Vec no) { return {_mm512_mask_blend_ps(mask.raw, no.raw, yes.raw)}; }

constexpr size_t kScanGroup = 64;
bool any_bits_above(const Half* group, int16_t limit) {
  const __m512i highest =
      _mm512_max_epi16(_mm512_loadu_si512(group), _mm512_loadu_si512(group + 32));
  return _mm512_cmpgt_epi16_mask(highest, _mm512_set1_epi16(limit)) != 0;
}

IntVec splat_int(int32_t value) { return {_mm512_set1_epi32(value)}; }
IntVec load(const int32_t* from) { return {_mm512_loadu_si512(from)}; }
void store(int32_t* to, IntVec value) { _mm512_storeu_si512(to, value.raw); }
IntVec operator+(IntVec a, IntVec b) { return {_mm512_add_epi32(a.raw, b.raw)}; }
IntVec operator*(IntVec a, IntVec b) { return {_mm512_mullo_epi32(a.raw, b.raw)}; }
IntVec operator&(IntVec a, IntVec b) { return {_mm512_and_si512(a.raw, b.raw)}; }
IntVec operator>>(IntVec a, int shift) { return {_mm512_srli_epi32(a.raw, shift)}; }
Vec to_floats(IntVec value) { return {_mm512_cvtepi32_ps(value.raw)}; }

Vec shuffle(Vec a, IntVec at) { return {_mm512_permutexvar_ps(at.raw, a.raw)}; }
Vec shuffle(Vec a, Vec b, IntVec at) { return {_mm512_permutex2var_ps(a.raw, at.raw, b.raw)}; }
Vec shuffle(Vec a, Vec b, Vec c, Vec d, IntVec at) {
  const Mask upper{_mm512_test_epi32_mask(at.raw, _mm512_set1_epi32(2 * kLanes))};
  return select(upper, shuffle(c, d, at), shuffle(a, b, at));
}
Vec gather(const float* base, const int32_t* positions) {
  return {_mm512_i32gather_ps(load(positions).raw, base, sizeof(float))};
}

Vec signed_to_floats(IntVec value) { return to_floats(value); }
Vec rough_quotient(Vec a, Vec b) { return a * Vec{_mm512_rcp14_ps(b.raw)}; }
Vec root(Vec a) { return {_mm512_sqrt_ps(a.raw)}; }
Vec higher_number(Vec a, Vec number) { return {_mm512_max_ps(a.raw, number.raw)}; }
float total(Vec value) { return _mm512_reduce_add_ps(value.raw); }

HALFBOX_INLINE void add_pair_products(IntVec& sums, IntVec a, IntVec b) {
  sums.raw = _mm512_add_epi32(sums.raw, _mm512_madd_epi16(a.raw, b.raw));
  HALFBOX_SETTLE(sums.raw);
}
void store_lowest_bits(int16_t* to, Vec value) {
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to),
                      _mm512_cvtepi32_epi16(_mm512_castps_si512(value.raw)));
}
HALFBOX_INLINE void store_lowest_bits_as_pairs(int32_t* to, const Vec (&block)[1]) {
  alignas(64) static constexpr uint16_t kWords[32] = {0, 16, 2,  18, 4,  20, 6,  22,
                                                      8, 24, 10, 26, 12, 28, 14, 30};
  const __m512i pairs =
      _mm512_permutexvar_epi16(_mm512_load_si512(kWords), _mm512_castps_si512(block[0].raw));
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), _mm512_castsi512_si256(pairs));
}

#include "simd/transpose.inc"

// After the vector types.
#include "simd/shorts_x86.inc"

IntVec operator-(IntVec a, IntVec b) { return {_mm512_sub_epi32(a.raw, b.raw)}; }
IntVec saturated_pair_products(IntVec bytes, IntVec signed_bytes) {
  return {_mm512_maddubs_epi16(bytes.raw, signed_bytes.raw)};
}
Vec load_bytes(const uint8_t* from) {
  return to_floats({_mm512_cvtepu8_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)))});
}
HALFBOX_INLINE void store_rounded_bytes(uint8_t* to, const Vec (&values)[4], int32_t zero) {
  __m512i halves[2];
  for (size_t i = 0; i < 2; ++i) {
    const __m512i steps = _mm512_packs_epi32(_mm512_cvtps_epi32(values[2 * i].raw),
                                             _mm512_cvtps_epi32(values[2 * i + 1].raw));
    halves[i] = _mm512_adds_epi16(steps, _mm512_set1_epi16(static_cast<int16_t>(zero)));
  }
  alignas(64) static constexpr int32_t kOrder[kLanes] = {0, 4, 8,  12, 1, 5, 9,  13,
                                                         2, 6, 10, 14, 3, 7, 11, 15};
  _mm512_storeu_si512(
      to, _mm512_permutexvar_epi32(load(kOrder).raw, _mm512_packus_epi16(halves[0], halves[1])));
}

struct ByteLookUp {
  explicit ByteLookUp(const uint8_t* table) {
    for (size_t i = 0; i < 16; ++i) parts[i] = _mm512_broadcast_i32x4(difference_at(table, i));
  }

  HALFBOX_INLINE void apply(const uint8_t* from, uint8_t* to) const {
    const __m512i bytes = _mm512_loadu_si512(from);
    __m512i at = _mm512_and_si512(bytes, _mm512_set1_epi8(0x7f));
    __m512i low = _mm512_setzero_si512();
    __m512i high = low;
    HALFBOX_UNROLLED
    for (size_t i = 0; i < 8; ++i, at = _mm512_sub_epi8(at, _mm512_set1_epi8(16))) {
      low = _mm512_xor_si512(low, _mm512_shuffle_epi8(parts[i], at));
      high = _mm512_xor_si512(high, _mm512_shuffle_epi8(parts[8 + i], at));
    }
    _mm512_storeu_si512(to, _mm512_mask_blend_epi8(_mm512_movepi8_mask(bytes), low, high));
  }

  __m512i parts[16];
};
