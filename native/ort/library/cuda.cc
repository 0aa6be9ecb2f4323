// The operators on ONNX Runtime's CUDA provider. The CPU's come too, since that provider leaves
// nodes on small tensors to the CPU.
#include "kernels/cuda_kernels.h"
#include "ort/library/library.h"

namespace halfbox::ort {
namespace {

// Workspace from the provider's arena. The arena hands out freed memory in the stream's order, so
// this may let go while kernels are still queued.
class Scratch {
 public:
  explicit Scratch(const OrtKernelContext* context) : context_(context) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  ~Scratch() {
    for (void* buffer : buffers_) {
      if (buffer) succeeded(api().AllocatorFree(allocator_.get(), buffer));
    }
  }

  void* allocate(size_t bytes) {
    if (!allocator_) {
      int device = 0;
      cuda::check(cudaGetDevice(&device), "asking for the device");
      memory_ = create<OrtMemoryInfo>(api().CreateMemoryInfo, "Cuda", kArenaAllocator, device,
                                      kDefaultMemory);
      allocator_ = create<OrtAllocator>(api().KernelContext_GetAllocator, context_, memory_.get());
    }
    void*& buffer = buffers_.emplace_back();
    check(api().KernelContext_GetScratchBuffer(context_, memory_.get(), bytes, &buffer));
    if (!buffer) throw std::bad_alloc();
    return buffer;
  }

 private:
  const OrtKernelContext* context_;
  Owned<OrtMemoryInfo> memory_;
  Owned<OrtAllocator> allocator_;
  std::vector<void*> buffers_;
};

std::unique_ptr<Kernels> cuda_kernels(const Call& call) {
  void* stream = get<void*>(api().KernelContext_GetGPUComputeStream, call.context());
  return std::make_unique<cuda::CudaKernels>(
      static_cast<cudaStream_t>(stream), [scratch = std::make_shared<Scratch>(call.context())](
                                             size_t bytes) { return scratch->allocate(bytes); });
}

const Provider kCudaProvider{"CUDAExecutionProvider", true, cuda_kernels};

}  // namespace

OrtCustomOpDomain* create_library_domain() {
  return create_domain({&kCpuProvider, &kCudaProvider});
}

}  // namespace halfbox::ort
