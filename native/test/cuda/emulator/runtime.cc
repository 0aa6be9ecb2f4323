// Stricter than a GPU: queued work happens only when its stream is waited for, the default stream
// is refused, fresh memory holds rubbish, and AddressSanitizer sees the host touch the device's.
#include <cuda_runtime.h>
#include <sanitizer/asan_interface.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

namespace {

std::map<cudaStream_t, std::vector<std::function<void()>>> queues;
std::map<const char*, size_t> allocations;
halfbox::emulator::Counts counted{};
size_t failing_call = SIZE_MAX;

// A session's runs may come from several threads, and all kernels share one set of fibers.
std::unique_lock<std::recursive_mutex> take_turn() {
  static std::recursive_mutex device;
  return std::unique_lock(device);
}

cudaError_t call(bool valid) {
  const auto turn = take_turn();
  if (counted.calls++ == failing_call) return cudaErrorUnknown;
  return valid ? cudaSuccess : cudaErrorInvalidValue;
}

void finish(cudaStream_t stream) {
  for ([[maybe_unused]] const auto& [start, bytes] : allocations)
    ASAN_UNPOISON_MEMORY_REGION(start, bytes);
  for (const auto& work : std::exchange(queues[stream], {})) work();
  for ([[maybe_unused]] const auto& [start, bytes] : allocations)
    ASAN_POISON_MEMORY_REGION(start, bytes);
}

cudaError_t queue(cudaStream_t stream, bool valid, std::function<void()> work) {
  const auto turn = take_turn();
  const cudaError_t result = call(valid && stream);
  if (result == cudaSuccess) queues[stream].push_back(std::move(work));
  // For a caller that waits through a CUDA runtime of its own.
  if (std::getenv("HALFBOX_EMULATE_EAGERLY")) finish(stream);
  return result;
}

}  // namespace

const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorUnknown ? "a planted error" : "invalid argument";
}

cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return call(true);
}

cudaError_t cudaMalloc(void** memory, size_t bytes) {
  if (posix_memalign(memory, 256, bytes) != 0) return cudaErrorInvalidValue;
  std::memset(*memory, 0xa5, bytes);
  allocations[static_cast<char*>(*memory)] = bytes;
  ASAN_POISON_MEMORY_REGION(*memory, bytes);
  return cudaSuccess;
}

cudaError_t cudaFree(void* memory) {
  for (const auto& [stream, work] : queues) {
    if (!work.empty()) finish(stream);
  }
  const bool known = allocations.erase(static_cast<char*>(memory)) == 1;
  if (known) std::free(memory);
  return known ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  *stream = reinterpret_cast<cudaStream_t>(new char);
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  queues.erase(stream);
  delete reinterpret_cast<char*>(stream);
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const auto turn = take_turn();
  ++counted.waits;
  finish(stream);
  return call(stream != nullptr);
}

cudaError_t cudaMemsetAsync(void* memory, int value, size_t bytes, cudaStream_t stream) {
  return queue(stream, memory != nullptr, [=] { std::memset(memory, value, bytes); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  if (kind == cudaMemcpyDeviceToHost)
    return queue(stream, to && from, [=] { std::memcpy(to, from, bytes); });
  const auto* source = static_cast<const char*>(from);
  return queue(stream, to && from, [to, staged = std::vector<char>(source, source + bytes)] {
    std::memcpy(to, staged.data(), staged.size());
  });
}

namespace halfbox::emulator {

cudaError_t queue_kernel(const cudaLaunchConfig_t& config, std::function<void()> thread) {
  const auto turn = take_turn();
  ++counted.launches;
  const dim3 blocks = config.gridDim;
  const dim3 threads = config.blockDim;
  const bool valid = blocks.x > 0 && blocks.y > 0 && blocks.y <= 65535 && threads.x > 0 &&
                     threads.x <= 1024 && threads.x % 32 == 0 && threads.y == 1;
  return queue(config.stream, valid,
               [=, thread = std::move(thread)] { run_grid(blocks, threads, thread); });
}

Counts counts() { return counted; }
void fail_call(size_t number) { failing_call = number; }

}  // namespace halfbox::emulator
