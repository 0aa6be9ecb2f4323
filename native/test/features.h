// Random layers, and random features in NCHWc.
#pragma once

#include <numeric>

#include "kernels/conv/spec.h"
#include "test/harness.h"

namespace halfbox::test {

inline Buffer noise(Random& random, FloatType type, size_t count) {
  return {type, count, [&](size_t) { return random.real(-1, 1); }};
}

// Each block is an allocation of its own, so that AddressSanitizer sees any access past one.
struct Features : NchwcView {
  Features(Random& random, size_t count, FloatType element, Extent size)
      : NchwcView{{}, element, size} {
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

inline Activation random_activation(Random& random) {
  const auto kind = static_cast<Activation::Kind>(random.integer(0, Activation::kHardSwish));
  return {kind, kind == Activation::kClip ? -0.5F : 0.2F, 0.5F};
}

inline ConvSpec random_spec(Random& random) {
  const bool from_nchw = random.one_in(4);
  const int64_t size = random.pick({1, 1, 3, 3, 3, 5, 6});
  const int64_t dilation = random.one_in(6) ? 2 : 1;
  const Window window(size, random.one_in(from_nchw ? 4 : 1) ? random.pick({1, 1, 2}) : 2,
                      random.integer(0, size / 2), random.integer(0, size / 2), dilation);
  const bool depthwise = !from_nchw && random.one_in(4);
  std::vector<size_t> channels(from_nchw ? 0 : random.integer(1, 2), kBlock);
  if (!from_nchw && !random.one_in(3))
    channels[depthwise ? channels.size() - 1 : 0] = random.integer(1, kBlock);
  const auto inputs = static_cast<int64_t>(
      from_nchw ? 3 : std::accumulate(channels.begin(), channels.end(), size_t{0}));
  const int64_t outputs = depthwise ? inputs : random.integer(1, random.pick({20, 20, 100}));
  const bool is_int16 = !depthwise && random.one_in(2);
  return {{outputs, depthwise ? 1 : inputs, size, size},
          channels,
          depthwise,
          window,
          random_activation(random),
          is_int16 ? ConvArithmetic::kInt16 : ConvArithmetic::kFloat32,
          random.one_in(2)};
}

}  // namespace halfbox::test
