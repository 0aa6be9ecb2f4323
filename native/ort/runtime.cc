#include "ort/runtime.h"

#include <cstdlib>
#include <filesystem>

#include "kernels/error.h"
#include "ort/ops/domain.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace halfbox::ort {
namespace {

// By full path, because Windows has an older onnxruntime.dll of its own.
const OrtApiBase& load_library(const std::string& path) {
  constexpr const char* kEntry = "OrtGetApiBase";
#ifdef _WIN32
  const HMODULE library =
      LoadLibraryExW(std::filesystem::u8path(path).c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
  const auto entry = library ? GetProcAddress(library, kEntry) : nullptr;
  const std::string reason = entry ? "" : join("Windows error ", GetLastError());
#else
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library ? dlsym(library, kEntry) : nullptr;
  const std::string reason = entry ? "" : dlerror();
#endif
  if (!entry) {
    throw Error("RUNTIME_UNAVAILABLE",
                join("Cannot load ", path, " (", reason, "). Reinstall onnxruntime-node."));
  }
  return *reinterpret_cast<const OrtApiBase* (*)()>(entry)();
}

}  // namespace

const Runtime& open_runtime(const std::string& library_path) {
  static const Runtime runtime = [&] {
    bind_api(load_library(library_path));
    return Runtime{get<OrtEnv*>(api().CreateEnv, kLogWarnings, "halfbox"),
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
