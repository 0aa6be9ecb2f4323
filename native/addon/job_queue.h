#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <unordered_set>
#include <vector>

namespace halfbox::addon {

struct Job {
  virtual ~Job() = default;
  virtual void execute() = 0;
  // Asks execute() to end early. It comes from another thread, before or during execute().
  virtual void cancel() {}

  int64_t id = 0;
  std::exception_ptr failure;
};

// Starts jobs in order on threads of its own, so that inference never occupies libuv's pool.
class JobQueue {
 public:
  // `finished` takes over each job, on the job's thread or inside stop().
  JobQueue(int threads, std::function<void(std::unique_ptr<Job>)> finished);
  ~JobQueue() { stop(); }

  void push(std::unique_ptr<Job> job);
  void cancel(int64_t id);
  // Cancels the running jobs, fails the waiting ones and any that come later, and joins the
  // threads.
  void stop();

 private:
  void run();
  void refuse(std::unique_ptr<Job> job);

  std::function<void(std::unique_ptr<Job>)> finished_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::unique_ptr<Job>> waiting_;
  std::unordered_set<Job*> running_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace halfbox::addon
