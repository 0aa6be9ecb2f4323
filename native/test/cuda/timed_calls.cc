// The CUDA kernels for test/cuda/timing.py, on PyTorch's memory and stream.
#include <iostream>

#include "kernels/cuda_kernels.h"

namespace halfbox::test {
namespace {

cudaStream_t stream = nullptr;
char* workspace = nullptr;
size_t workspace_bytes = 0;

FloatType type_of(int64_t half) { return half != 0 ? FloatType::kFloat16 : FloatType::kFloat32; }

// Returns the count that `work` sets, or -1.
template <class Work>
int64_t attempt(const Work& work) {
  size_t used = 0;
  const cuda::CudaKernels kernels(stream, [&](size_t bytes) {
    const size_t start = std::exchange(used, used + (bytes + 255) / 256 * 256);
    require(used <= workspace_bytes, "the workspace is too small");
    return workspace + start;
  });
  try {
    size_t count = 0;
    work(kernels, count);
    return static_cast<int64_t>(count);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return -1;
  }
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int64_t use(cudaStream_t callers_stream, char* memory, size_t bytes) {
  stream = callers_stream;
  workspace = memory;
  workspace_bytes = bytes;
  return 0;
}

int64_t finish() {
  return attempt(
      [](const Kernels&, size_t&) { cuda::check(cudaStreamSynchronize(stream), "finishing"); });
}

int64_t run_hard_sigmoid(int64_t half, const void* input, size_t count, void* output) {
  return attempt([&](const Kernels& kernels, size_t&) {
    kernels.hard_sigmoid({input, type_of(half)}, count, {1.0F / 6, 0.5F}, {output, type_of(half)});
  });
}

int64_t run_resize(int64_t half, int64_t linear, const void* input, int64_t planes, int64_t height,
                   int64_t width, void* output, int64_t new_height, int64_t new_width) {
  return attempt([&](const Kernels& kernels, size_t&) {
    const ResizeOptions options{linear != 0 ? Interpolation::kLinear : Interpolation::kNearest,
                                linear != 0 ? Coordinates::kHalfPixel : Coordinates::kAsymmetric,
                                Rounding::kFloor, Arithmetic::kPytorch};
    const ResizePlan plan({planes, height, width}, {{}, {planes, new_height, new_width}, {}},
                          options);
    kernels.resize({input, type_of(half)}, plan, {output, type_of(half)});
  });
}

int64_t run_nms(int64_t half, const void* boxes, const void* scores, int64_t classes, int64_t count,
                float iou_threshold, float score_threshold, int64_t* rows) {
  return attempt([&](const Kernels& kernels, size_t& kept) {
    const NmsInput input{{{boxes, type_of(half)}, {1, count, 4}},
                         {{scores, type_of(half)}, {1, classes, count}},
                         {}};
    kernels.nms(input, {false, INT64_MAX, iou_threshold, score_threshold}, [&](size_t found) {
      kept = found;
      return rows;
    });
  });
}

// yolort's head at 640 pixels, with its anchors and thresholds.
int64_t run_yolort_head(int64_t half, const void* fine, const void* middle, const void* coarse,
                        int64_t* class_ids, float* scores, float* boxes) {
  return attempt([&](const Kernels& kernels, size_t& kept) {
    const DetectRequest request{
        {{{fine, type_of(half)}, {1, 255, 80, 80}},
         {{middle, type_of(half)}, {1, 255, 40, 40}},
         {{coarse, type_of(half)}, {1, 255, 20, 20}}},
        {Layout::kAnchors,
         true,
         {8, 16, 32},
         {10, 13, 16, 30, 33, 23, 30, 61, 62, 45, 59, 119, 116, 90, 156, 198, 373, 326}},
        {0.25F, 0.45F, 300, true, false, {}},
        {}};
    kernels.detect(request, [&](size_t found) {
      kept = found;
      return DetectionArrays{class_ids, {scores}, {}, {boxes}, {}};
    });
  });
}
}
#pragma GCC visibility pop

}  // namespace halfbox::test
