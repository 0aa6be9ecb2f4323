// The vector loops of the masks.
#pragma once

#include "base/tensor.h"

namespace halfbox {

// The arrays of floats and positions below have room for whole runs of this many.
constexpr size_t kMaskRun = 64;

struct MaskLoops {
  // sums[i] is the sum over the channels of their weight times planes[channel * plane + i].
  void (*weigh_planes)(Floats planes, size_t plane, const float* weights, size_t channels,
                       size_t count, float* sums);
  // Each value lies its share of the way from the logit at its position to the next one.
  void (*sample_logits)(const float* logits, const int32_t* positions, const float* shares,
                        size_t count, float* row);
  // Each byte says whether the value a share of the way from one row to the other is above zero.
  void (*mark_positive)(const float* upper, const float* lower, float share, size_t count,
                        uint8_t* bytes);
};

}  // namespace halfbox
