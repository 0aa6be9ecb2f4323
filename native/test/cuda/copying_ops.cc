// The CUDA kernels as operators of the CPU provider, so that a runtime with no CUDA provider can
// run whole models through them.
#include "ort/library/library.h"
#include "test/cuda/copying_kernels.h"

namespace halfbox::ort {

OrtCustomOpDomain* create_library_domain() {
  static const Provider kCopying{kCpuProvider.name, false,
                                 [](const Call&) -> std::unique_ptr<Kernels> {
                                   return std::make_unique<test::CopyingKernels>();
                                 }};
  return create_domain({&kCopying});
}

}  // namespace halfbox::ort
