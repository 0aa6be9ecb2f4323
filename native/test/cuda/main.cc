// usage: cuda_tests [--quick]
// The CPU kernels' cases and the operators' own, on a GPU or under the emulator.
#include "test/cuda/copying_kernels.h"
#include "test/cuda/nodes.h"
#include "test/harness.h"

namespace halfbox::test {

std::vector<Subject> subjects() {
  return {{"cuda", std::make_shared<CopyingKernels>()},
          {"cuda, misaligned", std::make_shared<CopyingKernels>(true)}};
}

}  // namespace halfbox::test

int main(int count, char** arguments) {
  using namespace halfbox::test;
  quick = count > 1 && std::string(arguments[1]) == "--quick";
  test_kernels();
  test_adapters();
#ifdef HALFBOX_EMULATED
  test_promises();
#endif
  return report();
}
