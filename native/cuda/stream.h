#pragma once

#include <cuda_runtime.h>

#include <functional>
#include <utility>
#include <vector>

#include "base/error.h"

namespace halfbox::cuda {

inline void check(cudaError_t result, const char* doing) {
  if (result == cudaSuccess) return;
  throw std::runtime_error(join("CUDA failed while ", doing, ": ", cudaGetErrorString(result)));
}

// Device memory, aligned to 16 bytes. It must stay valid for the work that is then on the stream.
using AllocateWorkspace = std::function<void*(size_t bytes)>;

// The caller's stream, and the workspace for what is queued on it.
class Stream {
 public:
  Stream(cudaStream_t stream, AllocateWorkspace allocate)
      : stream_(stream), allocate_(std::move(allocate)) {}

  cudaStream_t handle() const { return stream_; }

  template <class T>
  T* workspace(size_t count) const {
    return count == 0 ? nullptr : static_cast<T*>(allocate_(count * sizeof(T)));
  }

  template <class T>
  T* zeroed(size_t count) const {
    T* values = workspace<T>(count);
    check(cudaMemsetAsync(values, 0, count * sizeof(T), stream_), "clearing counters");
    return values;
  }

  // CUDA has staged memory that is not pinned by the time it returns, so `values` may go at once.
  template <class T>
  const T* upload(const std::vector<T>& values) const {
    if (values.empty()) return nullptr;
    T* copy = workspace<T>(values.size());
    check(cudaMemcpyAsync(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice,
                          stream_),
          "uploading a table");
    return copy;
  }

  template <class T>
  T wait_for(const T* on_device) const {
    T value{};
    const cudaError_t queued =
        cudaMemcpyAsync(&value, on_device, sizeof value, cudaMemcpyDeviceToHost, stream_);
    check(queued, "fetching a count");
    check(cudaStreamSynchronize(stream_), "waiting for a count");
    return value;
  }

 private:
  cudaStream_t stream_;
  AllocateWorkspace allocate_;
};

}  // namespace halfbox::cuda
