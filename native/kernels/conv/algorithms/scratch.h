#pragma once

#include "base/aligned.h"

namespace halfbox {

// Those that are in use at once are kept apart.
enum class Scratch : uint8_t { kInput, kPatches };

// Memory that a thread keeps from one convolution to the next.
template <class T, Scratch kUse>
T* scratch(size_t count) {
  thread_local AlignedVector<T> memory;
  if (memory.size() < count) memory = AlignedVector<T>(count);
  return memory.data();
}

}  // namespace halfbox
