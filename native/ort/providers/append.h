// Adding execution providers to a session, each by the call that onnxruntime-node makes.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ort/runtime.h"

namespace halfbox::ort {

using ConfigEntries = std::vector<std::pair<std::string, std::string>>;

struct ProviderSettings {
  std::string name;
  ConfigEntries options;
  // For those that take one number in place of options: DirectML's adapter, or CoreML's flags.
  uint32_t argument = 0;
  // For CUDA, halfbox's operators. For DirectML, the library that comes with the runtime.
  std::optional<std::string> library_path;
  // Starts the message of a failure.
  std::string remedy;
};

// Also adds the halfbox domain, on the CPU unless one of the providers brings its own.
void append_providers(const Runtime& runtime, const std::vector<ProviderSettings>& providers,
                      OrtSessionOptions* options);

}  // namespace halfbox::ort
