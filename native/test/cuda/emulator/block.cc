// Each thread is a fiber, which runs until it has to wait. A warp runs as far ahead of the others
// as it can, and the order changes from block to block, so that a missing barrier gives wrong
// results.
#include "test/cuda/emulator/block.h"

#include <sanitizer/common_interface_defs.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <numeric>
#include <random>
#include <tuple>
#include <vector>

#pragma weak __sanitizer_start_switch_fiber
#pragma weak __sanitizer_finish_switch_fiber

namespace halfbox::emulator {
namespace {

constexpr uint32_t kWarp = 32;
constexpr size_t kStackBytes = size_t{64} << 10;

enum class State : uint8_t { kWaitsForWarp, kWaitsForBlock, kDone };

struct Fiber {
  // For __builtin_setjmp. swapcontext would make a system call at each of many millions of turns.
  std::array<void*, 5> resume{};
  const void* stack = nullptr;
  size_t stack_bytes = 0;
  State state = State::kDone;
  uint64_t offered = 0;
};

Fiber scheduler;
Fiber* current = nullptr;
const std::function<void()>* body = nullptr;
// What the running warp last shared.
std::array<uint64_t, kWarp> shared;

[[gnu::noinline, gnu::no_sanitize_address]] void jump(Fiber& to, ucontext_t* first_time) {
  if (first_time) setcontext(first_time);
  __builtin_longjmp(to.resume.data(), 1);
}

[[gnu::no_sanitize_address]] void arrive(void* own_frames) {
  if (!__sanitizer_finish_switch_fiber) return;
  Fiber from;
  __sanitizer_finish_switch_fiber(own_frames, &from.stack, &from.stack_bytes);
  if (current)
    std::tie(scheduler.stack, scheduler.stack_bytes) = std::tie(from.stack, from.stack_bytes);
}

[[gnu::noinline, gnu::no_sanitize_address]] void switch_to(Fiber* next,
                                                           ucontext_t* first_time = nullptr) {
  Fiber& from = current ? *current : scheduler;
  Fiber& to = next ? *next : scheduler;
  current = next;
  void* own_frames = nullptr;
  if (__sanitizer_start_switch_fiber)
    __sanitizer_start_switch_fiber(&own_frames, to.stack, to.stack_bytes);
  if (__builtin_setjmp(from.resume.data()) == 0) jump(to, first_time);
  arrive(own_frames);
}

void pause(State state) {
  current->state = state;
  switch_to(nullptr);
}

void fiber_main() {
  arrive(nullptr);
  while (true) {
    pause(State::kDone);
    (*body)();
  }
}

// They are made once, and serve every block.
Fiber& fiber(uint32_t thread) {
  static std::array<Fiber, 1024> fibers;
  Fiber& made = fibers.at(thread);
  if (made.stack) return made;
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {new char[kStackBytes], 0, kStackBytes};
  made.stack = context.uc_stack.ss_sp;
  made.stack_bytes = kStackBytes;
  makecontext(&context, fiber_main, 0);
  switch_to(&made, &context);
  return made;
}

uint32_t count_in(State state, uint32_t first, uint32_t count) {
  uint32_t found = 0;
  for (uint32_t i = first; i < first + count; ++i) found += fiber(i).state == state ? 1 : 0;
  return found;
}

void require_all_or_none(uint32_t waiting, uint32_t all, const char* group) {
  if (waiting == 0 || waiting == all) return;
  std::cerr << waiting << " of a " << group << "'s " << all << " threads wait for the others\n";
  std::abort();
}

void run_warp(uint32_t first, uint32_t lane_order) {
  while (true) {
    for (uint32_t i = 0; i < kWarp; ++i) {
      threadIdx.x = first + (i ^ lane_order);
      switch_to(&fiber(threadIdx.x));
    }
    const uint32_t waiting = count_in(State::kWaitsForWarp, first, kWarp);
    require_all_or_none(waiting, kWarp, "warp");
    if (waiting == 0) return;
    for (uint32_t lane = 0; lane < kWarp; ++lane) shared[lane] = fiber(first + lane).offered;
  }
}

void run_block(std::minstd_rand& random) {
  std::vector<uint32_t> warps(blockDim.x / kWarp);
  std::iota(warps.begin(), warps.end(), 0U);
  for (uint32_t waiting = 1; waiting > 0;) {
    std::shuffle(warps.begin(), warps.end(), random);
    for (const uint32_t warp : warps) run_warp(warp * kWarp, random() % kWarp);
    waiting = count_in(State::kWaitsForBlock, 0, blockDim.x);
    require_all_or_none(waiting, blockDim.x, "block");
  }
}

}  // namespace

void run_grid(dim3 blocks, dim3 threads, const std::function<void()>& thread) {
  static std::minstd_rand random(1);
  body = &thread;
  blockDim = threads;
  std::vector<uint32_t> order(size_t{blocks.x} * blocks.y);
  std::iota(order.begin(), order.end(), 0U);
  std::shuffle(order.begin(), order.end(), random);
  for (const uint32_t block : order) {
    blockIdx = dim3(block % blocks.x, block / blocks.x);
    run_block(random);
  }
}

void wait_for_block() { pause(State::kWaitsForBlock); }

const uint64_t* share_in_warp(uint64_t value) {
  current->offered = value;
  pause(State::kWaitsForWarp);
  return shared.data();
}

}  // namespace halfbox::emulator
