#include "ort/value.h"

#include <array>

namespace halfbox::ort {

TensorView::TensorView(const OrtValue* value) {
  if (get<int>(api().IsTensor, value) == 0) {
    throw Error("UNSUPPORTED_TYPE", "sequences and maps are not supported, only tensors");
  }
  const auto info = create<OrtTensorTypeAndShapeInfo>(api().GetTensorTypeAndShape, value);
  type = get<ElementType>(api().GetTensorElementType, info.get());
  shape = shape_of(info.get());
  data = get<void*>(api().GetTensorMutableData, const_cast<OrtValue*>(value));
}

Shape shape_of(const OrtTensorTypeAndShapeInfo* info) {
  Shape shape(get<size_t>(api().GetDimensionsCount, info));
  check(api().GetDimensions(info, shape.data(), shape.size()));
  return shape;
}

size_t byte_count(ElementType type, size_t elements) {
  // Indexed by ONNX's TensorProto.DataType.
  constexpr std::array<size_t, 23> kBits{0,  32, 8, 8, 16, 16, 32, 64, 0, 8, 16, 64,
                                         32, 64, 0, 0, 0,  0,  0,  0,  0, 4, 4};
  const auto index = static_cast<size_t>(type);
  if (index >= kBits.size() || kBits[index] == 0) {
    throw Error("UNSUPPORTED_TYPE", join("tensors of ONNX type ", index, " are not supported"));
  }
  return (elements * kBits[index] + 7) / 8;
}

Owned<OrtValue> allocate_tensor(ElementType type, const Shape& shape) {
  return create<OrtValue>(api().CreateTensorAsOrtValue, default_allocator(), shape.data(),
                          shape.size(), type);
}

Owned<OrtValue> borrow_tensor(ElementType type, const Shape& shape, void* data) {
  const auto host =
      create<OrtMemoryInfo>(api().CreateMemoryInfo, "Cpu", kArenaAllocator, 0, kDefaultMemory);
  return create<OrtValue>(api().CreateTensorWithDataAsOrtValue, host.get(), data,
                          byte_count(type, element_count(shape)), shape.data(), shape.size(), type);
}

std::string get_string(const OrtValue* tensor, size_t index) {
  std::string text(get<size_t>(api().GetStringTensorElementLength, tensor, index), '\0');
  check(api().GetStringTensorElement(tensor, text.size(), index, text.data()));
  return text;
}

void set_string(OrtValue* tensor, size_t index, const std::string& text) {
  text.copy(get<char*>(api().GetResizedStringTensorElementBuffer, tensor, index, text.size()),
            text.size());
}

}  // namespace halfbox::ort
