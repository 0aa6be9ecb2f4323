// usage: gpu-memory [fill]
// Prints the first GPU's free bytes. With `fill` it first takes all that it can, and holds that
// until its input ends. It needs only the driver, and none of CUDA's headers.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void* function(const char* name) {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  void* found = driver ? dlsym(driver, name) : NULL;
  if (found) return found;
  fprintf(stderr, "%s\n", dlerror());
  exit(1);
}

static void check(int error, const char* doing) {
  if (error == 0) return;
  fprintf(stderr, "CUDA error %d while %s\n", error, doing);
  exit(1);
}

static void open_gpu(void) {
  int (*start)(unsigned) = function("cuInit");
  int (*retain)(void**, int) = function("cuDevicePrimaryCtxRetain");
  int (*use)(void*) = function("cuCtxSetCurrent");
  void* context = NULL;
  check(start(0), "starting the driver");
  check(retain(&context, 0), "making a context");
  check(use(context), "using the context");
}

static size_t free_bytes(void) {
  int (*ask)(size_t*, size_t*) = function("cuMemGetInfo_v2");
  size_t available = 0, total = 0;
  check(ask(&available, &total), "asking for the free memory");
  return available;
}

// It asks for no more than is free, as some drivers would go on into the host's memory.
static void fill(void) {
  int (*allocate)(unsigned long long*, size_t) = function("cuMemAlloc_v2");
  unsigned long long address = 0;
  for (size_t piece = 1 << 30; piece >= 1 << 20; piece /= 2) {
    while (free_bytes() >= piece && allocate(&address, piece) == 0) continue;
  }
}

int main(int count, char** arguments) {
  (void)arguments;
  open_gpu();
  if (count > 1) fill();
  printf("%zu\n", free_bytes());
  fflush(stdout);
  while (count > 1 && getchar() != EOF) continue;
  return 0;
}
