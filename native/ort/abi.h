// The part of ONNX Runtime's C ABI that halfbox uses. No npm package ships the official header, and
// a source build should need only a compiler.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace halfbox::ort {

constexpr uint32_t kApiVersion = 18;

#ifdef _WIN32
using PathChar = wchar_t;
#else
using PathChar = char;
#endif

struct OrtAllocator;
struct OrtApi;
struct OrtCUDAProviderOptionsV2;
struct OrtCustomHandleType;
struct OrtCustomOpDomain;
struct OrtEnv;
struct OrtKernelContext;
struct OrtKernelInfo;
struct OrtMemoryInfo;
struct OrtRunOptions;
struct OrtSession;
struct OrtSessionOptions;
struct OrtShapeInferContext;
struct OrtStatus;
struct OrtTensorTypeAndShapeInfo;
struct OrtTypeInfo;
struct OrtValue;

enum OrtErrorCode : int { kFail = 1, kInvalidArgument = 2 };
enum OrtLoggingLevel : int { kLogWarnings = 2 };
enum OrtMemType : int { kHostInput = -2, kDefaultMemory = 0 };
enum OrtAllocatorType : int { kArenaAllocator = 1 };
enum ExecutionMode : int { kParallelExecution = 1 };
enum GraphOptimizationLevel : int {};
enum OrtCustomOpInputOutputCharacteristic : int { kRequired = 0, kOptional = 1, kVariadic = 2 };
enum ONNXTensorElementDataType : int {
  kFloat32 = 1,
  kUint8 = 2,
  kInt8 = 3,
  kInt64 = 7,
  kString = 8,
  kFloat16 = 10,
};
using ElementType = ONNXTensorElementDataType;

struct OrtApiBase {
  const OrtApi* (*GetApi)(uint32_t version);
  const char* (*GetVersionString)();
};

struct OrtCustomOp {
  uint32_t version;
#define HALFBOX_FIELD(name, signature) std::add_pointer_t<signature> name;
#include "ort/abi_custom_op.inc"
#undef HALFBOX_FIELD
};

struct Api {
#define HALFBOX_SLOT(position, name, signature) std::add_pointer_t<signature> name;
#include "ort/abi_slots.inc"
#undef HALFBOX_SLOT
};

}  // namespace halfbox::ort
