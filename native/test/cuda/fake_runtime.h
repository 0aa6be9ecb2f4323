// Enough of ONNX Runtime's API to register the real library and run one of its operators, as
// either provider would: tensors on the device unless the operator asks for them on the host, a
// stream that is not the default one, and workspace that must be given back.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/tensor.h"
#include "ort/abi.h"

namespace halfbox::test {

struct HostTensor {
  ort::ElementType type;
  Shape shape;
  std::vector<uint8_t> bytes;

  bool operator==(const HostTensor& other) const {
    return type == other.type && shape == other.shape && bytes == other.bytes;
  }
};

struct Node {
  std::string op;
  std::map<std::string, std::variant<float, int64_t, std::string, std::vector<float>>> attributes;
  std::vector<std::optional<HostTensor>> inputs;
  // Which outputs are connected.
  std::vector<bool> outputs{true};
};

struct Outcome {
  // The operator's status, if it failed.
  std::string error;
  std::vector<HostTensor> outputs;
  // A letter for each input: h on the host, d on the device, or - if it is left out.
  std::string placement;
  size_t workspace_bytes = 0;
};

constexpr const char* kCpu = "CPUExecutionProvider";
constexpr const char* kCuda = "CUDAExecutionProvider";

// `around` is called just before and just after the operator runs.
Outcome run_node(
    const char* provider, const Node& node, const std::function<void()>& around = [] {});

}  // namespace halfbox::test
