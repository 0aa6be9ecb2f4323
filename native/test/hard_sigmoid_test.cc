#include "kernels/hard_sigmoid/hard_sigmoid.h"

#include "test/harness.h"

namespace halfbox::test {
namespace {

Buffer every_half() {
  return {FloatType::kFloat16, 65536,
          [](size_t i) { return to_float({static_cast<uint16_t>(i)}); }};
}

void compare(const Kernels& kernels, const Buffer& input, const HardSigmoidOptions& options,
             int round) {
  Buffer actual = input;
  Buffer expected(input.read().type, input.count());
  kernels.hard_sigmoid(actual.read(), input.count(), options, actual.write());
  hard_sigmoid({}, input.read(), input.count(), options, expected.write());
  expect_same(actual, expected, round);
}

}  // namespace

void test_hard_sigmoid() {
  run_kernels("HardSigmoid and HardSwish on all fp16 values", [](const Kernels& kernels) {
    int round = 0;
    for (const auto& options : {HardSigmoidOptions{}, {1.0F / 6, 0.5F}, {-3, 0.1F}, kHardSwish}) {
      compare(kernels, every_half(), options, round++);
    }
  });

  run_kernels("HardSigmoid at every short length, and a long one", [](const Kernels& kernels) {
    Random random(1);
    for (int round = 0; round <= 140; ++round) {
      const Buffer input(random.type(), round == 140 ? 200003 : round, [&](size_t) {
        return random.one_in(20) ? random.special() : random.real(-8, 8);
      });
      compare(kernels, input, {random.real(-1, 1), random.real(-1, 1), random.one_in(2)}, round);
    }
  });
}

}  // namespace halfbox::test
