#include "addon/job_hub.h"

#include "addon/convert.h"

namespace halfbox::addon {

void JobHub::install(Napi::Env env) {
  const auto hub = std::make_shared<JobHub>();
  env.SetInstanceData(new std::shared_ptr<JobHub>(hub));

  const auto on_wake = [](napi_env env, napi_value, void* context, void*) {
    // Calls that are still queued at teardown arrive with no environment.
    if (env) static_cast<JobHub*>(context)->settle_finished(env);
  };
  NAPI_THROW_IF_FAILED_VOID(env, napi_create_threadsafe_function(
                                     env, nullptr, nullptr, Napi::String::New(env, "halfbox"), 0, 1,
                                     nullptr, nullptr, hub.get(), on_wake, &hub->wake_));
  napi_unref_threadsafe_function(env, hub->wake_);

  // Hooks run last in, first out, so the threads are gone before Node destroys `wake_`.
  env.AddCleanupHook([hub] {
    hub->stop_threads();
    hub->torn_down_ = true;
    hub->finished_.clear();
  });
}

std::shared_ptr<JobQueue> JobHub::start_queue(int threads) {
  auto* queue = new JobQueue(threads, [this](std::unique_ptr<Job> job) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (torn_down_) return;
    finished_.push_back(std::move(job));
    napi_call_threadsafe_function(wake_, nullptr, napi_tsfn_nonblocking);
  });
  queues_.insert(queue);
  return {queue, [hub = shared_from_this()](JobQueue* ended) {
            hub->queues_.erase(ended);
            delete ended;
          }};
}

Napi::Value JobHub::submit(JobQueue& queue, Napi::Object owner, std::unique_ptr<PromisedJob> job) {
  const Napi::Env env = owner.Env();
  job->owner = Napi::Persistent(owner);
  napi_value promise = nullptr;
  NAPI_THROW_IF_FAILED(env, napi_create_promise(env, &job->deferred, &promise), {});
  if (pending_++ == 0) napi_ref_threadsafe_function(env, wake_);
  queue.push(std::move(job));
  return {env, promise};
}

void JobHub::stop_threads() {
  for (JobQueue* queue : queues_) queue->stop();
}

void JobHub::settle_finished(Napi::Env env) {
  std::vector<std::unique_ptr<Job>> jobs;
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    jobs.swap(finished_);
  }
  for (const auto& finished : jobs) {
    auto& job = static_cast<PromisedJob&>(*finished);
    if (--pending_ == 0) napi_unref_threadsafe_function(env, wake_);
    try {
      try {
        if (job.failure) std::rethrow_exception(job.failure);
        napi_resolve_deferred(env, job.deferred, job.result(env));
      } catch (const std::exception& error) {
        napi_reject_deferred(env, job.deferred, to_js_error(env, error).Value());
      }
    } catch (const Napi::Error&) {
      // The worker is being terminated: no value can be made, and nobody is waiting for one.
    }
  }
}

}  // namespace halfbox::addon
