#include "base/exp.h"
#include "kernels/vector_loops.h"
#include "test/harness.h"

namespace halfbox::test {

void test_arithmetic() {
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

  run("exp is within one unit in the last place, from zero to infinity", [] {
    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += 1021) {
      const auto x = bit_cast<float>(static_cast<uint32_t>(bits));
      const float expected = std::exp(x);
      const float actual = portable_exp(x);
      expect(same(actual, expected) || same(std::nextafter(actual, expected), expected), "exp of ",
             x, " gave ", actual);
    }
    expect(
        portable_exp(0) == 1 && portable_exp(-INFINITY) == 0 && portable_exp(INFINITY) == INFINITY,
        "an end is wrong");
  });

  run("a power of a score is right to five digits", [] {
    for (uint32_t bits = bit_cast<uint32_t>(1e-9F); bits <= bit_cast<uint32_t>(2.0F);
         bits += 4099) {
      const auto x = bit_cast<float>(bits);
      expect(std::abs(portable_power(x, 0.6F) / std::pow(x, 0.6F) - 1) < 1e-5F, "for ", x);
    }
    expect(portable_power(1, 0.4F) == 1 && portable_power(0, 0.4F) == 0 &&
               std::isnan(portable_power(-1, 0.4F)),
           "an end is wrong");
  });
}

}  // namespace halfbox::test
