// The operators of the halfbox domain.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "ort/ops/node.h"

namespace halfbox::ort {

using Kernel = std::function<void(const Call&)>;

// An input that the adapter reads itself, so that it stays in the host's memory on any provider.
inline Parameter setting(ElementType type,
                         OrtCustomOpInputOutputCharacteristic presence = kOptional) {
  return {type, presence, true};
}

// One combination of types. An operator has one of these for each combination that it accepts.
struct Signature {
  const char* name;
  std::vector<Parameter> inputs, outputs;
  Kernel (*create_kernel)(const Attributes&);
};

// In public/: on every provider. docs/operators.md is their specification. Converted models depend
// on it, so a change of meaning needs a new opset version.
Signature nms_signature(ElementType boxes, ElementType scores);
Signature resize_signature(ElementType type);
Signature hard_sigmoid_signature(ElementType type);
Signature hard_swish_signature(ElementType type);
Signature detect_signature(ElementType heads);
Signature letterbox_signature();

// In private/: for the CPU only, and never written to a file, so they are free to change.
Signature first_conv_signature(ElementType weights, ElementType features);
Signature nchwc_conv_signature(ElementType weights, ElementType features);
Signature conv_pair_signature();
std::vector<Signature> between_signatures(ElementType type);
std::vector<Signature> quantised_conv_signatures(ElementType weights);
std::vector<Signature> byte_signatures();
Signature byte_letterbox_signature();
Signature blocked_detect_signature(ElementType heads);
Signature to_nchwc_signature(ElementType type);
Signature to_nchw_signature(ElementType type);
Signature softmax_mean_signature(ElementType type);
Signature sigmoid_rows_signature(ElementType type);

// Private too, but on every provider.
Signature preprocess_signature();
Signature detect_levels_signature(ElementType heads);
Signature detect_extras_signature(ElementType heads);
Signature masks_signature(ElementType prototypes);

extern const Provider kCpuProvider;

// The runtime does not tell a kernel how many threads it has. It creates a session's kernels on the
// thread that loads the session, so that thread says it here. 0 is not known.
inline thread_local size_t threads_of_loading_session = 0;

// The domain and its operators must outlive every session, so they are never freed.
OrtCustomOpDomain* create_domain(std::initializer_list<const Provider*> providers);
// For the addon alone, since the stand-alone libraries run only files.
void add_private_operators(OrtCustomOpDomain* domain);

// Public and private.
std::set<std::string> operator_names();

}  // namespace halfbox::ort
