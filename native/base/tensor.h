// Borrowed views of fp32 or fp16 memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <ostream>
#include <vector>

#include "base/error.h"
#include "base/half.h"

namespace halfbox {

enum class FloatType : uint8_t { kFloat32, kFloat16 };

HALFBOX_SHARED inline size_t byte_size(FloatType type) {
  return type == FloatType::kFloat32 ? 4 : 2;
}

struct Floats {
  const void* data = nullptr;
  FloatType type = FloatType::kFloat32;

  HALFBOX_SHARED float operator[](size_t i) const {
    return type == FloatType::kFloat32 ? static_cast<const float*>(data)[i]
                                       : to_float(static_cast<const Half*>(data)[i]);
  }
  HALFBOX_SHARED Floats operator+(size_t i) const {
    return {static_cast<const char*>(data) + i * byte_size(type), type};
  }
};

struct MutableFloats {
  void* data = nullptr;
  FloatType type = FloatType::kFloat32;

  HALFBOX_SHARED void set(size_t i, float value) const {
    if (type == FloatType::kFloat32) {
      static_cast<float*>(data)[i] = value;
    } else {
      static_cast<Half*>(data)[i] = to_half(value);
    }
  }
  MutableFloats operator+(size_t i) const {
    return {static_cast<char*>(data) + i * byte_size(type), type};
  }
  operator Floats() const { return {data, type}; }
};

struct Shape : std::vector<int64_t> {
  using std::vector<int64_t>::vector;
};

inline std::ostream& operator<<(std::ostream& out, const Shape& shape) {
  out << '[';
  for (size_t i = 0; i < shape.size(); ++i) out << (i > 0 ? ", " : "") << shape[i];
  return out << ']';
}

// Kernels index along one axis with 32-bit vector lanes, and pad rows by a few vectors.
constexpr int64_t kMaxAxisLength = std::numeric_limits<int32_t>::max() - 1024;

// Leaves room to multiply the result by any element size.
inline size_t element_count(const Shape& shape) {
  constexpr int64_t kMaxElements = int64_t{1} << 48;
  int64_t count = 1;
  for (const int64_t length : shape) {
    require(length >= 0, "the shape ", shape, " has a negative length");
    require(length == 0 || count <= kMaxElements / length, "the shape ", shape, " is too large");
    count *= length;
  }
  return static_cast<size_t>(count);
}

// Of the axes from `begin` up to `end`, in a shape that element_count has accepted.
inline size_t product(const Shape& shape, size_t begin, size_t end) {
  size_t result = 1;
  for (size_t axis = begin; axis < end; ++axis) result *= static_cast<size_t>(shape[axis]);
  return result;
}

struct FloatTensor {
  Floats values;
  Shape shape;
};

}  // namespace halfbox
