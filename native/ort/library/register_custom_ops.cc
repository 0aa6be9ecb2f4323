// The entry point of the stand-alone libraries, through which any ONNX Runtime binding loads them.
#include "ort/library/library.h"

#ifdef _WIN32
#define HALFBOX_EXPORT __declspec(dllexport)
#else
#define HALFBOX_EXPORT __attribute__((visibility("default")))
#endif

namespace halfbox::ort {

// NOLINTNEXTLINE(readability-identifier-naming): the runtime looks for this name.
extern "C" HALFBOX_EXPORT OrtStatus* RegisterCustomOps(OrtSessionOptions* options,
                                                       const OrtApiBase* base) {
  try {
    static OrtCustomOpDomain* const domain = (bind_api(*base), create_library_domain());
    return api().AddCustomOpDomain(options, domain);
  } catch (const std::exception& error) {
    // Binding may be what failed, but CreateStatus is the first slot of every version's table.
    const auto* table = reinterpret_cast<const decltype(Api::CreateStatus)*>(base->GetApi(1));
    return table[0](kFail, error.what());
  }
}

}  // namespace halfbox::ort
