#pragma once

#include <utility>

#include "cuda/stream.h"
#include "kernels/kernels.h"

namespace halfbox::cuda {

// Queues work on the caller's stream, in the caller's workspace. NMS and Detect wait once, for the
// number of results; the others never do. Each is defined in the cuda.cu beside its CPU twin.
class CudaKernels : public Kernels {
 public:
  CudaKernels(cudaStream_t stream, AllocateWorkspace allocate)
      : stream_(stream, std::move(allocate)) {}

  void hard_sigmoid(Floats input, size_t count, const HardSigmoidOptions& options,
                    MutableFloats output) const override;
  void resize(Floats input, const ResizePlan& plan, MutableFloats output) const override;
  void letterbox(const LetterboxPlan& plan, PixelFilter filter,
                 MutableFloats output) const override;
  void nms(const NmsInput& input, const NmsOptions& options,
           const AllocateRows& allocate) const override;
  void detect(const DetectRequest& request, const AllocateDetections& allocate) const override;
  void draw_masks(const MaskPlan& plan, uint8_t* output) const override;

 private:
  Stream stream_;
};

}  // namespace halfbox::cuda
