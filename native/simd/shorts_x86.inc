// A block of 16-bit integers, on any x86 instruction set.
struct Shorts {
  __m256i raw;
};

Shorts load(const int16_t* from) {
  return {_mm256_loadu_si256(reinterpret_cast<const __m256i*>(from))};
}
void store(int16_t* to, Shorts value) {
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), value.raw);
}
Shorts operator+(Shorts a, Shorts b) { return {_mm256_add_epi16(a.raw, b.raw)}; }
Shorts operator-(Shorts a, Shorts b) { return {_mm256_sub_epi16(a.raw, b.raw)}; }

// A shuffle looks up 16 entries, and gives 0 for a negative index. So each half of a table is the
// sum, by exclusive or, of eight lookups, each 16 lower and in what differs from the part before.
__m128i difference_at(const uint8_t* table, size_t part) {
  const auto* parts = reinterpret_cast<const __m128i*>(table);
  const __m128i own = _mm_loadu_si128(parts + part);
  return part % 8 == 0 ? own : _mm_xor_si128(own, _mm_loadu_si128(parts + part - 1));
}
