#include "kernels/tail/tail.h"

#include <cmath>

#include "test/harness.h"

namespace halfbox::test {
namespace {

Buffer logits_of(Random& random, FloatType type, size_t count) {
  const float reach = random.pick({1.0F, 12.0F, 200.0F});
  const bool has_specials = random.one_in(4);
  return {type, count, [&](size_t) {
            return has_specials && random.one_in(50) ? random.special()
                                                     : random.real(-reach, reach);
          }};
}

// Lengths on both sides of a vector's, and now and then enough for several pieces and threads.
size_t length_of(Random& random) {
  return static_cast<size_t>(random.one_in(20) ? random.integer(4000, 6000)
                                               : random.integer(1, 40));
}

// The two exponentials differ in their last bits, which in fp16 may tip a rounding.
void expect_close(const Buffer& actual, const Buffer& expected, float least, int round) {
  const float share = expected.read().type == FloatType::kFloat16 ? 0x1p-10F : 1e-6F;
  for (size_t i = 0; i < expected.count(); ++i) {
    const float ours = actual.read()[i];
    const float right = expected.read()[i];
    expect(same(ours, right) || std::abs(ours - right) <= share * std::max(std::abs(right), least),
           "round ", round, ", element ", i, ": ", ours, " is not ", right);
  }
}

}  // namespace

void test_tail() {
  run_vector("the mean under a softmax", [](const Context& context) {
    Random random(1);
    for (int round = 0; round < rounds(200); ++round) {
      const FloatType type = random.type();
      const auto groups = static_cast<size_t>(random.integer(1, 4));
      const size_t length = length_of(random);
      std::vector<float> values(random.pick({1, 2, 8, 16, 17}));
      for (float& value : values) value = random.real(-1, 1);
      const Buffer logits = logits_of(random, type, groups * values.size() * length);
      Buffer actual(type, groups * length);
      Buffer expected(type, groups * length);
      softmax_mean(context, logits.read(), groups, length, values, actual.write());
      softmax_mean({}, logits.read(), groups, length, values, expected.write());
      expect_close(actual, expected, 1, round);
    }
  });

  run_vector("rows of sigmoids", [](const Context& context) {
    Random random(2);
    for (int round = 0; round < rounds(200); ++round) {
      const FloatType type = random.type();
      const int64_t channels = random.integer(1, 40);
      const int64_t first = random.integer(0, channels - 1);
      Planes planes{{},
                    static_cast<size_t>(random.integer(1, 3)),
                    static_cast<size_t>(channels),
                    length_of(random),
                    static_cast<size_t>(first),
                    static_cast<size_t>(random.integer(1, channels - first))};
      const size_t rows = planes.groups * planes.pixels;
      const Buffer logits = logits_of(random, type, rows * planes.channels);
      planes.values = logits.read();

      std::vector<Buffer> parts;
      std::vector<Rows> ahead(random.integer(0, 2));
      parts.reserve(ahead.size());
      size_t width = planes.count;
      for (Rows& part : ahead) {
        part.width = static_cast<size_t>(random.integer(0, 3));
        part.values = parts.emplace_back(logits_of(random, type, rows * part.width)).read();
        width += part.width;
      }
      Buffer actual(type, rows * width);
      Buffer expected(type, rows * width);
      sigmoid_rows(context, planes, ahead, actual.write());
      sigmoid_rows({}, planes, ahead, expected.write());
      expect_close(actual, expected, type == FloatType::kFloat16 ? 0x1p-14F : 1e-31F, round);
    }
  });
}

}  // namespace halfbox::test
