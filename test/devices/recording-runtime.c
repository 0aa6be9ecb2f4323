// The runtime in REAL_RUNTIME, which claims every provider and prints each call that adds one.
// The models then run on the CPU. The positions are those of native/ort/session_abi_slots.inc.
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kSlots = 413 };

typedef struct {
  const void* (*get_api)(uint32_t);
  const char* (*get_version)(void);
} Base;

static Base base;
static const void* table[kSlots];

static void* record(const char* call, long argument) {
  printf("%s %ld\n", call, argument);
  fflush(stdout);
  return NULL;
}

static void* list_providers(const char*** names, int* count) {
  static const char* all[] = {"TensorrtExecutionProvider", "CUDAExecutionProvider",
                              "DmlExecutionProvider", "CoreMLExecutionProvider"};
  *names = all;
  *count = 4;
  return NULL;
}

static void* do_nothing(void) { return NULL; }

static void* update_options(void* options, const char** keys, const char** values, size_t count) {
  for (size_t i = 0; i < count; ++i) record(keys[i], atol(values[i]));
  return NULL;
}

static void* append_tensorrt(void) { return record("tensorrt", 0); }
static void* append_cuda(void) { return record("cuda", 0); }

void* OrtSessionOptionsAppendExecutionProvider_DML(void* options, int device) {
  return record("dml", device);
}

void* OrtSessionOptionsAppendExecutionProvider_CoreML(void* options, uint32_t flags) {
  return record("coreml", flags);
}

static const void* get_api(uint32_t version) { return table; }

const Base* OrtGetApiBase(void) {
  const Base* (*real)(void) = dlsym(dlopen(getenv("REAL_RUNTIME"), RTLD_NOW), "OrtGetApiBase");
  memcpy(table, real()->get_api(24), sizeof table);
  table[125] = list_providers;
  table[126] = do_nothing;
  table[170] = append_tensorrt;
  table[204] = append_cuda;
  table[172] = table[206] = update_options;
  base = (Base){get_api, real()->get_version};
  return &base;
}
