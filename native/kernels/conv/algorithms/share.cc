#include "kernels/conv/algorithms/share.h"

namespace halfbox {

void share(const Context& context, const ConvJob& job, Units units,
           const std::function<void(const Share&)>& work) {
  // Below this, waking another thread costs more than the work.
  constexpr size_t kLeastCost = size_t{1} << 18;
  // A thread that runs late leaves its other shares to the rest.
  constexpr size_t kSharesPerThread = 4;
  constexpr size_t kUsualThreads = 4;
  const size_t threads = context.threads > 0 ? context.threads : kUsualThreads;
  const size_t worthwhile = units.count * units.cost / kLeastCost;
  if (threads == 1 || worthwhile < 2 || !context.run_tasks)
    return work({0, units.count, job.all_channels()});

  size_t ranges = std::clamp<size_t>(units.count / units.fewest, 1,
                                     std::min(worthwhile, threads * kSharesPerThread));
  if (ranges > threads) ranges -= ranges % threads;
  const size_t blocks = job.spec.output_blocks();
  const size_t groups =
      std::clamp<size_t>(std::min(threads, worthwhile) / ranges, 1, (blocks + 1) / 2);
  context.run_tasks(ranges * groups, [&](size_t i) {
    const auto [range, group] = std::pair(i / groups, i % groups);
    const size_t end = std::min(blocks * (group + 1) / groups * kBlock, job.spec.output_channels());
    work({units.count * range / ranges,
          units.count * (range + 1) / ranges,
          {blocks * group / groups * kBlock, end}});
  });
}

}  // namespace halfbox
