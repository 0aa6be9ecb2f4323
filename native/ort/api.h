// Calling the runtime: its function table, its errors and the objects that it hands out.
#pragma once

#include <memory>

#include "ort/abi.h"

namespace halfbox::ort {

// Call once, before any use of api().
void bind_api(const OrtApiBase& base);
const Api& api();

// Throws a failure as a halfbox::Error with `code`.
void check(OrtStatus* status, const char* code = "RUNTIME_ERROR");
// For calls whose failure is an answer, such as asking for an absent attribute.
bool succeeded(OrtStatus* status);

OrtAllocator* default_allocator();

struct Release {
  void operator()(OrtAllocator* object) const { api().ReleaseAllocator(object); }
  void operator()(OrtCUDAProviderOptionsV2* object) const {
    api().ReleaseCUDAProviderOptions(object);
  }
  void operator()(OrtMemoryInfo* object) const { api().ReleaseMemoryInfo(object); }
  void operator()(OrtRunOptions* object) const { api().ReleaseRunOptions(object); }
  void operator()(OrtSession* object) const { api().ReleaseSession(object); }
  void operator()(OrtSessionOptions* object) const { api().ReleaseSessionOptions(object); }
  void operator()(OrtTypeInfo* object) const { api().ReleaseTypeInfo(object); }
  void operator()(OrtValue* object) const { api().ReleaseValue(object); }
  void operator()(OrtTensorTypeAndShapeInfo* object) const {
    api().ReleaseTensorTypeAndShapeInfo(object);
  }
  void operator()(char* text) const { succeeded(api().AllocatorFree(default_allocator(), text)); }
};

template <class T>
using Owned = std::unique_ptr<T, Release>;

// Calls a function that returns its result through its last parameter.
template <class Result, class Function, class... Arguments>
Result get(Function function, Arguments... arguments) {
  Result result{};
  check(function(arguments..., &result));
  return result;
}

template <class T, class Function, class... Arguments>
Owned<T> create(Function function, Arguments... arguments) {
  return Owned<T>(get<T*>(function, arguments...));
}

}  // namespace halfbox::ort
