// The process's one ONNX Runtime: the library inside onnxruntime-node.
#pragma once

#include <string>

#include "ort/api.h"

namespace halfbox::ort {

struct Runtime {
  const OrtApiBase* entry;
  OrtEnv* environment;
  OrtCustomOpDomain* domain;
};

// Opens the library on the first call. It is never closed: releasing the environment during static
// destruction aborts on macOS, and onnxruntime-node may be using it too.
const Runtime& open_runtime(const std::string& library_path);

// Unless the user's own ORT_DISABLE_TELEMETRY says otherwise. Must precede the runtime's first use
// in the process.
void disable_telemetry();

}  // namespace halfbox::ort
