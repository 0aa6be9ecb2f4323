#include "addon/job_queue.h"

#include <array>
#include <atomic>
#include <future>

#include "test/harness.h"

namespace halfbox::test {
namespace {

using addon::Job;
using addon::JobQueue;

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

void test_job_queue() {
  run("JobQueue cancels, stops, and hands back every job in order", [] {
    for (int round = 0; round < 50; ++round) {
      std::vector<std::pair<int64_t, bool>> failed_by_id;
      JobQueue queue(1, [&](std::unique_ptr<Job> job) {
        failed_by_id.emplace_back(job->id, job->failure != nullptr);
      });
      std::promise<void> first;
      std::promise<void> second;
      std::promise<void> never;
      queue.push(std::make_unique<BlockingJob>(1, first));
      queue.push(std::make_unique<FailingJob>());
      queue.push(std::make_unique<BlockingJob>(2, second));
      queue.push(std::make_unique<BlockingJob>(3, never));
      if (round % 2 == 0) first.get_future().wait();
      queue.cancel(1);
      second.get_future().wait();
      queue.stop();
      queue.push(std::make_unique<BlockingJob>(4, never));
      const decltype(failed_by_id) expected{
          {1, false}, {0, true}, {2, false}, {3, true}, {4, true}};
      expect(failed_by_id == expected, "round ", round);
    }
  });

  run("JobQueue runs a job on each of its threads, and cancels only the one named", [] {
    for (int round = 0; round < 50; ++round) {
      std::vector<int64_t> finished;
      std::array<std::promise<void>, 4> started;
      JobQueue queue(3, [&](std::unique_ptr<Job> job) { finished.push_back(job->id); });
      for (int64_t id = 0; id < 4; ++id) queue.push(std::make_unique<BlockingJob>(id, started[id]));
      for (int64_t id = 0; id < 3; ++id) started[id].get_future().wait();
      queue.cancel(1);
      started[3].get_future().wait();
      queue.stop();
      expect(finished.size() == 4 && finished[0] == 1, "round ", round);
    }
  });
}

}  // namespace halfbox::test
