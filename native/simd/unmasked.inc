// Partial and scattered access for instruction sets that have no fast masked or gathering form.

template <class T>
Vec load_first(const T* from, size_t count) {
  T lanes[kLanes] = {};
  std::memcpy(lanes, from, count * sizeof(T));
  return load(lanes);
}

template <class T>
void store_first(T* to, Vec value, size_t count) {
  T lanes[kLanes];
  store(lanes, value);
  std::memcpy(to, lanes, count * sizeof(T));
}

IntVec gather_words(const uint8_t* base, const int32_t* offsets) {
  int32_t lanes[kLanes];
  for (size_t i = 0; i < kLanes; ++i) std::memcpy(&lanes[i], base + offsets[i], sizeof(int32_t));
  return load(lanes);
}
