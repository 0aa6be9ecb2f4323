#include "ort/api.h"

#include <cstring>

#include "base/error.h"

namespace halfbox::ort {
namespace {

Api bound{};

}  // namespace

void bind_api(const OrtApiBase& base) {
  const auto* table = reinterpret_cast<const char*>(base.GetApi(kApiVersion));
  if (!table) {
    throw Error("RUNTIME_UNAVAILABLE", join("ONNX Runtime ", base.GetVersionString(),
                                            " is too old; install a newer onnxruntime-node"));
  }
#define HALFBOX_SLOT(position, name, signature) \
  std::memcpy(&bound.name, table + (position) * sizeof(void*), sizeof(void*));
#include "ort/abi_slots.inc"
#undef HALFBOX_SLOT
}

const Api& api() { return bound; }

void check(OrtStatus* status, const char* code) {
  if (!status) return;
  const std::string message = api().GetErrorMessage(status);
  api().ReleaseStatus(status);
  throw Error(code, message);
}

bool succeeded(OrtStatus* status) {
  if (!status) return true;
  api().ReleaseStatus(status);
  return false;
}

OrtAllocator* default_allocator() {
  return get<OrtAllocator*>(api().GetAllocatorWithDefaultOptions);
}

}  // namespace halfbox::ort
