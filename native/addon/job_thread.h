#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

namespace halfbox::addon {

struct Job {
  virtual ~Job() = default;
  virtual void execute() = 0;
  // Asks execute() to end early. It comes from another thread, before or during execute().
  virtual void cancel() {}

  int64_t id = 0;
  std::exception_ptr failure;
};

// Runs jobs in order on a thread of its own, so that inference never occupies libuv's pool.
class JobThread {
 public:
  // `finished` takes over each job, on the job's thread or inside stop().
  explicit JobThread(std::function<void(std::unique_ptr<Job>)> finished);
  ~JobThread() { stop(); }

  void push(std::unique_ptr<Job> job);
  void cancel(int64_t id);
  // Cancels the running job, fails the waiting ones and any that come later, and joins the thread.
  void stop();

 private:
  void run();
  void refuse(std::unique_ptr<Job> job);

  std::function<void(std::unique_ptr<Job>)> finished_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::unique_ptr<Job>> waiting_;
  Job* running_ = nullptr;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace halfbox::addon
