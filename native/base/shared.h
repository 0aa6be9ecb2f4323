#pragma once

// Marks arithmetic that the CPU and the CUDA kernels both run, so that they cannot disagree.
#ifdef __CUDACC__
#define HALFBOX_SHARED __host__ __device__
#else
#define HALFBOX_SHARED
#endif
