#include "kernels/conv/range.h"

#include <cfenv>

namespace halfbox {
namespace {

// Each thread has its own flag.
template <class Work>
void watch(const Work& work) {
  if (std::fetestexcept(FE_OVERFLOW) != 0) std::feclearexcept(FE_OVERFLOW);
  work();
  // lib/runtime/overflow.ts looks for these words.
  require(std::fetestexcept(FE_OVERFLOW) == 0, "a feature is too large for fp16");
}

}  // namespace

void within_range(const Context& context, FloatType output,
                  const std::function<void(const Context& watched)>& work) {
  if (output != FloatType::kFloat16) return work(context);
  Context watched = context;
  if (context.run_tasks) {
    watched.run_tasks = [&](size_t count, const Task& task) {
      context.run_tasks(count, [&](size_t i) { watch([&] { task(i); }); });
    };
  }
  watch([&] { work(watched); });
}

}  // namespace halfbox
