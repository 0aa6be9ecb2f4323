#include "test/cuda/fake_runtime.h"

#include <deque>
#include <set>

#include "ort/value.h"
#include "test/cuda/device.h"
#include "test/harness.h"

namespace halfbox::ort {

extern "C" OrtStatus* RegisterCustomOps(OrtSessionOptions* options, const OrtApiBase* base);

struct OrtStatus {
  std::string message;
};
struct OrtCustomOpDomain {
  std::vector<const OrtCustomOp*> operators;
};
struct OrtSessionOptions {
  const OrtCustomOpDomain* domain;
};
struct OrtKernelInfo {
  const test::Node& node;
};
struct OrtTensorTypeAndShapeInfo {
  ElementType type;
  Shape shape;
};
struct OrtValue : OrtTensorTypeAndShapeInfo {
  void* data;
};
struct OrtMemoryInfo {
  std::string name;
};
struct OrtAllocator {
  const OrtKernelContext* context;
};
struct OrtKernelContext {
  const OrtCustomOp* op;
  const test::Node& node;
  test::Outcome& outcome;
  // Null on the CPU provider.
  test::Device* device;
  std::vector<std::optional<OrtValue>> inputs{};
  std::deque<OrtValue> outputs{};
  mutable std::set<void*> workspace{};
};

namespace {

using Context = const OrtKernelContext*;

template <class T, class Value>
OrtStatus* give(T* result, Value value) {
  *result = value;
  return nullptr;
}

template <class T>
const T* find_attribute(const OrtKernelInfo* info, const char* name) {
  const auto found = info->node.attributes.find(name);
  return found == info->node.attributes.end() ? nullptr : std::get_if<T>(&found->second);
}

template <class T>
OrtStatus* one_attribute(const OrtKernelInfo* info, const char* name, T* result) {
  const T* value = find_attribute<T>(info, name);
  return value ? give(result, *value) : new OrtStatus{"absent"};
}

template <class List, size_t kTerminator, class T>
OrtStatus* list_attribute(const OrtKernelInfo* info, const char* name, T* values, size_t* count) {
  const List* list = find_attribute<List>(info, name);
  if (!list) return new OrtStatus{"absent"};
  if (values) std::copy_n(list->data(), list->size() + kTerminator, values);
  return give(count, list->size() + kTerminator);
}

OrtStatus* allocate_output(OrtKernelContext* context, size_t index, const int64_t* lengths,
                           size_t rank, OrtValue** result) {
  if (!context->node.outputs[index]) return give(result, nullptr);
  test::HostTensor& tensor = context->outcome.outputs[index];
  tensor = {context->op->GetOutputType(context->op, index), Shape(lengths, lengths + rank), {}};
  tensor.bytes.resize(byte_count(tensor.type, element_count(tensor.shape)));
  void* data = tensor.bytes.data();
  if (context->device) data = context->device->copy_out_later(data, tensor.bytes.size());
  return give(result, &context->outputs.emplace_back(OrtValue{{tensor.type, tensor.shape}, data}));
}

void fake_registration(Api& api) {
  api.CreateStatus = [](OrtErrorCode, const char* message) { return new OrtStatus{message}; };
  api.GetErrorMessage = [](const OrtStatus* status) { return status->message.c_str(); };
  api.ReleaseStatus = [](OrtStatus* status) { delete status; };
  api.CreateCustomOpDomain = [](const char*, OrtCustomOpDomain** result) {
    return give(result, new OrtCustomOpDomain);
  };
  api.CustomOpDomain_Add = [](OrtCustomOpDomain* domain, const OrtCustomOp* op) {
    return give(&domain->operators.emplace_back(), op);
  };
  api.AddCustomOpDomain = [](OrtSessionOptions* options, OrtCustomOpDomain* domain) {
    return give(&options->domain, domain);
  };
  api.KernelInfoGetAttribute_float = one_attribute<float>;
  api.KernelInfoGetAttribute_int64 = one_attribute<int64_t>;
  api.KernelInfoGetAttribute_string = list_attribute<std::string, 1>;
  api.KernelInfoGetAttributeArray_float = list_attribute<std::vector<float>, 0>;
  api.KernelInfoGetAttributeArray_int64 = [](const OrtKernelInfo*, const char*, int64_t*, size_t*) {
    return new OrtStatus{"absent"};
  };
}

void fake_tensors(Api& api) {
  using Info = OrtTensorTypeAndShapeInfo;
  api.KernelContext_GetInputCount = [](Context context, size_t* result) {
    return give(result, context->inputs.size());
  };
  api.KernelContext_GetOutputCount = [](Context context, size_t* result) {
    return give(result, context->node.outputs.size());
  };
  api.KernelContext_GetInput = [](Context context, size_t index, const OrtValue** result) {
    const auto& input = context->inputs[index];
    return give(result, input ? &*input : nullptr);
  };
  api.KernelContext_GetOutput = allocate_output;
  api.IsTensor = [](const OrtValue*, int* result) { return give(result, 1); };
  api.GetTensorMutableData = [](OrtValue* value, void** result) {
    return give(result, value->data);
  };
  api.GetTensorTypeAndShape = [](const OrtValue* value, Info** result) {
    return give(result, new Info{value->type, value->shape});
  };
  api.ReleaseTensorTypeAndShapeInfo = [](Info* info) { delete info; };
  api.GetTensorElementType = [](const Info* info, ElementType* result) {
    return give(result, info->type);
  };
  api.GetDimensionsCount = [](const Info* info, size_t* result) {
    return give(result, info->shape.size());
  };
  api.GetDimensions = [](const Info* info, int64_t* lengths, size_t count) -> OrtStatus* {
    std::copy_n(info->shape.begin(), count, lengths);
    return nullptr;
  };
}

void fake_resources(Api& api) {
  api.KernelContext_ParallelFor = [](Context, void (*task)(void*, size_t), size_t count, size_t,
                                     void* state) -> OrtStatus* {
    for (size_t i = 0; i < count; ++i) task(state, i);
    return nullptr;
  };
  api.KernelContext_GetGPUComputeStream = [](Context context, void** result) {
    return give(result, context->device->stream());
  };
  api.CreateMemoryInfo = [](const char* name, OrtAllocatorType, int, OrtMemType,
                            OrtMemoryInfo** result) {
    return give(result, new OrtMemoryInfo{name});
  };
  api.ReleaseMemoryInfo = [](OrtMemoryInfo* info) { delete info; };
  api.KernelContext_GetAllocator = [](Context context, const OrtMemoryInfo*,
                                      OrtAllocator** result) {
    return give(result, new OrtAllocator{context});
  };
  api.ReleaseAllocator = [](OrtAllocator* allocator) { delete allocator; };
  api.KernelContext_GetScratchBuffer = [](Context context, const OrtMemoryInfo* info, size_t bytes,
                                          void** result) {
    if (info->name != "Cuda") return new OrtStatus{"no such allocator"};
    context->outcome.workspace_bytes += bytes;
    return give(result, *context->workspace.insert(context->device->allocate(bytes)).first);
  };
  api.AllocatorFree = [](OrtAllocator* allocator, void* buffer) -> OrtStatus* {
    allocator->context->workspace.erase(buffer);
    return nullptr;
  };
}

const OrtApi* fake_table(uint32_t /*version*/) {
  static std::array<void*, 512> table;
  Api api{};
  fake_registration(api);
  fake_tensors(api);
  fake_resources(api);
#define HALFBOX_SLOT(position, name, signature) table[position] = reinterpret_cast<void*>(api.name);
#include "ort/abi_slots.inc"
#undef HALFBOX_SLOT
  return reinterpret_cast<const OrtApi*>(table.data());
}

// The last parameter takes any further inputs.
size_t parameter_of(const OrtCustomOp* op, size_t input) {
  return std::min(input, op->GetInputTypeCount(op) - 1);
}

const OrtCustomOp* find_operator(const std::string& provider, const test::Node& node) {
  OrtSessionOptions options{};
  const OrtApiBase base{fake_table, [] { return "fake"; }};
  test::expect(!RegisterCustomOps(&options, &base), "the library did not register");
  for (const OrtCustomOp* op : options.domain->operators) {
    bool fits = op->GetName(op) == node.op && op->GetExecutionProviderType(op) == provider;
    for (size_t i = 0; fits && i < node.inputs.size(); ++i) {
      const auto& input = node.inputs[i];
      fits = !input || input->type == op->GetInputType(op, parameter_of(op, i));
    }
    if (fits) return op;
  }
  throw std::logic_error(join(provider, " has no ", node.op, " of these types"));
}

void place_inputs(OrtKernelContext& context) {
  for (const auto& input : context.node.inputs) {
    const size_t parameter = parameter_of(context.op, context.inputs.size());
    const bool on_device =
        context.device && context.op->GetInputMemoryType(context.op, parameter) != kHostInput;
    context.outcome.placement += !input ? '-' : on_device ? 'd' : 'h';
    auto& value = context.inputs.emplace_back();
    if (!input) continue;
    void* data = const_cast<uint8_t*>(input->bytes.data());
    value = {{input->type, input->shape},
             on_device ? context.device->copy_in(data, input->bytes.size()) : data};
  }
}

}  // namespace
}  // namespace halfbox::ort

namespace halfbox::test {

Outcome run_node(const char* provider, const Node& node, const std::function<void()>& around) {
  using namespace ort;
  const OrtCustomOp* op = find_operator(provider, node);
  Outcome outcome;
  outcome.outputs.resize(node.outputs.size());
  Device device;
  OrtKernelContext context{op, node, outcome, std::string(provider) == kCuda ? &device : nullptr};
  place_inputs(context);

  const OrtKernelInfo info{node};
  void* kernel = nullptr;
  expect(!op->CreateKernelV2(op, nullptr, &info, &kernel), "the node did not load");
  around();
  const std::unique_ptr<OrtStatus> status(op->KernelComputeV2(kernel, &context));
  around();
  op->KernelDestroy(kernel);
  expect(context.workspace.empty(), "the operator kept its workspace");
  if (status) outcome.error = status->message;
  device.finish();
  return outcome;
}

}  // namespace halfbox::test
