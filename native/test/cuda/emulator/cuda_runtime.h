// Stands in for CUDA's header, so that a C++ compiler builds the real kernels to run on the CPU.
// It declares only what halfbox uses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <tuple>

#include "test/cuda/emulator/block.h"

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names.
#define __global__
#define __device__
#define __grid_constant__
#define __launch_bounds__(threads)
// Blocks run one at a time.
#define __shared__ static

struct [[gnu::aligned(16), gnu::may_alias]] uint4 {
  uint32_t x, y, z, w;
};

inline void __syncthreads() { halfbox::emulator::wait_for_block(); }
inline void __syncwarp() { halfbox::emulator::share_in_warp(0); }
inline void __stwb(uint4* to, uint4 value) { *to = value; }
inline int __ffs(int bits) { return __builtin_ffs(bits); }

inline uint32_t __ballot_sync(uint32_t /*whole warp*/, bool vote) {
  const uint64_t* votes = halfbox::emulator::share_in_warp(vote ? 1 : 0);
  uint32_t bits = 0;
  for (uint32_t lane = 0; lane < 32; ++lane) bits |= static_cast<uint32_t>(votes[lane]) << lane;
  return bits;
}

inline uint64_t __shfl_sync(uint32_t /*whole warp*/, uint64_t value, uint32_t lane) {
  return halfbox::emulator::share_in_warp(value)[lane];
}

inline uint64_t __shfl_up_sync(uint32_t mask, uint64_t value, uint32_t distance) {
  const uint32_t lane = threadIdx.x % 32;
  return __shfl_sync(mask, value, lane >= distance ? lane - distance : lane);
}
// NOLINTEND(bugprone-reserved-identifier)

// Threads take turns only where they wait for each other.
inline uint32_t atomicAdd(uint32_t* total, uint32_t amount) { return (*total += amount) - amount; }

enum cudaError_t { cudaSuccess, cudaErrorInvalidValue, cudaErrorUnknown };
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };
constexpr unsigned cudaStreamNonBlocking = 1;
using cudaStream_t = struct EmulatedStream*;

struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  cudaStream_t stream;
};

const char* cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetDevice(int* device);
cudaError_t cudaMalloc(void** memory, size_t bytes);
cudaError_t cudaFree(void* memory);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaMemsetAsync(void* memory, int value, size_t bytes, cudaStream_t stream);
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream);

namespace halfbox::emulator {

cudaError_t queue_kernel(const cudaLaunchConfig_t& config, std::function<void()> thread);

struct Counts {
  size_t calls, launches, waits;
};

// Since the process started.
Counts counts();
// The call with this number in counts().calls fails.
void fail_call(size_t number);

}  // namespace halfbox::emulator

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               const Arguments&... arguments) {
  static_assert(sizeof(std::tuple<Parameters...>) <= 4096, "CUDA's limit on a kernel's parameters");
  static_assert((std::is_trivially_copyable_v<Parameters> && ...));
  return halfbox::emulator::queue_kernel(
      *config,
      [kernel, copies = std::tuple<Parameters...>(arguments...)] { std::apply(kernel, copies); });
}
