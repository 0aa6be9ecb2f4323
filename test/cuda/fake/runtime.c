// Stands in for libcudart.so.13 under the real CUDA provider. The provider's own kernels do
// nothing, as scripts/check-cuda/fake-gpu.js makes every function that is not in this folder
// succeed.
#include <stdlib.h>
#include <string.h>

int cudaMallocHost(void** memory, size_t bytes) { return posix_memalign(memory, 256, bytes); }
int cudaFreeHost(void* memory) {
  free(memory);
  return 0;
}

int cudaMemcpy(void* to, const void* from, size_t bytes) {
  memmove(to, from, bytes);
  return 0;
}
int cudaMemcpyAsync(void* to, const void* from, size_t bytes) {
  return cudaMemcpy(to, from, bytes);
}

int cudaStreamCreateWithFlags(void** stream) { return cudaMallocHost(stream, 1); }
int cudaEventCreateWithFlags(void** event) { return cudaMallocHost(event, 1); }

static int give(int* result, int value) {
  *result = value;
  return 0;
}
int cudaGetDevice(int* device) { return give(device, 0); }
int cudaGetDeviceCount(int* count) { return give(count, 1); }
int cudaStreamIsCapturing(void* stream, int* status) { return give(status, 0); }
