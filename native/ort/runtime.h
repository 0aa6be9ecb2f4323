// The process's one ONNX Runtime: the library inside onnxruntime-node.
#pragma once

#include <string>
#include <vector>

#include "ort/api.h"

namespace halfbox::ort {

struct Runtime {
  std::string library_path;
  const OrtApiBase* entry;
  OrtEnv* environment;
  OrtCustomOpDomain* domain;
};

// Opens the library on the first call. It is never closed: releasing the environment during static
// destruction aborts on macOS, and onnxruntime-node may be using it too. Only the first call's
// `log_severity` counts.
const Runtime& open_runtime(const std::string& library_path, int log_severity);

// Those that the library was built with, such as "CPUExecutionProvider". It starts no environment.
std::vector<std::string> built_in_providers(const std::string& library_path);

// Unless the user's own ORT_DISABLE_TELEMETRY says otherwise. Must precede the runtime's first use
// in the process.
void disable_telemetry();

}  // namespace halfbox::ort
