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
