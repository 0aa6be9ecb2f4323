#pragma once

#include <vector>

#include "kernels/cuda_kernels.h"

namespace halfbox::test {

// A stream of its own, and device memory that lasts as long as it does. Each buffer is a separate
// allocation of exactly its size, so that a sanitizer sees any access past its end.
class Device {
 public:
  Device() {
    cuda::check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "making a stream");
  }
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  ~Device() {
    for (void* buffer : buffers_) cudaFree(buffer);
    cudaStreamDestroy(stream_);
  }

  cudaStream_t stream() const { return stream_; }
  cuda::CudaKernels kernels() {
    return {stream_, [this](size_t bytes) { return allocate(bytes); }};
  }

  // `offset` moves the start off the alignment that wide loads need.
  void* allocate(size_t bytes, size_t offset = 0) {
    if (bytes == 0) return nullptr;
    void* buffer = nullptr;
    cuda::check(cudaMalloc(&buffer, offset + bytes), "allocating");
    buffers_.push_back(buffer);
    return static_cast<char*>(buffer) + offset;
  }

  void* copy_in(const void* host, size_t bytes, size_t offset = 0) {
    void* copy = host ? allocate(bytes, offset) : nullptr;
    if (copy)
      cuda::check(cudaMemcpyAsync(copy, host, bytes, cudaMemcpyHostToDevice, stream_),
                  "copying in");
    return copy;
  }

  // Device memory that finish() copies to `host`.
  void* copy_out_later(void* host, size_t bytes, size_t offset = 0) {
    void* copy = host ? allocate(bytes, offset) : nullptr;
    if (copy) outputs_.push_back({host, copy, bytes});
    return copy;
  }

  void finish() {
    for (const auto& [host, copy, bytes] : std::exchange(outputs_, {}))
      cuda::check(cudaMemcpyAsync(host, copy, bytes, cudaMemcpyDeviceToHost, stream_),
                  "copying out");
    cuda::check(cudaStreamSynchronize(stream_), "finishing");
  }

 private:
  struct Output {
    void *host, *copy;
    size_t bytes;
  };

  cudaStream_t stream_ = nullptr;
  std::vector<void*> buffers_;
  std::vector<Output> outputs_;
};

}  // namespace halfbox::test
