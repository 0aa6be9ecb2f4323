// OpenCV's 8-bit INTER_AREA where neither side grows: the mean of the pixels under each new one.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/shared.h"

namespace halfbox {

// Position i of an axis averages `length` neighbours, from first[i] on.
struct AreaAxis {
  HALFBOX_SHARED float weight(size_t i, size_t tap) const { return weights[tap * stride + i]; }

  const int32_t* first;
  const float* weights;
  size_t count, length, stride;
};

// Every window has the length of the longest, and weights of zero where it has no need of that.
struct AreaTaps {
  // The longest windows that the vector code takes. Up to here, fp32 holds whole sums exactly.
  static constexpr size_t kMaxVectorLength = 256;

  // Positions are in units of `step`. With `whole`, every weight is one.
  AreaTaps(int64_t from, int64_t to, int64_t step, bool whole);

  AreaAxis axis() const { return {first.data(), weights.data(), count, length, first.size()}; }

  size_t count, length = 0;
  // Padded to whole vectors, unless the windows are too long for the vector code.
  std::vector<int32_t> first;
  std::vector<float> weights;
};

// Whether OpenCV takes this for a whole factor, which it tests on a rounded quotient.
bool is_whole_factor(int64_t from, int64_t to);

struct AreaWindows {
  // With two whole factors, OpenCV adds integers and then scales their sum.
  HALFBOX_SHARED float scale() const {
    return whole ? 1.0F / static_cast<float>(rows.length * columns.length) : 1.0F;
  }

  // One resized pixel value, from one colour's bytes.
  HALFBOX_SHARED float pixel_value_at(const uint8_t* bytes, int64_t row_stride, int64_t channels,
                                      size_t y, size_t x) const {
    const uint8_t* corner = bytes + rows.first[y] * row_stride + columns.first[x];
    int64_t total = 0;
    float weighted = 0;
    for (size_t i = 0; i < rows.length; ++i) {
      float along_row = 0;
      for (size_t j = 0; j < columns.length; ++j) {
        const uint8_t value = corner[i * row_stride + j * channels];
        total += value;
        along_row += static_cast<float>(value) * columns.weight(x, j);
      }
      weighted += along_row * rows.weight(y, i);
    }
    const float mean = whole ? static_cast<float>(total) * scale() : weighted;
    return mean >= 255 ? 255 : rintf(mean);
  }

  AreaAxis rows, columns;
  bool whole;
};

}  // namespace halfbox
