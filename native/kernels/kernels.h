// What the operators ask of a device. All tensors are in that device's memory.
#pragma once

#include <functional>

#include "kernels/detect/detect.h"
#include "kernels/hard_sigmoid/hard_sigmoid.h"
#include "kernels/letterbox/letterbox.h"
#include "kernels/masks/masks.h"
#include "kernels/nms/nms.h"
#include "kernels/resize/resize.h"

namespace halfbox {

// Called once, when the number of results is known.
using AllocateRows = std::function<int64_t*(size_t count)>;

class Kernels {
 public:
  virtual ~Kernels() = default;

  virtual void hard_sigmoid(Floats input, size_t count, const HardSigmoidOptions& options,
                            MutableFloats output) const = 0;
  virtual void resize(Floats input, const ResizePlan& plan, MutableFloats output) const = 0;
  virtual void letterbox(const LetterboxPlan& plan, PixelFilter filter,
                         MutableFloats output) const = 0;
  virtual void nms(const NmsInput& input, const NmsOptions& options,
                   const AllocateRows& allocate) const = 0;
  virtual void detect(const DetectRequest& request, const AllocateDetections& allocate) const = 0;
  virtual void draw_masks(const MaskPlan& plan, uint8_t* output) const = 0;
};

}  // namespace halfbox
