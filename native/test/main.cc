#include "backends/cpu_kernels.h"
#include "backends/dispatch.h"
#include "test/harness.h"

namespace halfbox::test {

std::vector<Subject> subjects() {
  std::vector<Subject> found;
  for (const InstructionSet& set : instruction_sets()) {
    if (!set.supported) {
      found.push_back({set.name, nullptr});
    } else if (set.loops) {
      found.push_back({set.name, std::make_shared<CpuKernels>(on_two_threads(set.loops))});
    }
  }
  return found;
}

}  // namespace halfbox::test

int main() {
  using namespace halfbox::test;
  test_arithmetic();
  test_kernels();
  test_rotated();
  test_conv();
  test_pair();
  test_between();
  test_int8();
  test_tail();
  test_fresh_copy();
  test_job_queue();
  return report();
}
