#pragma once

#include "kernels/kernels.h"

namespace halfbox::test {

// The CUDA kernels on the host's memory: each call copies its tensors in and out.
class CopyingKernels : public Kernels {
 public:
  // With `misaligned`, no tensor starts where a wide load could.
  explicit CopyingKernels(bool misaligned = false) : misaligned_(misaligned) {}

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
  bool misaligned_;
};

}  // namespace halfbox::test
