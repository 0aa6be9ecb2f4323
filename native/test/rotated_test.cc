#include "kernels/rotated/rotated.h"

#include "test/harness.h"

namespace halfbox::test {

void test_rotated() {
  run("direction_of is the cosine and the sine", [] {
    Random random(3);
    for (int round = 0; round < 5000; ++round) {
      const float angle = random.real(-1, 1) * random.pick({2.0F, 1000.0F});
      const auto [cos, sin] = direction_of(angle);
      expect(std::fabs(cos - std::cos(double{angle})) < 1e-12 &&
                 std::fabs(sin - std::sin(double{angle})) < 1e-12,
             "it is off at ", angle);
    }
    expect(std::isnan(direction_of(INFINITY).cos), "an infinite angle has a direction");
  });

  run_vector("Rotated suppression equals the reference", [](const Context& context) {
    Random random(4);
    size_t removed = 0;
    for (int round = 0; round < rounds(200); ++round) {
      const float unit = random.pick({1e-3F, 1.0F, 1000.0F});
      const float field = random.pick({20.0F, 300.0F}) * unit;
      const auto value = [&](float high) {
        return random.one_in(200) ? random.special() : random.real(0, high);
      };
      std::vector<RotatedCandidate> candidates(random.integer(0, 150));
      for (RotatedCandidate& candidate : candidates) {
        candidate = {{value(field), value(field), value(60 * unit), value(20 * unit), value(7)},
                     random.one_in(5) ? 0.5F : value(1),
                     random.integer(0, 1)};
      }
      const float threshold = random.pick({0.0F, 0.01F, 0.3F, 0.7F, 0.99F, 1.0F});
      const auto limit = random.pick<int64_t>({0, 7, 1000, 1000});
      const auto kept = suppress_rotated(context.loops, candidates, threshold, limit);
      expect(kept == suppress_rotated(nullptr, candidates, threshold, limit), "round ", round,
             " keeps other boxes");
      if (limit == 1000) removed += candidates.size() - kept.size();
    }
    expect(removed > size_t{5} * rounds(200), "the cases removed only ", removed, " boxes");
  });
}

}  // namespace halfbox::test
