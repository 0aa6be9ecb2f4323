// The vector types of AVX2, with F16C and FMA.
// Include this inside a namespace of its own, after the intrinsics and base/half.h.

constexpr size_t kLanes = 8;
constexpr size_t kRegisters = 16;

struct Vec {
  __m256 raw;
};
struct IntVec {
  __m256i raw;
};
struct Mask {
  __m256 raw;
};

Vec splat(float value) { return {_mm256_set1_ps(value)}; }
Vec load(const float* from) { return {_mm256_loadu_ps(from)}; }
Vec load(const Half* from) {
  return {_mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)))};
}
void store(float* to, Vec value) { _mm256_storeu_ps(to, value.raw); }
void store(Half* to, Vec value) {
  _mm_storeu_si128(reinterpret_cast<__m128i*>(to),
                   _mm256_cvtps_ph(value.raw, _MM_FROUND_TO_NEAREST_INT));
}

Vec operator+(Vec a, Vec b) { return {_mm256_add_ps(a.raw, b.raw)}; }
Vec operator-(Vec a, Vec b) { return {_mm256_sub_ps(a.raw, b.raw)}; }
Vec operator*(Vec a, Vec b) { return {_mm256_mul_ps(a.raw, b.raw)}; }
Vec operator/(Vec a, Vec b) { return {_mm256_div_ps(a.raw, b.raw)}; }
Vec multiply_add(Vec a, Vec b, Vec c) { return {_mm256_fmadd_ps(a.raw, b.raw, c.raw)}; }
Vec lowest_bits_as_exponent(Vec a) {
  return {_mm256_castsi256_ps(_mm256_slli_epi32(_mm256_castps_si256(a.raw), 23))};
}
Vec min(Vec a, Vec b) { return {_mm256_min_ps(a.raw, b.raw)}; }
Vec max(Vec a, Vec b) { return {_mm256_max_ps(a.raw, b.raw)}; }
float largest(Vec value) {
  const __m128 four =
      _mm_max_ps(_mm256_castps256_ps128(value.raw), _mm256_extractf128_ps(value.raw, 1));
  const __m128 two = _mm_max_ps(four, _mm_movehl_ps(four, four));
  return _mm_cvtss_f32(_mm_max_ss(two, _mm_movehdup_ps(two)));
}

Mask operator>(Vec a, Vec b) { return {_mm256_cmp_ps(a.raw, b.raw, _CMP_GT_OQ)}; }
Mask operator|(Mask a, Mask b) { return {_mm256_or_ps(a.raw, b.raw)}; }
Mask operator&(Mask a, Mask b) { return {_mm256_and_ps(a.raw, b.raw)}; }
uint32_t bits(Mask mask) { return static_cast<uint32_t>(_mm256_movemask_ps(mask.raw)); }
bool any(Mask mask) { return bits(mask) != 0; }
Vec select(Mask mask, Vec yes, Vec no) { return {_mm256_blendv_ps(no.raw, yes.raw, mask.raw)}; }

constexpr size_t kScanGroup = 32;
bool any_bits_above(const Half* group, int16_t limit) {
  const auto* from = reinterpret_cast<const __m256i*>(group);
  const __m256i highest = _mm256_max_epi16(_mm256_loadu_si256(from), _mm256_loadu_si256(from + 1));
  return _mm256_movemask_epi8(_mm256_cmpgt_epi16(highest, _mm256_set1_epi16(limit))) != 0;
}

IntVec splat_int(int32_t value) { return {_mm256_set1_epi32(value)}; }
IntVec load(const int32_t* from) {
  return {_mm256_loadu_si256(reinterpret_cast<const __m256i*>(from))};
}
void store(int32_t* to, IntVec value) {
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), value.raw);
}
IntVec operator+(IntVec a, IntVec b) { return {_mm256_add_epi32(a.raw, b.raw)}; }
IntVec operator*(IntVec a, IntVec b) { return {_mm256_mullo_epi32(a.raw, b.raw)}; }
IntVec operator&(IntVec a, IntVec b) { return {_mm256_and_si256(a.raw, b.raw)}; }
IntVec operator>>(IntVec a, int shift) { return {_mm256_srli_epi32(a.raw, shift)}; }
Vec to_floats(IntVec value) { return {_mm256_cvtepi32_ps(value.raw)}; }

Vec signed_to_floats(IntVec value) { return to_floats(value); }
// The estimate of a reciprocal is too coarse here even for fp16.
Vec rough_quotient(Vec a, Vec b) { return a / b; }
Vec root(Vec a) { return {_mm256_sqrt_ps(a.raw)}; }
Vec higher_number(Vec a, Vec number) { return {_mm256_max_ps(a.raw, number.raw)}; }
float total(Vec value) {
  const __m128 four =
      _mm_add_ps(_mm256_castps256_ps128(value.raw), _mm256_extractf128_ps(value.raw, 1));
  const __m128 two = _mm_add_ps(four, _mm_movehl_ps(four, four));
  return _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)));
}

HALFBOX_INLINE void add_pair_products(IntVec& sums, IntVec a, IntVec b) {
  sums.raw = _mm256_add_epi32(sums.raw, _mm256_madd_epi16(a.raw, b.raw));
  HALFBOX_SETTLE(sums.raw);
}
void store_lowest_bits(int16_t* to, Vec value) {
  const __m256i low =
      _mm256_blend_epi16(_mm256_castps_si256(value.raw), _mm256_setzero_si256(), 0xaa);
  _mm_storeu_si128(reinterpret_cast<__m128i*>(to),
                   _mm_packus_epi32(_mm256_castsi256_si128(low), _mm256_extracti128_si256(low, 1)));
}
HALFBOX_INLINE void store_lowest_bits_as_pairs(int32_t* to, const Vec (&block)[2]) {
  const __m256i upper = _mm256_slli_epi32(_mm256_castps_si256(block[1].raw), 16);
  store(to, IntVec{_mm256_blend_epi16(_mm256_castps_si256(block[0].raw), upper, 0xaa)});
}

HALFBOX_INLINE void transpose_square(Vec (&rows)[kLanes]) {
  __m256 twos[kLanes];
  __m256 fours[kLanes];
  for (size_t i = 0; i < kLanes; i += 2) {
    twos[i] = _mm256_unpacklo_ps(rows[i].raw, rows[i + 1].raw);
    twos[i + 1] = _mm256_unpackhi_ps(rows[i].raw, rows[i + 1].raw);
  }
  for (size_t i = 0; i < kLanes; i += 2) {
    const size_t first = i / 4 * 4 + i / 2 % 2;
    fours[i] = _mm256_shuffle_ps(twos[first], twos[first + 2], 0x44);
    fours[i + 1] = _mm256_shuffle_ps(twos[first], twos[first + 2], 0xee);
  }
  for (size_t i = 0; i < 4; ++i) {
    rows[i].raw = _mm256_permute2f128_ps(fours[i], fours[i + 4], 0x20);
    rows[i + 4].raw = _mm256_permute2f128_ps(fours[i], fours[i + 4], 0x31);
  }
}

// select() reads only the sign bit.
template <int kBit>
Mask has_bit(IntVec value) {
  return {_mm256_castsi256_ps(_mm256_slli_epi32(value.raw, 31 - kBit))};
}
Vec shuffle(Vec a, IntVec at) { return {_mm256_permutevar8x32_ps(a.raw, at.raw)}; }
Vec shuffle(Vec a, Vec b, IntVec at) {
  return select(has_bit<3>(at), shuffle(b, at), shuffle(a, at));
}
Vec shuffle(Vec a, Vec b, Vec c, Vec d, IntVec at) {
  return select(has_bit<4>(at), shuffle(c, d, at), shuffle(a, b, at));
}

#include "simd/shorts_x86.inc"
#include "simd/unmasked.inc"

IntVec operator-(IntVec a, IntVec b) { return {_mm256_sub_epi32(a.raw, b.raw)}; }
IntVec saturated_pair_products(IntVec bytes, IntVec signed_bytes) {
  return {_mm256_maddubs_epi16(bytes.raw, signed_bytes.raw)};
}
Vec load_bytes(const uint8_t* from) {
  return to_floats({_mm256_cvtepu8_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(from)))});
}
HALFBOX_INLINE void store_rounded_bytes(uint8_t* to, const Vec (&values)[4], int32_t zero) {
  __m256i halves[2];
  for (size_t i = 0; i < 2; ++i) {
    const __m256i steps = _mm256_packs_epi32(_mm256_cvtps_epi32(values[2 * i].raw),
                                             _mm256_cvtps_epi32(values[2 * i + 1].raw));
    halves[i] = _mm256_adds_epi16(steps, _mm256_set1_epi16(static_cast<int16_t>(zero)));
  }
  const __m256i order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
  _mm256_storeu_si256(
      reinterpret_cast<__m256i*>(to),
      _mm256_permutevar8x32_epi32(_mm256_packus_epi16(halves[0], halves[1]), order));
}

struct ByteLookUp {
  explicit ByteLookUp(const uint8_t* table) {
    for (size_t i = 0; i < 16; ++i) parts[i] = _mm256_broadcastsi128_si256(difference_at(table, i));
  }

  HALFBOX_INLINE void apply(const uint8_t* from, uint8_t* to) const {
    const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from));
    __m256i at = _mm256_and_si256(bytes, _mm256_set1_epi8(0x7f));
    __m256i low = _mm256_setzero_si256();
    __m256i high = low;
    HALFBOX_UNROLLED
    for (size_t i = 0; i < 8; ++i, at = _mm256_sub_epi8(at, _mm256_set1_epi8(16))) {
      low = _mm256_xor_si256(low, _mm256_shuffle_epi8(parts[i], at));
      high = _mm256_xor_si256(high, _mm256_shuffle_epi8(parts[8 + i], at));
    }
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), _mm256_blendv_epi8(low, high, bytes));
  }

  __m256i parts[16];
};
