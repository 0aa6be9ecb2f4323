#include "test/cuda/nodes.h"
#include "test/harness.h"

namespace halfbox::test {

void test_adapters() {
  run("The CUDA operators give the CPU's bytes, with their settings on the host", [] {
    for (const FloatType type : {FloatType::kFloat32, FloatType::kFloat16}) {
      for (const auto& [node, placement] : examples(type)) {
        const Outcome expected = run_node(kCpu, node);
        const Outcome actual = run_node(kCuda, node);
        expect(expected.error.empty() && actual.error.empty(), node.op, ": ", expected.error,
               actual.error);
        expect(!expected.outputs[node.outputs[0] ? 0 : 1].bytes.empty(), node.op, " gave nothing");
        expect(actual.outputs == expected.outputs, node.op, " gave other outputs");
        expect(actual.placement == placement, node.op, " has its inputs at ", actual.placement);
      }
    }
  });

  run("The CUDA operators give empty outputs for no boxes", [] {
    const Outcome nms = run_node(kCuda, nms_node(FloatType::kFloat16, 1, 3, 0));
    expect(nms.error.empty() && nms.outputs[0].shape == Shape{0, 3}, "NMS: ", nms.error);
    const Outcome detect = run_node(kCuda, detect_node(FloatType::kFloat16, 0));
    expect(detect.error.empty() && detect.outputs[2].shape == Shape{0, 4},
           "Detect: ", detect.error);
  });

  run("The CUDA operators refuse a wrong shape in the CPU's words", [] {
    for (Node node :
         {nms_node(FloatType::kFloat32, 1, 2, 4), detect_node(FloatType::kFloat32, 2)}) {
      auto& tensor = node.inputs[node.op == "Detect" ? 9 : 0];
      if (tensor) tensor->shape.push_back(1);
      const std::string error = run_node(kCuda, node).error;
      expect(!error.empty() && error == run_node(kCpu, node).error, node.op, " said: ", error);
    }
  });
}

}  // namespace halfbox::test
