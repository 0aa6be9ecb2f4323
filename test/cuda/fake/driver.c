// Stands in for libcuda.so.1. FAKE_DRIVER is "VERSION START_ERROR DEVICES CAPABILITY".
#include <stdio.h>
#include <stdlib.h>

static int setting(int index) {
  int values[4] = {0};
  sscanf(getenv("FAKE_DRIVER"), "%d %d %d %d", values, values + 1, values + 2, values + 3);
  return values[index];
}

static int give(int* result, int value) {
  *result = value;
  return 0;
}

int cuDriverGetVersion(int* version) { return give(version, setting(0)); }
int cuInit(unsigned flags) { return flags == 0 ? setting(1) : 1; }
int cuDeviceGetCount(int* count) { return give(count, setting(2)); }
int cuDeviceGetAttribute(int* value, int attribute, int device) {
  if (device >= setting(2)) return 1;
  return give(value, attribute == 75 ? setting(3) / 10 : setting(3) % 10);
}

int cuDevicePrimaryCtxRetain(void** context, int device) {
  *context = context;
  return device >= setting(2);
}
int cuCtxSetCurrent(void* context) { return context == NULL; }
