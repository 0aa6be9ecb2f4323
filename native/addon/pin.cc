#include "addon/pin.h"

#ifndef _WIN32
#include <dlfcn.h>
#endif

namespace halfbox::addon {
namespace {

// A napi_value is the `this` of V8's methods.
using GetBackingStore = Pin (*)(napi_value buffer);

GetBackingStore find_in_host() {
#if defined(_WIN32) || !(defined(__GLIBCXX__) || defined(__APPLE__))
  return nullptr;
#else
  // A name does not tell a function's return type. ArrayBuffer::New takes the same shared_ptr as a
  // parameter, and so its name tells whose that is.
#ifdef __GLIBCXX__
  const char* witness = "_ZN2v811ArrayBuffer3NewEPNS_7IsolateESt10shared_ptrINS_12BackingStoreEE";
#else
  const char* witness =
      "_ZN2v811ArrayBuffer3NewEPNS_7IsolateENSt3__110shared_ptrINS_12BackingStoreEEE";
#endif
  if (!dlsym(RTLD_DEFAULT, witness)) return nullptr;
  return reinterpret_cast<GetBackingStore>(
      dlsym(RTLD_DEFAULT, "_ZN2v811ArrayBuffer15GetBackingStoreEv"));
#endif
}

GetBackingStore get_backing_store() {
  static const GetBackingStore function = find_in_host();
  return function;
}

}  // namespace

bool can_pin() { return get_backing_store() != nullptr; }

Pin pin_memory(Napi::Value array) {
  napi_value buffer = nullptr;
  const bool has_buffer = napi_get_typedarray_info(array.Env(), array, nullptr, nullptr, nullptr,
                                                   &buffer, nullptr) == napi_ok;
  if (!can_pin() || !has_buffer || !Napi::Value(array.Env(), buffer).IsArrayBuffer())
    return nullptr;
  return get_backing_store()(buffer);
}

}  // namespace halfbox::addon
