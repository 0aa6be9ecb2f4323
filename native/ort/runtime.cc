#include "ort/runtime.h"

#include <cstdlib>

#include "base/error.h"
#include "ort/ops/domain.h"
#include "ort/shared_library.h"

#ifdef _WIN32
#include <windows.h>
#endif

namespace halfbox::ort {
namespace {

// By full path, because Windows has an older onnxruntime.dll of its own.
const OrtApiBase& load_library(const std::string& path) {
  SharedLibrary library(path);
  auto* entry = library.function<const OrtApiBase*()>("OrtGetApiBase");
  if (!entry) {
    throw Error(
        "RUNTIME_UNAVAILABLE",
        join("Cannot load ", path, " (", library.failure(),
             "). Reinstall onnxruntime-node. In Electron, unpack its bin folder from the asar."));
  }
  return *entry();
}

}  // namespace

const Runtime& open_runtime(const std::string& library_path) {
  static const Runtime runtime = [&] {
    const OrtApiBase& entry = load_library(library_path);
    bind_api(entry);
    return Runtime{&entry, get<OrtEnv*>(api().CreateEnv, kLogWarnings, "halfbox"),
                   create_domain({&kCpuProvider})};
  }();
  return runtime;
}

void disable_telemetry() {
  constexpr const char* kVariable = "ORT_DISABLE_TELEMETRY";
#ifdef _WIN32
  if (GetEnvironmentVariableA(kVariable, nullptr, 0) == 0) _putenv_s(kVariable, "1");
#else
  setenv(kVariable, "1", /*overwrite=*/0);
#endif
}

}  // namespace halfbox::ort
