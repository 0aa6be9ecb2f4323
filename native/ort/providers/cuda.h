// Sessions on a GPU. The addon itself links to no part of CUDA.
#pragma once

#include <string>
#include <vector>

#include "ort/runtime.h"

namespace halfbox::ort {

struct CudaDriver {
  // The newest CUDA that it serves, such as 13000. Zero if there is no driver.
  int version = 0;
  // The driver's own number for why it cannot start, or zero.
  int error = 0;
  // Of each GPU, such as 75.
  std::vector<int> compute_capabilities;
};

// This can take seconds.
CudaDriver probe_cuda_driver();

// Adds the halfbox domain from the CUDA library.
void add_cuda_operators(const Runtime& runtime, const std::string& library_path,
                        OrtSessionOptions* options);

}  // namespace halfbox::ort
