// Sixteen bytes of fp32 or fp16, which one instruction loads or stores.
#pragma once

#include "cuda/launch.cuh"

namespace halfbox::cuda {

__device__ inline float widen(float value) { return value; }
__device__ inline float widen(Half value) { return to_float(value); }
__device__ inline void narrow(float value, float& target) { target = value; }
__device__ inline void narrow(float value, Half& target) { target = to_half(value); }

template <class T>
struct alignas(16) Pack {
  static constexpr uint32_t kSize = 16 / sizeof(T);

  // Whether a whole one lies here, with `room` values from here to the end.
  HALFBOX_SHARED static bool fits(const T* address, size_t room) {
    return room >= kSize && reinterpret_cast<uintptr_t>(address) % alignof(Pack) == 0;
  }

  __device__ static Pack load(const T* from, size_t room) {
    if (fits(from, room)) return bit_cast<Pack>(*reinterpret_cast<const uint4*>(from));
    Pack pack{};
    for (uint32_t i = 0; i < kSize; ++i) {
      if (i < room) pack.values[i] = from[i];
    }
    return pack;
  }

  // The compiler would split a plain assignment, to merge it with the narrow stores beside it.
  __device__ void store_whole(T* to) const {
    __stwb(reinterpret_cast<uint4*>(to), bit_cast<uint4>(*this));
  }

  __device__ void store(T* to, size_t room) const {
    if (fits(to, room)) return store_whole(to);
    for (uint32_t i = 0; i < kSize; ++i) {
      if (i < room) to[i] = values[i];
    }
  }

  __device__ float operator[](uint32_t i) const { return widen(values[i]); }
  __device__ void set(uint32_t i, float value) { narrow(value, values[i]); }

  T values[kSize];
};

}  // namespace halfbox::cuda
