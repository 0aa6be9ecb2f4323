// Tensors in the runtime's memory.
#pragma once

#include <string>

#include "base/tensor.h"
#include "ort/api.h"

namespace halfbox::ort {

struct TensorView {
  ElementType type;
  Shape shape;
  void* data;

  explicit TensorView(const OrtValue* value);

  size_t count() const { return element_count(shape); }
  // For a tensor that is known to be fp32 or fp16.
  MutableFloats floats() const {
    return {data, type == kFloat16 ? FloatType::kFloat16 : FloatType::kFloat32};
  }
  FloatTensor float_tensor() const { return {floats(), shape}; }
};

// Lengths that are not known are -1.
Shape shape_of(const OrtTensorTypeAndShapeInfo* info);

// Throws for a type that JavaScript has no array for.
size_t byte_count(ElementType type, size_t elements);

Owned<OrtValue> allocate_tensor(ElementType type, const Shape& shape);
// The data must outlive the tensor.
Owned<OrtValue> borrow_tensor(ElementType type, const Shape& shape, void* data);

std::string get_string(const OrtValue* tensor, size_t index);
void set_string(OrtValue* tensor, size_t index, const std::string& text);

}  // namespace halfbox::ort
