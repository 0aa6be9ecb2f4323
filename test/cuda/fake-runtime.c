// Stands in for libcudart.so.13 under the real CUDA provider. Device memory is the host's, and the
// provider's own kernels do nothing. fake-gpu.sh makes every other function succeed.
#include <stdlib.h>
#include <string.h>

int cudaMalloc(void** memory, size_t bytes) { return posix_memalign(memory, 256, bytes); }
int cudaMallocHost(void** memory, size_t bytes) { return cudaMalloc(memory, bytes); }

int cudaFree(void* memory) {
  free(memory);
  return 0;
}
int cudaFreeHost(void* memory) { return cudaFree(memory); }

int cudaMemcpy(void* to, const void* from, size_t bytes) {
  memmove(to, from, bytes);
  return 0;
}
int cudaMemcpyAsync(void* to, const void* from, size_t bytes) {
  return cudaMemcpy(to, from, bytes);
}

int cudaStreamCreateWithFlags(void** stream) { return cudaMalloc(stream, 1); }
int cudaEventCreateWithFlags(void** event) { return cudaMalloc(event, 1); }

static int give(int* result, int value) {
  *result = value;
  return 0;
}
int cudaGetDevice(int* device) { return give(device, 0); }
int cudaGetDeviceCount(int* count) { return give(count, 1); }
int cudaStreamIsCapturing(void* stream, int* status) { return give(status, 0); }
