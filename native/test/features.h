// Random features in NCHWc.
#pragma once

#include "kernels/conv/nchwc.h"
#include "test/harness.h"

namespace halfbox::test {

inline Buffer noise(Random& random, FloatType type, size_t count) {
  return {type, count, [&](size_t) { return random.real(-1, 1); }};
}

// Each block is an allocation of its own, so that AddressSanitizer sees any access past one.
struct Features : NchwcView {
  Features(Random& random, size_t count, FloatType element, Extent size) : NchwcView{{}, element, size} {
    for (size_t i = 0; i < count; ++i) {
      memory.push_back(noise(random, element, size.pixels() * kBlock));
      blocks.push_back(memory.back().read().data);
    }
  }

  std::vector<Buffer> memory;
};

inline Extent random_extent(Random& random, size_t least) {
  return {least + random.integer(0, 9), least + random.integer(0, random.pick({3, 30}))};
}

}  // namespace halfbox::test
