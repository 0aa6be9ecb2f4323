#include "addon/job_queue.h"

#include <utility>

#include "base/error.h"

namespace halfbox::addon {

JobQueue::JobQueue(int threads, std::function<void(std::unique_ptr<Job>)> finished)
    : finished_(std::move(finished)) {
  try {
    for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { run(); });
  } catch (...) {
    // No destructor follows, and a thread that is still joinable would abort the process.
    stop();
    throw;
  }
}

void JobQueue::push(std::unique_ptr<Job> job) {
  std::unique_lock<std::mutex> lock(mutex_);
  if (stopping_) {
    lock.unlock();
    return refuse(std::move(job));
  }
  waiting_.push_back(std::move(job));
  changed_.notify_one();
}

void JobQueue::cancel(int64_t id) {
  const std::lock_guard<std::mutex> lock(mutex_);
  for (Job* job : running_) {
    if (job->id == id) job->cancel();
  }
  for (const auto& job : waiting_) {
    if (job->id == id) job->cancel();
  }
}

void JobQueue::stop() {
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    stopping_ = true;
    for (Job* job : running_) job->cancel();
    changed_.notify_all();
  }
  for (std::thread& thread : std::exchange(threads_, {})) thread.join();
  for (auto& job : std::exchange(waiting_, {})) refuse(std::move(job));
}

void JobQueue::refuse(std::unique_ptr<Job> job) {
  job->failure = std::make_exception_ptr(Error("CLOSED", "The session has been released."));
  finished_(std::move(job));
}

void JobQueue::run() {
  std::unique_lock<std::mutex> lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return stopping_ || !waiting_.empty(); });
    if (stopping_) return;
    std::unique_ptr<Job> job = std::move(waiting_.front());
    waiting_.pop_front();
    running_.insert(job.get());
    lock.unlock();
    try {
      job->execute();
    } catch (...) {
      job->failure = std::current_exception();
    }
    lock.lock();
    running_.erase(job.get());
    finished_(std::move(job));
  }
}

}  // namespace halfbox::addon
