#include "ort/runtime.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cctype>
#include <cstdlib>

#include "base/error.h"
#include "ort/ops/domain.h"
#include "ort/shared_library.h"

#ifdef _WIN32
#include <windows.h>
#endif

namespace halfbox::ort {
namespace {

std::atomic<bool> user_allows_telemetry{false};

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

}  // namespace

const Runtime& open_runtime(const std::string& library_path) {
  static const Runtime runtime = [&] {
    const OrtApiBase& entry = load_library(library_path);
    bind_api(entry);
    auto* environment = get<OrtEnv*>(api().CreateEnv, kLogWarnings, "halfbox");
    // On Windows the runtime does not read the variable.
    if (!user_allows_telemetry) check(api().DisableTelemetryEvents(environment));
    OrtCustomOpDomain* domain = create_domain({&kCpuProvider});
    add_private_operators(domain);
    return Runtime{&entry, environment, domain};
  }();
  return runtime;
}

void disable_telemetry() {
  user_allows_telemetry = !means_yes(default_to_one("ORT_DISABLE_TELEMETRY"));
}

}  // namespace halfbox::ort
