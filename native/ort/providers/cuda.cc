#include "ort/providers/cuda.h"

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

void add_cuda_operators(const Runtime& runtime, const std::string& library_path,
                        OrtSessionOptions* options) {
  SharedLibrary library(library_path);
  auto* add_operators =
      library.function<OrtStatus*(OrtSessionOptions*, const OrtApiBase*)>("RegisterCustomOps");
  if (!add_operators) {
    throw Error("CUDA_UNAVAILABLE",
                join("Cannot load halfbox's CUDA library (", library.failure(),
                     "). Build it again with \"npm run build:cuda\" in halfbox's folder."));
  }
  check(add_operators(options, runtime.entry));
}

}  // namespace halfbox::ort
