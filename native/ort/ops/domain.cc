#include "ort/ops/domain.h"

#include <limits>

#include "backends/cpu_kernels.h"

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
  Operator(Signature signature, const Provider& provider)
      : OrtCustomOp{}, signature_(std::move(signature)), provider_(provider) {
    version = kApiVersion;
    GetName = [](Self op) { return of(op).name; };
    GetExecutionProviderType = [](Self op) { return provider_of(op).name; };
    GetStartVersion = [](Self) { return 1; };
    GetEndVersion = [](Self) { return std::numeric_limits<int>::max(); };

    GetInputTypeCount = [](Self op) { return of(op).inputs.size(); };
    GetInputType = [](Self op, size_t i) { return of(op).inputs[i].type; };
    GetInputCharacteristic = [](Self op, size_t i) { return of(op).inputs[i].presence; };
    GetInputMemoryType = [](Self op, size_t i) {
      return provider_of(op).has_own_memory && of(op).inputs[i].on_host ? kHostInput
                                                                        : kDefaultMemory;
    };
    GetOutputTypeCount = [](Self op) { return of(op).outputs.size(); };
    GetOutputType = [](Self op, size_t i) { return of(op).outputs[i].type; };
    GetOutputCharacteristic = [](Self op, size_t i) { return of(op).outputs[i].presence; };
    GetVariadicInputMinArity = GetVariadicOutputMinArity = [](Self) { return 1; };
    GetVariadicInputHomogeneity = GetVariadicOutputHomogeneity = [](Self) { return 1; };

    CreateKernelV2 = [](Self op, const OrtApi*, const OrtKernelInfo* info, void** kernel) {
      return status_of([&] {
        *kernel = new Loaded{of(op).create_kernel(Attributes(info)), of(op), provider_of(op),
                             threads_of_loading_session};
      });
    };
    KernelComputeV2 = [](void* kernel, OrtKernelContext* context) {
      const auto& loaded = *static_cast<const Loaded*>(kernel);
      const Signature& signature = loaded.signature;
      return status_of([&] {
        loaded.kernel(
            Call(context, signature.inputs, signature.outputs, loaded.provider, loaded.threads));
      });
    };
    KernelDestroy = [](void* kernel) { delete static_cast<Loaded*>(kernel); };
  }

 private:
  using Self = const OrtCustomOp*;

  struct Loaded {
    Kernel kernel;
    const Signature& signature;
    const Provider& provider;
    size_t threads;
  };

  static const Provider& provider_of(Self op) {
    return static_cast<const Operator*>(op)->provider_;
  }
  static const Signature& of(Self op) { return static_cast<const Operator*>(op)->signature_; }

  Signature signature_;
  const Provider& provider_;
};

std::vector<Signature> public_signatures() {
  // Preprocess, DetectLevels, DetectExtras and Masks are private, but stand in for Letterbox and
  // Detect or follow them on every provider, and check what they are given as those do.
  std::vector<Signature> signatures{letterbox_signature(), preprocess_signature()};
  for (const ElementType type : {kFloat32, kFloat16}) {
    signatures.insert(
        signatures.end(),
        {nms_signature(type, kFloat32), nms_signature(type, kFloat16), resize_signature(type),
         hard_sigmoid_signature(type), hard_swish_signature(type), detect_signature(type),
         detect_levels_signature(type), detect_extras_signature(type), masks_signature(type)});
  }
  return signatures;
}

std::vector<Signature> private_signatures() {
  std::vector<Signature> signatures{byte_letterbox_signature(), blocked_detect_signature(kFloat32),
                                    blocked_detect_signature(kFloat16),
                                    blocked_detect_signature(kUint8), conv_pair_signature()};
  for (const auto& some :
       {between_signatures(kFloat32), between_signatures(kFloat16), between_signatures(kUint8),
        byte_signatures(), quantised_conv_signatures(kInt8), quantised_conv_signatures(kUint8)})
    signatures.insert(signatures.end(), some.begin(), some.end());
  for (const ElementType type : {kFloat32, kFloat16}) {
    signatures.insert(signatures.end(), {to_nchwc_signature(type), to_nchw_signature(type)});
    for (const ElementType weights : {kFloat32, kFloat16}) {
      signatures.insert(signatures.end(),
                        {first_conv_signature(weights, type), nchwc_conv_signature(weights, type)});
    }
    signatures.insert(signatures.end(),
                      {softmax_mean_signature(type), sigmoid_rows_signature(type)});
  }
  return signatures;
}

std::unique_ptr<Kernels> cpu_kernels(const Call& call) {
  return std::make_unique<CpuKernels>(call.kernel_context());
}

void add(OrtCustomOpDomain* domain, const std::vector<Signature>& signatures,
         const Provider& provider) {
  for (const Signature& signature : signatures)
    check(api().CustomOpDomain_Add(domain, new Operator(signature, provider)));
}

}  // namespace

const Provider kCpuProvider{"CPUExecutionProvider", false, cpu_kernels};

OrtCustomOpDomain* create_domain(std::initializer_list<const Provider*> providers) {
  auto* domain = get<OrtCustomOpDomain*>(api().CreateCustomOpDomain, "halfbox");
  for (const Provider* provider : providers) add(domain, public_signatures(), *provider);
  return domain;
}

void add_private_operators(OrtCustomOpDomain* domain) {
  add(domain, private_signatures(), kCpuProvider);
}

std::set<std::string> operator_names() {
  std::set<std::string> names;
  for (const auto& signatures : {public_signatures(), private_signatures()}) {
    for (const Signature& signature : signatures) names.insert(signature.name);
  }
  return names;
}

}  // namespace halfbox::ort
