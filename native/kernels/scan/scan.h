// Thresholding, shared by NonMaxSuppression and Detect.
#pragma once

#include <vector>

#include "base/context.h"
#include "base/tensor.h"

namespace halfbox {

// The indices of the values that exceed `threshold`, in rising order. NaN exceeds nothing.
std::vector<uint32_t> find_above(const VectorLoops* loops, Floats values, size_t count,
                                 float threshold);

// The columns of a row-major matrix that hold a value above `threshold`, in rising order.
std::vector<uint32_t> find_columns_above(const VectorLoops& loops, Floats matrix, size_t rows,
                                         size_t columns, size_t row_step, float threshold);

}  // namespace halfbox
