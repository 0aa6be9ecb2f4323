#include "ort/providers/append.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "ort/providers/cuda.h"
#include "ort/session_abi.h"
#include "ort/shared_library.h"

namespace halfbox::ort {
namespace {

struct Request {
  const Runtime& runtime;
  const ProviderSettings& settings;
  OrtSessionOptions* session;
  std::vector<const char*> keys, values;
};

void append_cuda(const Request& to) {
  const auto options = create<OrtCUDAProviderOptionsV2>(api().CreateCUDAProviderOptions);
  check(api().UpdateCUDAProviderOptions(options.get(), to.keys.data(), to.values.data(),
                                        to.keys.size()));
  check(api().SessionOptionsAppendExecutionProvider_CUDA_V2(to.session, options.get()));
}

void append_tensorrt(const Request& to) {
  const SessionApi& calls = session_api();
  const std::unique_ptr<OrtTensorRTProviderOptionsV2, void (*)(OrtTensorRTProviderOptionsV2*)>
      options(get<OrtTensorRTProviderOptionsV2*>(calls.CreateTensorRTProviderOptions),
              calls.ReleaseTensorRTProviderOptions);
  check(calls.UpdateTensorRTProviderOptions(options.get(), to.keys.data(), to.values.data(),
                                            to.keys.size()));
  check(calls.SessionOptionsAppendExecutionProvider_TensorRT_V2(to.session, options.get()));
}

void append_webgpu(const Request& to) {
  check(session_api().SessionOptionsAppendExecutionProvider(to.session, "WebGPU", to.keys.data(),
                                                            to.values.data(), to.keys.size()));
}

// For the providers that the library exports a function for, outside its table.
template <class Argument>
void call_export(const Request& to, const char* name) {
  SharedLibrary library(to.runtime.library_path);
  auto* append = library.function<OrtStatus*(OrtSessionOptions*, Argument)>(name);
  if (!append) throw Error("RUNTIME_ERROR", library.failure());
  check(append(to.session, static_cast<Argument>(to.settings.argument)));
}

void append_coreml(const Request& to) {
  call_export<uint32_t>(to, "OrtSessionOptionsAppendExecutionProvider_CoreML");
}

void append_dml(const Request& to) {
  // The runtime asks for it by name alone, and would get the older copy that Windows has.
  const std::string path = to.settings.library_path.value_or("");
  const SharedLibrary bundled(path);
  if (!bundled.failure().empty())
    throw Error("RUNTIME_ERROR", join("Cannot load ", path, ": ", bundled.failure()));
  call_export<int>(to, "OrtSessionOptionsAppendExecutionProvider_DML");
}

struct Appender {
  const char* name;
  void (*append)(const Request&);
  const char* error_code;
};

constexpr std::array kAppenders{
    Appender{"cuda", append_cuda, "CUDA_UNAVAILABLE"},
    Appender{"tensorrt", append_tensorrt, "DEVICE_UNAVAILABLE"},
    Appender{"webgpu", append_webgpu, "DEVICE_UNAVAILABLE"},
    Appender{"coreml", append_coreml, "DEVICE_UNAVAILABLE"},
    Appender{"dml", append_dml, "DEVICE_UNAVAILABLE"},
};

void append(const Runtime& runtime, const ProviderSettings& settings, OrtSessionOptions* options) {
  const auto appender =
      std::find_if(kAppenders.begin(), kAppenders.end(),
                   [&](const Appender& each) { return settings.name == each.name; });
  require(appender != kAppenders.end(), "there is no provider called ", settings.name);
  Request request{runtime, settings, options, {}, {}};
  for (const auto& [key, value] : settings.options) {
    request.keys.push_back(key.c_str());
    request.values.push_back(value.c_str());
  }
  try {
    appender->append(request);
  } catch (const Error& error) {
    throw Error(appender->error_code, join(settings.remedy, " The runtime said: ", error.what()));
  }
}

}  // namespace

void append_providers(const Runtime& runtime, const std::vector<ProviderSettings>& providers,
                      OrtSessionOptions* options) {
  const auto cuda = std::find_if(providers.begin(), providers.end(), [](const auto& each) {
    return each.name == "cuda" && each.library_path;
  });
  if (cuda == providers.end()) {
    check(api().AddCustomOpDomain(options, runtime.domain));
  } else {
    add_cuda_operators(runtime, cuda->library_path.value_or(""), options);
  }
  for (const ProviderSettings& provider : providers) append(runtime, provider, options);
}

}  // namespace halfbox::ort
