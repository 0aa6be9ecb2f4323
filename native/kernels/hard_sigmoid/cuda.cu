#include "cuda/pack.cuh"
#include "kernels/cuda_kernels.h"

namespace halfbox::cuda {
namespace {

template <class T>
__global__ void gate_values(const T* input, size_t count, HardSigmoidOptions options, T* output) {
  const size_t start = thread_index() * Pack<T>::kSize;
  if (start >= count) return;
  auto pack = Pack<T>::load(input + start, count - start);
  for (uint32_t i = 0; i < Pack<T>::kSize; ++i) pack.set(i, options.apply(pack[i]));
  pack.store(output + start, count - start);
}

}  // namespace

void CudaKernels::hard_sigmoid(Floats input, size_t count, const HardSigmoidOptions& options,
                               MutableFloats output) const {
  typed(input, [&](const auto* values) {
    using T = Pointee<decltype(values)>;
    launch(stream_, threads_for(groups_of(Pack<T>::kSize, count)), gate_values<T>, values, count,
           options, static_cast<T*>(output.data));
  });
}

}  // namespace halfbox::cuda
