#include "addon/job_thread.h"

#include <atomic>
#include <future>

#include "test/harness.h"

namespace halfbox::test {
namespace {

using addon::Job;
using addon::JobThread;

struct BlockingJob : Job {
  BlockingJob(int64_t job_id, std::promise<void>& started) : started(started) { id = job_id; }

  void execute() override {
    started.set_value();
    while (!cancelled) std::this_thread::yield();
  }
  void cancel() override { cancelled = true; }

  std::promise<void>& started;
  std::atomic<bool> cancelled{false};
};

struct FailingJob : Job {
  void execute() override { throw std::runtime_error("expected"); }
};

}  // namespace

void test_job_thread() {
  run("JobThread cancels, stops, and hands back every job in order", [] {
    for (int round = 0; round < 50; ++round) {
      std::vector<std::pair<int64_t, bool>> failed_by_id;
      JobThread thread([&](std::unique_ptr<Job> job) {
        failed_by_id.emplace_back(job->id, job->failure != nullptr);
      });
      std::promise<void> first;
      std::promise<void> second;
      std::promise<void> never;
      thread.push(std::make_unique<BlockingJob>(1, first));
      thread.push(std::make_unique<FailingJob>());
      thread.push(std::make_unique<BlockingJob>(2, second));
      thread.push(std::make_unique<BlockingJob>(3, never));
      if (round % 2 == 0) first.get_future().wait();
      thread.cancel(1);
      second.get_future().wait();
      thread.stop();
      thread.push(std::make_unique<BlockingJob>(4, never));
      const decltype(failed_by_id) expected{
          {1, false}, {0, true}, {2, false}, {3, true}, {4, true}};
      expect(failed_by_id == expected, "round ", round);
    }
  });
}

}  // namespace halfbox::test
