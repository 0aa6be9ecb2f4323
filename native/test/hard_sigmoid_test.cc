#include "kernels/hard_sigmoid/hard_sigmoid.h"

#include "simd/vector_loops.h"
#include "test/harness.h"

namespace halfbox::test {
namespace {

Buffer every_half() {
  return {FloatType::kFloat16, 65536,
          [](size_t i) { return to_float({static_cast<uint16_t>(i)}); }};
}

void compare(const Context& context, const Buffer& input, const HardSigmoidOptions& options,
             int round) {
  Buffer actual = input;
  Buffer expected(input.read().type, input.count());
  hard_sigmoid(context, actual.read(), input.count(), options, actual.write());
  hard_sigmoid({}, input.read(), input.count(), options, expected.write());
  expect_same(actual, expected, round);
}

}  // namespace

void test_hard_sigmoid() {
  run_vector("fp16 conversion rounds as the hardware does", [](const Context& context) {
    // Every half, every tie between two of them, and the floats on either side of each.
    const Buffer input(FloatType::kFloat32, size_t{65536} * 6, [](size_t i) {
      const float below = to_float({static_cast<uint16_t>(i / 6)});
      const float above = to_float({static_cast<uint16_t>(i / 6 + 1)});
      const float value = i % 6 < 3 ? below : below + (above - below) / 2;
      return bit_cast<float>(bit_cast<uint32_t>(value) + static_cast<uint32_t>(i % 3) - 1);
    });
    Buffer actual(FloatType::kFloat16, input.count());
    context.loops->convert(input.read(), input.count(), actual.write());
    const auto value_at = [&](size_t i) { return input.read()[i]; };
    expect_same(actual, {FloatType::kFloat16, input.count(), value_at}, 0);
  });

  run_vector("HardSigmoid and HardSwish on all fp16 values", [](const Context& context) {
    int round = 0;
    for (const auto& options : {HardSigmoidOptions{}, {1.0F / 6, 0.5F}, {-3, 0.1F}, kHardSwish}) {
      compare(context, every_half(), options, round++);
    }
  });

  run_vector("HardSigmoid at every short length, and a long one", [](const Context& context) {
    Random random(1);
    for (int round = 0; round <= 140; ++round) {
      const Buffer input(random.type(), round == 140 ? 200003 : round, [&](size_t) {
        return random.one_in(20) ? random.special() : random.real(-8, 8);
      });
      compare(context, input, {random.real(-1, 1), random.real(-1, 1), random.one_in(2)}, round);
    }
  });
}

}  // namespace halfbox::test
