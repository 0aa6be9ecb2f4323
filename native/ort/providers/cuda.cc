#include "ort/providers/cuda.h"

#include <array>

#include "base/error.h"
#include "ort/shared_library.h"

namespace halfbox::ort {

CudaDriver probe_cuda_driver() {
  SharedLibrary library("libcuda.so.1");
  auto* get_version = library.function<int(int*)>("cuDriverGetVersion");
  auto* start = library.function<int(unsigned)>("cuInit");
  auto* count_devices = library.function<int(int*)>("cuDeviceGetCount");
  auto* get_attribute = library.function<int(int*, int, int)>("cuDeviceGetAttribute");
  CudaDriver driver;
  if (!get_version || !start || !count_devices || !get_attribute) return driver;

  const auto succeeds = [&](int result) { return (driver.error = result) == 0; };
  int devices = 0;
  if (!succeeds(get_version(&driver.version)) || !succeeds(start(0)) ||
      !succeeds(count_devices(&devices)))
    return driver;
  constexpr int kMajorCapability = 75;
  constexpr int kMinorCapability = 76;
  for (int device = 0, major = 0, minor = 0; device < devices; ++device) {
    if (!succeeds(get_attribute(&major, kMajorCapability, device)) ||
        !succeeds(get_attribute(&minor, kMinorCapability, device)))
      break;
    driver.compute_capabilities.push_back(10 * major + minor);
  }
  return driver;
}

void use_cuda(const Runtime& runtime, const CudaSettings& settings, OrtSessionOptions* options) {
  SharedLibrary library(settings.library_path);
  auto* add_operators =
      library.function<OrtStatus*(OrtSessionOptions*, const OrtApiBase*)>("RegisterCustomOps");
  if (!add_operators) {
    throw Error("CUDA_UNAVAILABLE",
                join("Cannot load halfbox's CUDA library (", library.failure(),
                     "). Build it again with \"npm run build:cuda\" in halfbox's folder."));
  }
  check(add_operators(options, runtime.entry));

  try {
    const auto provider = create<OrtCUDAProviderOptionsV2>(api().CreateCUDAProviderOptions);
    const std::string device = std::to_string(settings.device);
    const std::array keys{"device_id", "use_tf32"};
    const std::array values{device.c_str(), settings.allows_tf32 ? "1" : "0"};
    check(api().UpdateCUDAProviderOptions(provider.get(), keys.data(), values.data(), keys.size()));
    check(api().SessionOptionsAppendExecutionProvider_CUDA_V2(options, provider.get()));
  } catch (const Error& error) {
    throw Error("CUDA_UNAVAILABLE", join("Cannot load ONNX Runtime's CUDA provider. Install the "
                                         "CUDA libraries that it needs, and "
                                         "put their folder in LD_LIBRARY_PATH. ",
                                         error.what()));
  }
}

}  // namespace halfbox::ort
