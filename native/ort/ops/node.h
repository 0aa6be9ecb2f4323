// What an operator sees of its node: attributes when it is loaded, and tensors when it runs.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/kernels.h"
#include "ort/value.h"

namespace halfbox::ort {

// Each getter throws if the attribute is there with another type.
class Attributes {
 public:
  explicit Attributes(const OrtKernelInfo* info) : info_(info) {}

  float number(const char* name, float fallback) const;
  int64_t integer(const char* name, int64_t fallback) const;
  bool flag(const char* name) const;
  std::string text(const char* name, const char* fallback) const;
  std::vector<float> numbers(const char* name) const;
  std::vector<int64_t> integers(const char* name) const;

  // Those that are left out count too, unless they come last.
  size_t input_count() const { return get<size_t>(api().KernelInfo_GetInputCount, info_); }
  // Whether an input is there, and has the same value in every run.
  bool is_constant(size_t input) const;

 private:
  void require_absent(const char* name, const char* expected) const;

  const OrtKernelInfo* info_;
};

// One input or output of an operator.
struct Parameter {
  ElementType type;
  OrtCustomOpInputOutputCharacteristic presence = kRequired;
  bool on_host = false;
};

class Call;

// One of the runtime's execution providers, and the kernels that serve a call on it.
struct Provider {
  const char* name;
  bool has_own_memory;
  std::unique_ptr<Kernels> (*kernels_for)(const Call&);
};

// Every tensor that it gives has the type of its parameter, and no output is out of all proportion.
class Call {
 public:
  Call(OrtKernelContext* context, const std::vector<Parameter>& inputs,
       const std::vector<Parameter>& outputs, const Provider& provider, size_t threads)
      : context_(context),
        inputs_(inputs),
        outputs_(outputs),
        provider_(provider),
        threads_(threads) {}

  const OrtKernelContext* context() const { return context_; }
  std::unique_ptr<Kernels> kernels() const { return provider_.kernels_for(*this); }

  size_t input_count() const { return get<size_t>(api().KernelContext_GetInputCount, context_); }
  std::optional<TensorView> optional_input(size_t index) const;
  TensorView input(size_t index) const;

  // The values of an optional input, which the operator's signature types and keeps on the host.
  template <class T>
  std::optional<std::vector<T>> values(size_t index) const {
    const auto tensor = optional_input(index);
    if (!tensor) return std::nullopt;
    const auto* data = static_cast<const T*>(tensor->data);
    return std::vector<T>(data, data + tensor->count());
  }

  template <class T>
  std::optional<std::vector<T>> values(size_t index, size_t count, const char* name) const {
    auto found = values<T>(index);
    require(!found || found->size() == count, name, " must have ", count, " values; received ",
            found ? found->size() : 0);
    return found;
  }

  // Like ONNX Runtime's own kernels, this takes the first of several values.
  template <class T>
  std::optional<T> scalar(size_t index, const char* name) const {
    const auto found = values<T>(index);
    if (!found) return std::nullopt;
    require(!found->empty(), name, " must not be empty");
    return found->front();
  }

  // Absent when the node leaves an optional output unconnected.
  std::optional<TensorView> optional_output(size_t index, const Shape& shape) const;
  TensorView output(size_t index, const Shape& shape) const;

  // The active instruction set, on the runtime's thread pool.
  Context kernel_context() const;

 private:
  size_t largest_input() const;

  OrtKernelContext* context_;
  const std::vector<Parameter>& inputs_;
  const std::vector<Parameter>& outputs_;
  const Provider& provider_;
  size_t threads_;
};

}  // namespace halfbox::ort
