#include "addon/convert.h"

#include <new>

namespace halfbox::addon {

Napi::Error to_js_error(Napi::Env env, const std::exception& error) {
  const char* code = "RUNTIME_ERROR";
  if (const auto* coded = dynamic_cast<const Error*>(&error)) code = coded->code();
  if (dynamic_cast<const std::bad_alloc*>(&error)) code = "OUT_OF_MEMORY";
  Napi::Error converted = Napi::Error::New(env, error.what());
  converted.Set("code", code);
  return converted;
}

ArrayView::ArrayView(Napi::Value value) : type(), data(), length() {
  require(napi_get_typedarray_info(value.Env(), value, &type, &length, &data, nullptr, nullptr) ==
              napi_ok,
          "expected a typed array");
}

MutableFloats ArrayView::floats() const {
  require(type == napi_float32_array || type == napi_uint16_array,
          "expected a Float32Array or a Uint16Array");
  return {data, type == napi_float32_array ? FloatType::kFloat32 : FloatType::kFloat16};
}

const uint8_t* ArrayView::bytes() const {
  require(type == napi_uint8_array, "expected a Uint8Array");
  return static_cast<const uint8_t*>(data);
}

Shape to_shape(Napi::Value value) {
  const std::vector<int64_t> lengths = map_array(value, to_int64);
  return Shape(lengths.begin(), lengths.end());
}

Napi::Array from_shape(Napi::Env env, const Shape& shape) {
  return to_array(env, shape, [](int64_t length) { return static_cast<double>(length); });
}

}  // namespace halfbox::addon
