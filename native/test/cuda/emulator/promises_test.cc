// What only the emulator can count.
#include <cuda_runtime.h>

#include <utility>

#include "test/cuda/nodes.h"
#include "test/harness.h"

namespace halfbox::test {
namespace {

constexpr FloatType kHalf = FloatType::kFloat16;

struct Cost : emulator::Counts {
  size_t workspace_bytes;
};

Cost cost_of(const Node& node) {
  std::vector<emulator::Counts> at;
  const Outcome outcome = run_node(kCuda, node, [&] { at.push_back(emulator::counts()); });
  expect(outcome.error.empty(), outcome.error);
  return {{at[1].calls - at[0].calls, at[1].launches - at[0].launches, at[1].waits - at[0].waits},
          outcome.workspace_bytes};
}

}  // namespace

void test_promises() {
  run("NMS takes four launches, one wait and linear workspace at any size", [] {
    for (const Shape& size : {Shape{1, 1, 20}, Shape{3, 80, 40}, Shape{1, 1, 9000}}) {
      const Cost cost = cost_of(nms_node(kHalf, size[0], size[1], size[2]));
      expect(cost.launches == 4 && cost.waits == 1, cost.launches, " launches and ", cost.waits,
             " waits");
      expect(cost.workspace_bytes == 8 * element_count(size) + 12 * product(size, 0, 2),
             cost.workspace_bytes, " bytes for ", size);
    }
  });

  run("Detect takes three launches and one wait, and the others never wait", [] {
    for (const auto& [node, placement] : examples(kHalf)) {
      const Cost cost = cost_of(node);
      const bool detects = node.op == "Detect" || node.op == "DetectExtras";
      const bool selects = detects || node.op == "NonMaxSuppression";
      expect(cost.waits == (selects ? 1 : 0), node.op, " waits ", cost.waits, " times");
      expect(!detects || cost.launches == 3, cost.launches, " launches");
    }
  });

  run("Whichever CUDA call fails, the operator says so", [] {
    for (const Example& example : examples(kHalf)) {
      const size_t calls = cost_of(example.node).calls;
      for (size_t call = 0; call < calls; ++call) {
        bool before = true;
        const Outcome outcome = run_node(kCuda, example.node, [&] {
          emulator::fail_call(std::exchange(before, false) ? emulator::counts().calls + call
                                                           : SIZE_MAX);
        });
        expect(outcome.error.find("a planted error") != std::string::npos, example.node.op,
               " ignored the failure of call ", call);
      }
    }
  });
}

}  // namespace halfbox::test
