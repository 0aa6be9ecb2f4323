// The vector types of NEON.
// Include this inside a namespace of its own, after the intrinsics and base/half.h.

constexpr size_t kLanes = 4;
constexpr size_t kRegisters = 32;

struct Vec {
  float32x4_t raw;
};
struct IntVec {
  uint32x4_t raw;
};
struct Mask {
  uint32x4_t raw;
};

Vec splat(float value) { return {vdupq_n_f32(value)}; }
Vec load(const float* from) { return {vld1q_f32(from)}; }
Vec load(const Half* from) {
  return {vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(reinterpret_cast<const uint16_t*>(from))))};
}
void store(float* to, Vec value) { vst1q_f32(to, value.raw); }
void store(Half* to, Vec value) {
  vst1_u16(reinterpret_cast<uint16_t*>(to), vreinterpret_u16_f16(vcvt_f16_f32(value.raw)));
}

Vec operator+(Vec a, Vec b) { return {vaddq_f32(a.raw, b.raw)}; }
Vec operator-(Vec a, Vec b) { return {vsubq_f32(a.raw, b.raw)}; }
Vec operator*(Vec a, Vec b) { return {vmulq_f32(a.raw, b.raw)}; }
Vec operator/(Vec a, Vec b) { return {vdivq_f32(a.raw, b.raw)}; }
Vec multiply_add(Vec a, Vec b, Vec c) { return {vfmaq_f32(c.raw, a.raw, b.raw)}; }
Vec lowest_bits_as_exponent(Vec a) {
  return {vreinterpretq_f32_u32(vshlq_n_u32(vreinterpretq_u32_f32(a.raw), 23))};
}
Vec min(Vec a, Vec b) { return {vminq_f32(a.raw, b.raw)}; }
Vec max(Vec a, Vec b) { return {vmaxq_f32(a.raw, b.raw)}; }
float largest(Vec value) { return vmaxvq_f32(value.raw); }

Mask operator>(Vec a, Vec b) { return {vcgtq_f32(a.raw, b.raw)}; }
Mask operator|(Mask a, Mask b) { return {vorrq_u32(a.raw, b.raw)}; }
Mask operator&(Mask a, Mask b) { return {vandq_u32(a.raw, b.raw)}; }
uint32_t bits(Mask mask) {
  constexpr uint32_t kLaneBits[kLanes] = {1, 2, 4, 8};
  return vaddvq_u32(vandq_u32(mask.raw, vld1q_u32(kLaneBits)));
}
bool any(Mask mask) { return vmaxvq_u32(mask.raw) != 0; }
Vec select(Mask mask, Vec yes, Vec no) { return {vbslq_f32(mask.raw, yes.raw, no.raw)}; }

constexpr size_t kScanGroup = 32;
bool any_bits_above(const Half* group, int16_t limit) {
  const auto* from = reinterpret_cast<const int16_t*>(group);
  const int16x8_t low = vmaxq_s16(vld1q_s16(from), vld1q_s16(from + 8));
  const int16x8_t high = vmaxq_s16(vld1q_s16(from + 16), vld1q_s16(from + 24));
  return vmaxvq_s16(vmaxq_s16(low, high)) > limit;
}

IntVec splat_int(int32_t value) { return {vreinterpretq_u32_s32(vdupq_n_s32(value))}; }
IntVec load(const int32_t* from) { return {vreinterpretq_u32_s32(vld1q_s32(from))}; }
void store(int32_t* to, IntVec value) { vst1q_s32(to, vreinterpretq_s32_u32(value.raw)); }
IntVec operator+(IntVec a, IntVec b) { return {vaddq_u32(a.raw, b.raw)}; }
IntVec operator*(IntVec a, IntVec b) { return {vmulq_u32(a.raw, b.raw)}; }
IntVec operator&(IntVec a, IntVec b) { return {vandq_u32(a.raw, b.raw)}; }
IntVec operator>>(IntVec a, int shift) { return {vshlq_u32(a.raw, vdupq_n_s32(-shift))}; }
Vec to_floats(IntVec value) { return {vcvtq_f32_u32(value.raw)}; }

// Table lookups work on bytes: lane n is bytes 4n to 4n + 3.
uint8x16_t byte_positions(IntVec at) {
  return vreinterpretq_u8_u32(vmlaq_n_u32(vdupq_n_u32(0x03020100), at.raw, 0x04040404));
}
uint8x16_t bytes(Vec value) { return vreinterpretq_u8_f32(value.raw); }
Vec shuffle(Vec a, IntVec at) {
  return {vreinterpretq_f32_u8(vqtbl1q_u8(bytes(a), byte_positions(at)))};
}
Vec shuffle(Vec a, Vec b, IntVec at) {
  const uint8x16x2_t table{{bytes(a), bytes(b)}};
  return {vreinterpretq_f32_u8(vqtbl2q_u8(table, byte_positions(at)))};
}
Vec shuffle(Vec a, Vec b, Vec c, Vec d, IntVec at) {
  const uint8x16x4_t table{{bytes(a), bytes(b), bytes(c), bytes(d)}};
  return {vreinterpretq_f32_u8(vqtbl4q_u8(table, byte_positions(at)))};
}

Vec signed_to_floats(IntVec value) { return {vcvtq_f32_s32(vreinterpretq_s32_u32(value.raw))}; }
Vec rough_quotient(Vec a, Vec b) { return a / b; }
Vec root(Vec a) { return {vsqrtq_f32(a.raw)}; }
Vec higher_number(Vec a, Vec number) { return select(a > number, a, number); }
float total(Vec value) { return vaddvq_f32(value.raw); }

HALFBOX_INLINE void add_pair_products(IntVec& sums, IntVec a, IntVec b) {
  const int16x8_t first = vreinterpretq_s16_u32(a.raw);
  const int16x8_t second = vreinterpretq_s16_u32(b.raw);
  const int32x4_t low = vmull_s16(vget_low_s16(first), vget_low_s16(second));
  sums = sums + IntVec{vreinterpretq_u32_s32(vpaddq_s32(low, vmull_high_s16(first, second)))};
}
void store_lowest_bits(int16_t* to, Vec value) {
  vst1_s16(to, vmovn_s32(vreinterpretq_s32_f32(value.raw)));
}
HALFBOX_INLINE void store_lowest_bits_as_pairs(int32_t* to, const Vec (&block)[4]) {
  for (size_t i = 0; i < 2; ++i) {
    const uint16x8_t pairs =
        vtrn1q_u16(vreinterpretq_u16_f32(block[i].raw), vreinterpretq_u16_f32(block[i + 2].raw));
    store(to + i * kLanes, IntVec{vreinterpretq_u32_u16(pairs)});
  }
}

struct Shorts {
  int16x8_t low, high;
};

Shorts load(const int16_t* from) { return {vld1q_s16(from), vld1q_s16(from + 8)}; }
void store(int16_t* to, Shorts value) {
  vst1q_s16(to, value.low);
  vst1q_s16(to + 8, value.high);
}
Shorts operator+(Shorts a, Shorts b) {
  return {vaddq_s16(a.low, b.low), vaddq_s16(a.high, b.high)};
}
Shorts operator-(Shorts a, Shorts b) {
  return {vsubq_s16(a.low, b.low), vsubq_s16(a.high, b.high)};
}

IntVec operator-(IntVec a, IntVec b) { return {vsubq_u32(a.raw, b.raw)}; }
Vec load_bytes(const uint8_t* from) {
  uint32_t four = 0;
  std::memcpy(&four, from, sizeof four);
  return to_floats({vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(four))))});
}
HALFBOX_INLINE void store_rounded_bytes(uint8_t* to, const Vec (&values)[4], int32_t zero) {
  for (size_t i = 0; i < 2; ++i) {
    const int16x8_t steps = vqmovn_high_s32(vqmovn_s32(vcvtnq_s32_f32(values[2 * i].raw)),
                                            vcvtnq_s32_f32(values[2 * i + 1].raw));
    vst1_u8(to + 8 * i, vqmovun_s16(vqaddq_s16(steps, vdupq_n_s16(static_cast<int16_t>(zero)))));
  }
}

struct ByteLookUp {
  explicit ByteLookUp(const uint8_t* table) {
    for (size_t i = 0; i < 16; ++i) parts[i / 4].val[i % 4] = vld1q_u8(table + 16 * i);
  }

  // An index past a part leaves its lane as it was.
  HALFBOX_INLINE void apply(const uint8_t* from, uint8_t* to) const {
    uint8x16_t at = vld1q_u8(from);
    uint8x16_t found = at;
    for (size_t i = 0; i < 4; ++i, at = vsubq_u8(at, vdupq_n_u8(64)))
      found = vqtbx4q_u8(found, parts[i], at);
    vst1q_u8(to, found);
  }

  uint8x16x4_t parts[4];
};

#include "simd/transpose.inc"
#include "simd/unmasked.inc"
