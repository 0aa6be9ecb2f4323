#include "ort/ops/domain.h"

#include <limits>

namespace halfbox::ort {
namespace {

template <class Action>
OrtStatus* status_of(const Action& action) {
  try {
    action();
    return nullptr;
  } catch (const Error& error) {
    return api().CreateStatus(kInvalidArgument, error.what());
  } catch (const std::exception& error) {
    return api().CreateStatus(kFail, error.what());
  }
}

// There is no shape inference callback: the runtime would show it an input of unknown rank as a
// scalar, and then fold Shape nodes to wrong values.
class Operator : public OrtCustomOp {
 public:
  explicit Operator(Signature signature) : OrtCustomOp{}, signature_(std::move(signature)) {
    version = kApiVersion;
    GetName = [](Self op) { return of(op).name; };
    GetExecutionProviderType = [](Self) { return "CPUExecutionProvider"; };
    GetStartVersion = [](Self) { return 1; };
    GetEndVersion = [](Self) { return std::numeric_limits<int>::max(); };

    GetInputTypeCount = [](Self op) { return of(op).inputs.size(); };
    GetInputType = [](Self op, size_t i) { return of(op).inputs[i].type; };
    GetInputCharacteristic = [](Self op, size_t i) { return of(op).inputs[i].presence; };
    GetInputMemoryType = [](Self, size_t) { return kDefaultMemory; };
    GetOutputTypeCount = [](Self op) { return of(op).outputs.size(); };
    GetOutputType = [](Self op, size_t i) { return of(op).outputs[i].type; };
    GetOutputCharacteristic = [](Self op, size_t i) { return of(op).outputs[i].presence; };
    GetVariadicInputMinArity = GetVariadicOutputMinArity = [](Self) { return 1; };
    GetVariadicInputHomogeneity = GetVariadicOutputHomogeneity = [](Self) { return 1; };

    CreateKernelV2 = [](Self op, const OrtApi*, const OrtKernelInfo* info, void** kernel) {
      return status_of([&] { *kernel = new Kernel(of(op).create_kernel(Attributes(info))); });
    };
    KernelComputeV2 = [](void* kernel, OrtKernelContext* context) {
      return status_of([&] { (*static_cast<const Kernel*>(kernel))(Call(context)); });
    };
    KernelDestroy = [](void* kernel) { delete static_cast<Kernel*>(kernel); };
  }

 private:
  using Self = const OrtCustomOp*;

  static const Signature& of(Self op) { return static_cast<const Operator*>(op)->signature_; }

  Signature signature_;
};

}  // namespace

OrtCustomOpDomain* create_domain() {
  auto* domain = get<OrtCustomOpDomain*>(api().CreateCustomOpDomain, "halfbox");
  const auto add = [&](Signature signature) {
    check(api().CustomOpDomain_Add(domain, new Operator(std::move(signature))));
  };
  for (const ElementType type : {kFloat32, kFloat16}) {
    add(nms_signature(type, kFloat32));
    add(nms_signature(type, kFloat16));
    add(resize_signature(type));
    add(hard_sigmoid_signature(type));
    add(hard_swish_signature(type));
    add(detect_signature(type));
  }
  add(letterbox_signature());
  for (Signature& signature : blocked_signatures()) add(std::move(signature));
  return domain;
}

}  // namespace halfbox::ort
