// Kernels start through a function and not with <<< >>>, so that a launch returns its own error,
// and so that a plain C++ compiler can build them for the emulator.
#pragma once

#include "base/tensor.h"
#include "cuda/stream.h"

// An array stays in registers only if every loop over it is unrolled.
#ifdef __CUDA_ARCH__
#define HALFBOX_UNROLL _Pragma("unroll")
#else
#define HALFBOX_UNROLL
#endif

namespace halfbox::cuda {

constexpr uint32_t kWarp = 32;
constexpr uint32_t kWholeWarp = 0xffffffffU;
constexpr uint32_t kThreads = 256;

HALFBOX_SHARED constexpr size_t groups_of(size_t size, size_t count) {
  return (count + size - 1) / size;
}

struct Extent {
  size_t blocks;
  uint32_t threads = kThreads;
  uint32_t layers = 1;
};

inline Extent threads_for(size_t items) { return {groups_of(kThreads, items)}; }

__device__ inline size_t thread_index() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

template <class... Parameters, class... Arguments>
void launch(const Stream& on, Extent extent, void (*kernel)(Parameters...),
            const Arguments&... arguments) {
  if (extent.blocks == 0) return;
  require(extent.blocks <= INT32_MAX, "the tensor is too large for one CUDA launch");
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<uint32_t>(extent.blocks), extent.layers);
  config.blockDim = dim3(extent.threads);
  config.stream = on.handle();
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "starting a kernel");
}

// Calls `action` with the values as a pointer to float or to Half.
template <class Action>
void typed(Floats values, const Action& action) {
  if (values.type == FloatType::kFloat16) return action(static_cast<const Half*>(values.data));
  action(static_cast<const float*>(values.data));
}

template <class Action>
void typed(MutableFloats values, const Action& action) {
  if (values.type == FloatType::kFloat16) return action(static_cast<Half*>(values.data));
  action(static_cast<float*>(values.data));
}

template <class Pointer>
using Pointee = std::remove_const_t<std::remove_pointer_t<Pointer>>;

}  // namespace halfbox::cuda
