#include "ort/runtime.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cctype>
#include <cstdlib>
#include <cstring>

#include "base/error.h"
#include "ort/ops/domain.h"
#include "ort/session_abi.h"
#include "ort/shared_library.h"

#ifdef _WIN32
#include <windows.h>
#endif

namespace halfbox::ort {
namespace {

std::atomic<bool> user_allows_telemetry{false};
SessionApi bound{};

// Gives the variable the value 1 unless it is set, and returns its value.
std::string default_to_one(const char* variable) {
#ifdef _WIN32
  // Node changes the process's environment, and not the C library's copy of it.
  if (GetEnvironmentVariableA(variable, nullptr, 0) == 0) _putenv_s(variable, "1");
  std::array<char, 16> value{};
  GetEnvironmentVariableA(variable, value.data(), static_cast<DWORD>(value.size()));
  return value.data();
#else
  setenv(variable, "1", /*overwrite=*/0);
  const char* value = std::getenv(variable);
  return value ? value : "1";
#endif
}

bool means_yes(std::string value) {
  for (char& letter : value)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  constexpr std::array kYes{"1", "true", "yes", "y", "on"};
  return std::find(kYes.begin(), kYes.end(), value) != kYes.end();
}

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

void bind_session_api(const OrtApiBase& base) {
  const auto* table = reinterpret_cast<const char*>(base.GetApi(kSessionApiVersion));
  if (!table) {
    throw Error("RUNTIME_UNAVAILABLE", join("ONNX Runtime ", base.GetVersionString(),
                                            " is too old; install a newer onnxruntime-node"));
  }
#define HALFBOX_SLOT(position, name, signature) \
  std::memcpy(&bound.name, table + (position) * sizeof(void*), sizeof(void*));
#include "ort/session_abi_slots.inc"
#undef HALFBOX_SLOT
}

const OrtApiBase& open_library(const std::string& path) {
  static const OrtApiBase* const entry = [&] {
    const OrtApiBase& loaded = load_library(path);
    bind_api(loaded);
    bind_session_api(loaded);
    return &loaded;
  }();
  return *entry;
}

}  // namespace

const SessionApi& session_api() { return bound; }

std::vector<std::string> built_in_providers(const std::string& library_path) {
  open_library(library_path);
  char** names = nullptr;
  int count = 0;
  check(bound.GetAvailableProviders(&names, &count));
  std::vector<std::string> providers(names, names + count);
  check(bound.ReleaseAvailableProviders(names, count));
  return providers;
}

const Runtime& open_runtime(const std::string& library_path, int log_severity) {
  static const Runtime runtime = [&] {
    const OrtApiBase& entry = open_library(library_path);
    auto* environment =
        get<OrtEnv*>(api().CreateEnv, static_cast<OrtLoggingLevel>(log_severity), "halfbox");
    // On Windows the runtime does not read the variable.
    if (!user_allows_telemetry) check(api().DisableTelemetryEvents(environment));
    OrtCustomOpDomain* domain = create_domain({&kCpuProvider});
    add_private_operators(domain);
    return Runtime{library_path, &entry, environment, domain};
  }();
  return runtime;
}

void disable_telemetry() {
  user_allows_telemetry = !means_yes(default_to_one("ORT_DISABLE_TELEMETRY"));
}

}  // namespace halfbox::ort
