// OpenCV's 8-bit conversion to grey, which comes ahead of the resizing.
#pragma once

#include "kernels/letterbox/letterbox.h"

namespace halfbox {

// BT.601's weights in 15 bits, for the bytes of a pixel in their order.
struct GreyWeights {
  static constexpr int kBits = 15;

  explicit GreyWeights(const LetterboxPlan& plan) {
    constexpr int32_t kRed = 9798, kBlue = 3735;
    const bool red_first = (plan.colours == Colours::kGreyOfRgb) != plan.image.reverse_channels;
    first = red_first ? kRed : kBlue;
    third = red_first ? kBlue : kRed;
    second = (1 << kBits) - kRed - kBlue;
  }

  HALFBOX_SHARED uint8_t apply(const uint8_t* pixel) const {
    const int32_t sum = pixel[0] * first + pixel[1] * second + pixel[2] * third;
    return static_cast<uint8_t>((sum + (1 << (kBits - 1))) >> kBits);
  }

  int32_t first, second, third;
};

// The same plan, for a grey copy of its image whose rows have no gaps.
inline LetterboxPlan with_grey_copy(LetterboxPlan plan, const uint8_t* copy) {
  const int64_t height = plan.image.height, width = plan.image.width;
  plan.image = {copy, static_cast<size_t>(height * width), height, width, 1, width, false};
  return plan;
}

}  // namespace halfbox
