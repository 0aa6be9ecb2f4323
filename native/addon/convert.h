// Between JavaScript values and native ones.
#pragma once

#include <napi.h>

#include <vector>

#include "base/tensor.h"

namespace halfbox::addon {

// Carries a halfbox::Error's code in the `code` property.
Napi::Error to_js_error(Napi::Env env, const std::exception& error);

// Runs the body of a native function, so that no C++ exception reaches V8.
template <class Body>
Napi::Value guarded(Napi::Env env, const Body& body) {
  try {
    return body();
  } catch (const Napi::Error&) {
    throw;
  } catch (const std::exception& error) {
    throw to_js_error(env, error);
  }
}

// The memory of a typed array, valid until JavaScript next runs.
struct ArrayView {
  napi_typedarray_type type;
  void* data;
  size_t length;

  explicit ArrayView(Napi::Value value);

  // Throws unless the array is a Float32Array, or a Uint16Array of fp16 bits.
  MutableFloats floats() const;
  // Throws unless the array is a Uint8Array.
  const uint8_t* bytes() const;
};

template <class Convert>
auto map_array(Napi::Value value, const Convert& convert) {
  const auto array = value.As<Napi::Array>();
  std::vector<decltype(convert(value))> items;
  const uint32_t length = array.Length();
  items.reserve(length);
  for (uint32_t i = 0; i < length; ++i) items.push_back(convert(array.Get(i)));
  return items;
}

template <class Items, class Convert>
Napi::Array to_array(Napi::Env env, const Items& items, const Convert& convert) {
  auto array = Napi::Array::New(env, items.size());
  for (uint32_t i = 0; i < items.size(); ++i) array.Set(i, convert(items[i]));
  return array;
}

inline std::string to_text(Napi::Value value) { return value.As<Napi::String>(); }
inline int to_int(Napi::Value value) { return value.As<Napi::Number>(); }
inline int64_t to_int64(Napi::Value value) { return value.As<Napi::Number>(); }
inline float to_float32(Napi::Value value) { return value.As<Napi::Number>(); }

Shape to_shape(Napi::Value value);
Napi::Array from_shape(Napi::Env env, const Shape& shape);

}  // namespace halfbox::addon
