#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

namespace halfbox {

struct VectorLoops;

using Task = std::function<void(size_t index)>;

// Where a kernel runs: on which instruction set, and on whose threads.
struct Context {
  // Null selects each kernel's scalar reference.
  const VectorLoops* loops = nullptr;
  // Runs tasks 0 to count - 1 and rethrows the first failure. Empty means the calling thread.
  std::function<void(size_t count, const Task& task)> run_tasks;

  // How many run those tasks, or 0 if that is not known.
  size_t threads = 0;

  // Calls `work(begin, end)` on ranges that cover `count` items of `item_size` elements each.
  template <class Work>
  void split(size_t count, size_t item_size, const Work& work) const {
    // Below this, waking another thread costs more than the work.
    constexpr size_t kElementsPerTask = size_t{1} << 16;
    constexpr size_t kMaxTasks = 64;
    const size_t tasks = std::min({count, count * item_size / kElementsPerTask, kMaxTasks});
    if (tasks < 2 || !run_tasks || threads == 1) {
      work(size_t{0}, count);
      return;
    }
    run_tasks(tasks, [&](size_t i) { work(count * i / tasks, count * (i + 1) / tasks); });
  }
};

}  // namespace halfbox
