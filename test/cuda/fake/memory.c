// The fake GPU's memory, for both the driver and the runtime. It is the host's, but counted in the
// file FAKE_GPU_MEMORY, so that processes compete for it as they would on a GPU.
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { kOutOfMemory = 2, kAlignment = 256 };
static const size_t kCapacity = (size_t)16 << 30;

static atomic_size_t* used;
static atomic_size_t own;
static _Thread_local int last_error;

__attribute__((constructor)) static void open_count(void) {
  const int file = open(getenv("FAKE_GPU_MEMORY"), O_RDWR | O_CREAT, 0600);
  if (file < 0 || ftruncate(file, sizeof *used) != 0) abort();
  used = mmap(NULL, sizeof *used, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
}

__attribute__((destructor)) static void give_all_back(void) { *used -= atomic_exchange(&own, 0); }

static int take(size_t bytes) {
  size_t before = *used;
  do {
    if (bytes > kCapacity - before) return kOutOfMemory;
  } while (!atomic_compare_exchange_weak(used, &before, before + bytes));
  own += bytes;
  return 0;
}

int cuMemGetInfo_v2(size_t* free_bytes, size_t* total) {
  *free_bytes = kCapacity - *used;
  *total = kCapacity;
  return 0;
}
int cudaMemGetInfo(size_t* free_bytes, size_t* total) { return cuMemGetInfo_v2(free_bytes, total); }

// Only gpu-memory.c calls it, and never touches what it gets.
int cuMemAlloc_v2(unsigned long long* address, size_t bytes) {
  *address = kAlignment;
  return take(bytes);
}

// A block's size is kept in front of it.
int cudaMalloc(void** memory, size_t bytes) {
  void* block = NULL;
  if (take(bytes) != 0) return last_error = kOutOfMemory;
  if (posix_memalign(&block, kAlignment, kAlignment + bytes) != 0) abort();
  *(size_t*)block = bytes;
  *memory = (char*)block + kAlignment;
  return 0;
}

int cudaFree(void* memory) {
  if (!memory) return 0;
  size_t* block = (size_t*)((char*)memory - kAlignment);
  own -= *block;
  *used -= *block;
  free(block);
  return 0;
}

// As in CUDA, a failure stays with its thread until it is asked for.
int cudaPeekAtLastError(void) { return last_error; }
int cudaGetLastError(void) {
  const int error = last_error;
  last_error = 0;
  return error;
}
const char* cudaGetErrorString(int error) { return error ? "out of memory" : "no error"; }
const char* cudaGetErrorName(int error) {
  return error ? "cudaErrorMemoryAllocation" : "cudaSuccess";
}
