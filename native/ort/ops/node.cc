#include "ort/ops/node.h"

#include <exception>
#include <mutex>

#include "backends/dispatch.h"
#include "base/growth.h"

namespace halfbox::ort {
namespace {

template <class T, class Getter>
std::optional<T> read_one(Getter getter, const OrtKernelInfo* info, const char* name) {
  T value{};
  if (!succeeded(getter(info, name, &value))) return std::nullopt;
  return value;
}

template <class T, class Getter>
std::vector<T> read_many(Getter getter, const OrtKernelInfo* info, const char* name) {
  size_t count = 0;
  if (!succeeded(getter(info, name, nullptr, &count))) return {};
  std::vector<T> values(count);
  check(getter(info, name, values.data(), &count));
  return values;
}

// The runtime checks the types that a graph declares, which a kernel must not stake memory on. A
// variadic parameter comes last, and takes all further tensors.
TensorView typed_view(const OrtValue* value, const std::vector<Parameter>& parameters, size_t index,
                      const char* role) {
  TensorView tensor(value);
  const ElementType expected = parameters[std::min(index, parameters.size() - 1)].type;
  require(tensor.type == expected, role, " ", index, " must have the ONNX type ", expected,
          "; received ", tensor.type);
  return tensor;
}

// An exception must not cross the runtime's pool, so the first one is carried back.
struct PoolTasks {
  const Task& task;
  std::mutex mutex;
  std::exception_ptr failure;

  static void run(void* state, size_t index) {
    auto& tasks = *static_cast<PoolTasks*>(state);
    try {
      tasks.task(index);
    } catch (...) {
      const std::lock_guard<std::mutex> lock(tasks.mutex);
      if (!tasks.failure) tasks.failure = std::current_exception();
    }
  }
};

}  // namespace

// The runtime reports an attribute of the wrong type just as it reports an absent one.
void Attributes::require_absent(const char* name, const char* expected) const {
  const bool present =
      read_one<float>(api().KernelInfoGetAttribute_float, info_, name) ||
      read_one<int64_t>(api().KernelInfoGetAttribute_int64, info_, name) ||
      !read_many<char>(api().KernelInfoGetAttribute_string, info_, name).empty() ||
      !read_many<float>(api().KernelInfoGetAttributeArray_float, info_, name).empty() ||
      !read_many<int64_t>(api().KernelInfoGetAttributeArray_int64, info_, name).empty();
  require(!present, "the attribute ", name, " must be ", expected);
}

float Attributes::number(const char* name, float fallback) const {
  const auto value = read_one<float>(api().KernelInfoGetAttribute_float, info_, name);
  if (!value) require_absent(name, "a float");
  return value.value_or(fallback);
}

int64_t Attributes::integer(const char* name, int64_t fallback) const {
  const auto value = read_one<int64_t>(api().KernelInfoGetAttribute_int64, info_, name);
  if (!value) require_absent(name, "an integer");
  return value.value_or(fallback);
}

bool Attributes::flag(const char* name) const {
  const int64_t value = integer(name, 0);
  require(value == 0 || value == 1, "the attribute ", name, " must be 0 or 1; received ", value);
  return value == 1;
}

std::string Attributes::text(const char* name, const char* fallback) const {
  const auto terminated = read_many<char>(api().KernelInfoGetAttribute_string, info_, name);
  if (terminated.empty()) require_absent(name, "a string");
  return terminated.empty() ? fallback : terminated.data();
}

std::vector<float> Attributes::numbers(const char* name) const {
  auto values = read_many<float>(api().KernelInfoGetAttributeArray_float, info_, name);
  if (values.empty()) require_absent(name, "a list of floats");
  return values;
}

std::vector<int64_t> Attributes::integers(const char* name) const {
  auto values = read_many<int64_t>(api().KernelInfoGetAttributeArray_int64, info_, name);
  if (values.empty()) require_absent(name, "a list of integers");
  return values;
}

bool Attributes::is_constant(size_t input) const {
  int constant = 0;
  const OrtValue* value = nullptr;
  return input < input_count() &&
         succeeded(api().KernelInfoGetConstantInput_tensor(info_, input, &constant, &value)) &&
         constant != 0;
}

std::optional<TensorView> Call::optional_input(size_t index) const {
  if (index >= input_count()) return std::nullopt;
  const auto* value = get<const OrtValue*>(api().KernelContext_GetInput, context_, index);
  if (!value) return std::nullopt;
  return typed_view(value, inputs_, index, "input");
}

TensorView Call::input(size_t index) const {
  if (auto tensor = optional_input(index)) return *tensor;
  throw Error("INVALID_ARGUMENT", join("input ", index, " is required"));
}

std::optional<TensorView> Call::optional_output(size_t index, const Shape& shape) const {
  if (index >= get<size_t>(api().KernelContext_GetOutputCount, context_)) return std::nullopt;
  require_bounded_growth(shape, [&] { return largest_input(); });
  const auto* value =
      get<OrtValue*>(api().KernelContext_GetOutput, context_, index, shape.data(), shape.size());
  if (!value) return std::nullopt;
  return typed_view(value, outputs_, index, "output");
}

TensorView Call::output(size_t index, const Shape& shape) const {
  if (auto tensor = optional_output(index, shape)) return *tensor;
  throw Error("INVALID_ARGUMENT", join("output ", index, " is required"));
}

size_t Call::largest_input() const {
  size_t largest = 0;
  for (size_t i = 0; i < input_count(); ++i) {
    if (const auto tensor = optional_input(i)) largest = std::max(largest, tensor->count());
  }
  return largest;
}

Context Call::kernel_context() const {
  return {active_instruction_set().loops,
          [context = context_](size_t count, const Task& task) {
            PoolTasks tasks{task, {}, nullptr};
            check(api().KernelContext_ParallelFor(context, PoolTasks::run, count, 0, &tasks));
            if (tasks.failure) std::rethrow_exception(tasks.failure);
          },
          threads_};
}

}  // namespace halfbox::ort
