// Compiles only if ort/abi.h and ort/session_abi.h agree with ONNX Runtime's official header.
#include <onnxruntime_c_api.h>

#include <cstddef>
#include <type_traits>

#include "ort/abi.h"
#include "ort/session_abi.h"

namespace ours = halfbox::ort;
using PathChar = ORTCHAR_T;
static_assert(std::is_same_v<PathChar, ours::PathChar>);
static_assert(ours::kApiVersion <= ORT_API_VERSION);
static_assert(ours::kSessionApiVersion <= ORT_API_VERSION);

// Out here the type names are the official ones. Conversion allows a difference in noexcept only.
template <class Official, class Signature>
constexpr bool kSameFunction = std::is_convertible_v<Official, std::add_pointer_t<Signature>>;

#define HALFBOX_SLOT(position, name, signature)                        \
  static_assert(offsetof(OrtApi, name) == (position) * sizeof(void*)); \
  static_assert(kSameFunction<decltype(OrtApi::name), signature>);
#include "ort/abi_slots.inc"
#include "ort/session_abi_slots.inc"

#define HALFBOX_FIELD(name, signature)                                             \
  static_assert(offsetof(OrtCustomOp, name) == offsetof(ours::OrtCustomOp, name)); \
  static_assert(kSameFunction<decltype(OrtCustomOp::name), signature>);
#include "ort/abi_custom_op.inc"
static_assert(offsetof(OrtCustomOp, version) == offsetof(ours::OrtCustomOp, version));
static_assert(std::is_same_v<decltype(OrtCustomOp::version), decltype(ours::OrtCustomOp::version)>);

static_assert(offsetof(OrtApiBase, GetApi) == offsetof(ours::OrtApiBase, GetApi));
static_assert(kSameFunction<decltype(OrtApiBase::GetApi), const OrtApi*(uint32_t)>);
static_assert(offsetof(OrtApiBase, GetVersionString) ==
              offsetof(ours::OrtApiBase, GetVersionString));
static_assert(kSameFunction<decltype(OrtApiBase::GetVersionString), const char*()>);

template <class Ours, class Official>
constexpr bool same(Ours ours, Official official) {
  return sizeof(Ours) == sizeof(Official) && static_cast<int>(ours) == static_cast<int>(official);
}

static_assert(same(ours::kFail, ORT_FAIL));
static_assert(same(ours::kInvalidArgument, ORT_INVALID_ARGUMENT));
static_assert(same(ours::kLogWarnings, ORT_LOGGING_LEVEL_WARNING));
static_assert(same(ours::kDefaultMemory, OrtMemTypeDefault));
static_assert(same(ours::kHostInput, OrtMemTypeCPUInput));
static_assert(same(ours::kArenaAllocator, OrtArenaAllocator));
static_assert(same(ours::kParallelExecution, ORT_PARALLEL));
static_assert(same(ours::kRequired, INPUT_OUTPUT_REQUIRED));
static_assert(same(ours::kOptional, INPUT_OUTPUT_OPTIONAL));
static_assert(same(ours::kVariadic, INPUT_OUTPUT_VARIADIC));
static_assert(same(ours::kFloat32, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT));
static_assert(same(ours::kUint8, ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8));
static_assert(same(ours::kInt64, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64));
static_assert(same(ours::kString, ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING));
static_assert(same(ours::kFloat16, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16));

// The numbers in lib/runtime/settings.ts.
static_assert(same(ours::GraphOptimizationLevel{0}, ORT_DISABLE_ALL));
static_assert(same(ours::GraphOptimizationLevel{1}, ORT_ENABLE_BASIC));
static_assert(same(ours::GraphOptimizationLevel{2}, ORT_ENABLE_EXTENDED));
static_assert(same(ours::GraphOptimizationLevel{3}, ORT_ENABLE_LAYOUT));
static_assert(same(ours::GraphOptimizationLevel{99}, ORT_ENABLE_ALL));
