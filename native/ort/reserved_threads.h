// When the runtime cannot start one of a pool's threads, it waits for ever for the others. So they
// are started here first, where a failure can be reported, and then handed to it.
#pragma once

#include <future>
#include <memory>
#include <thread>
#include <vector>

#include "base/error.h"
#include "ort/api.h"

namespace halfbox::ort {

class ReservedThreads {
 public:
  // Throws if the system cannot start that many.
  explicit ReservedThreads(int64_t count);

  // Makes a session take its threads from here. This object must outlive the session's creation.
  void supply(OrtSessionOptions* options);

 private:
  // Waits until it is given work, or is destroyed.
  class Thread {
   public:
    Thread();
    ~Thread();

    void start(void (*function)(void*), void* argument);

   private:
    struct Work {
      void (*function)(void*);
      void* argument;
    };

    std::promise<Work> work_;
    bool started_ = false;
    std::thread thread_;
  };

  std::vector<std::unique_ptr<Thread>> idle_;
};

inline ReservedThreads::Thread::Thread()
    : thread_([given = work_.get_future()]() mutable {
        const Work work = given.get();
        if (work.function) work.function(work.argument);
      }) {}

inline ReservedThreads::Thread::~Thread() {
  if (!started_) work_.set_value({});
  thread_.join();
}

inline void ReservedThreads::Thread::start(void (*function)(void*), void* argument) {
  work_.set_value({function, argument});
  started_ = true;
}

inline ReservedThreads::ReservedThreads(int64_t count) {
  // Trying for far more would use up the threads of the whole machine.
  constexpr int64_t kMaxThreads = 4096;
  require(count < kMaxThreads, "A session may have up to ", kMaxThreads,
          " threads. Ask for fewer.");
  try {
    while (static_cast<int64_t>(idle_.size()) < count) idle_.push_back(std::make_unique<Thread>());
  } catch (const std::exception& error) {
    const size_t started = idle_.size();
    idle_.clear();
    throw Error("RUNTIME_ERROR",
                join("Only ", started, " of ", count, " threads could be started (", error.what(),
                     "). Ask for fewer with the option threads or intraOpNumThreads, or raise the "
                     "process's limits on memory and threads."));
  }
}

inline void ReservedThreads::supply(OrtSessionOptions* options) {
  const auto take = [](void* self, void (*function)(void*), void* argument) {
    auto& idle = static_cast<ReservedThreads*>(self)->idle_;
    if (idle.empty()) idle.push_back(std::make_unique<Thread>());
    Thread* thread = idle.back().release();
    idle.pop_back();
    thread->start(function, argument);
    return reinterpret_cast<const OrtCustomHandleType*>(thread);
  };
  const auto finish = [](const OrtCustomHandleType* thread) {
    delete reinterpret_cast<const Thread*>(thread);
  };
  check(api().SessionOptionsSetCustomThreadCreationOptions(options, this));
  check(api().SessionOptionsSetCustomCreateThreadFn(options, take));
  check(api().SessionOptionsSetCustomJoinThreadFn(options, finish));
}

}  // namespace halfbox::ort
