// Runs a grid of CUDA threads on the calling thread.
#pragma once

#include <cstdint>
#include <functional>

struct dim3 {
  dim3(uint32_t x = 1, uint32_t y = 1) noexcept : x(x), y(y) {}
  uint32_t x, y;
};

inline dim3 threadIdx, blockIdx, blockDim;

namespace halfbox::emulator {

// Aborts if some of a block's or a warp's threads wait for others that never come.
void run_grid(dim3 blocks, dim3 threads, const std::function<void()>& thread);

void wait_for_block();
// Waits for the whole warp, and returns the value of each of its 32 lanes.
const uint64_t* share_in_warp(uint64_t value);

}  // namespace halfbox::emulator
