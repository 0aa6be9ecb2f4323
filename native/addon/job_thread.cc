#include "addon/job_thread.h"

#include <utility>

#include "kernels/error.h"

namespace halfbox::addon {

JobThread::JobThread(std::function<void(std::unique_ptr<Job>)> finished)
    : finished_(std::move(finished)), thread_([this] { run(); }) {}

void JobThread::push(std::unique_ptr<Job> job) {
  std::unique_lock<std::mutex> lock(mutex_);
  if (stopping_) {
    lock.unlock();
    return refuse(std::move(job));
  }
  waiting_.push_back(std::move(job));
  changed_.notify_one();
}

void JobThread::cancel(int64_t id) {
  const std::lock_guard<std::mutex> lock(mutex_);
  if (running_ && running_->id == id) running_->cancel();
  for (const auto& job : waiting_) {
    if (job->id == id) job->cancel();
  }
}

void JobThread::stop() {
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    stopping_ = true;
    if (running_) running_->cancel();
    changed_.notify_one();
  }
  if (thread_.joinable()) thread_.join();
  for (auto& job : std::exchange(waiting_, {})) refuse(std::move(job));
}

void JobThread::refuse(std::unique_ptr<Job> job) {
  job->failure = std::make_exception_ptr(Error("CLOSED", "The session has been released."));
  finished_(std::move(job));
}

void JobThread::run() {
  std::unique_lock<std::mutex> lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return stopping_ || !waiting_.empty(); });
    if (stopping_) return;
    std::unique_ptr<Job> job = std::move(waiting_.front());
    waiting_.pop_front();
    running_ = job.get();
    lock.unlock();
    try {
      job->execute();
    } catch (...) {
      job->failure = std::current_exception();
    }
    lock.lock();
    running_ = nullptr;
    finished_(std::move(job));
  }
}

}  // namespace halfbox::addon
