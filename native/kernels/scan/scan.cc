#include "kernels/scan/scan.h"

#include <array>

#include "kernels/vector_loops.h"

namespace halfbox {

std::vector<uint32_t> find_above(const VectorLoops* loops, Floats values, size_t count,
                                 float threshold) {
  std::vector<uint32_t> found;
  if (!loops) {
    for (uint32_t i = 0; i < count; ++i) {
      if (values[i] > threshold) found.push_back(i);
    }
    return found;
  }
  // Few values pass, so scanning in pieces avoids allocating room for all of them.
  std::array<uint32_t, kMaxScanLength + 1> piece;
  for (size_t start = 0; start < count; start += kMaxScanLength) {
    const size_t end = std::min(start + kMaxScanLength, count);
    uint32_t* last = loops->find_above(values, start, end, threshold, piece.data());
    found.insert(found.end(), piece.data(), last);
  }
  return found;
}

std::vector<uint32_t> find_columns_above(const VectorLoops& loops, Floats matrix, size_t rows,
                                         size_t columns, size_t row_step, float threshold) {
  std::vector<float> highest(columns, threshold);
  for (size_t row = 0; row < rows; ++row) {
    loops.raise(highest.data(), matrix + row * row_step, columns);
  }
  return find_above(&loops, Floats{highest.data()}, columns, threshold);
}

}  // namespace halfbox
