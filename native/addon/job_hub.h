#pragma once

#include <napi.h>

#include <memory>
#include <mutex>
#include <unordered_set>
#include <vector>

#include "addon/job_queue.h"

namespace halfbox::addon {

struct PromisedJob : Job {
  // Runs on the JavaScript thread after a successful execute().
  virtual Napi::Value result(Napi::Env env) = 0;

  napi_deferred deferred = nullptr;
  // Keeps the job's queue from being collected under it.
  Napi::ObjectReference owner;
};

// One per Node environment (the main thread, or a worker). It settles the promises of finished
// jobs, keeps the event loop alive while any is pending, and stops every thread at teardown.
class JobHub : public std::enable_shared_from_this<JobHub> {
 public:
  static void install(Napi::Env env);
  static JobHub& of(Napi::Env env) { return **env.GetInstanceData<std::shared_ptr<JobHub>>(); }

  std::shared_ptr<JobQueue> start_queue(int threads);
  Napi::Value submit(JobQueue& queue, Napi::Object owner, std::unique_ptr<PromisedJob> job);
  void stop_threads();

 private:
  void settle_finished(Napi::Env env);

  napi_threadsafe_function wake_ = nullptr;
  std::unordered_set<JobQueue*> queues_;
  size_t pending_ = 0;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Job>> finished_;
  bool torn_down_ = false;
};

}  // namespace halfbox::addon
