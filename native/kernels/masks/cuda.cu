// One launch, with a thread for each pixel of each window. Neighbours read the same cells, which
// the cache then holds, so the logits need no memory of their own.
#include "cuda/launch.cuh"
#include "kernels/cuda_kernels.h"

namespace halfbox::cuda {
namespace {

__global__ void mark_pixels(MaskSource source, const MaskWindow* windows, size_t count,
                            size_t bytes, uint8_t* output) {
  const size_t at = thread_index();
  if (at >= bytes) return;
  // The last window that starts here or before. An empty one starts where the next one does.
  size_t object = 0;
  for (size_t end = count; end - object > 1;) {
    const size_t middle = (object + end) / 2;
    (windows[middle].offset <= at ? object : end) = middle;
  }
  const MaskWindow window = windows[object];
  const size_t inside = at - window.offset;
  const bool covered =
      source.covers(window.x + static_cast<uint32_t>(inside % window.width),
                    window.y + static_cast<uint32_t>(inside / window.width),
                    [&](size_t row, size_t column) { return source.logit(object, row, column); });
  output[at] = covered ? 1 : 0;
}

}  // namespace

void CudaKernels::draw_masks(const MaskPlan& plan, uint8_t* output) const {
  if (plan.bytes == 0) return;
  launch(stream_, threads_for(plan.bytes), mark_pixels, plan.source, stream_.upload(plan.windows),
         plan.windows.size(), plan.bytes, output);
}

}  // namespace halfbox::cuda
