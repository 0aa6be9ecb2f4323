#include "test/harness.h"

#include <cmath>
#include <future>
#include <iostream>
#include <limits>

#include "backends/dispatch.h"

namespace halfbox::test {
namespace {

int passed = 0;
int failed = 0;
int skipped = 0;

void run_on_two_threads(size_t count, const Task& task) {
  const auto every_other = [&](size_t first) {
    for (size_t i = first; i < count; i += 2) task(i);
  };
  auto odd = std::async(std::launch::async, every_other, 1);
  every_other(0);
  odd.get();
}

void skip(const std::string& name) {
  ++skipped;
  std::cout << name << " ... skipped\n";
}

}  // namespace

Context on_two_threads(const VectorLoops* loops) { return {loops, run_on_two_threads, 2}; }

void run(const std::string& name, const Test& test) {
  // Ahead of the test, so that a crash, a hang or a sanitizer's finding has a name.
  std::cout << name << " ... " << std::flush;
  try {
    test();
    ++passed;
    std::cout << "ok\n";
  } catch (const std::exception& error) {
    ++failed;
    std::cout << "FAILED: " << error.what() << '\n';
  }
}

void run_vector(const std::string& name, const KernelTest& test) {
  for (const InstructionSet& set : instruction_sets()) {
    if (!set.supported) {
      skip(join(name, " [", set.name, "]"));
    } else if (set.loops) {
      run(join(name, " [", set.name, "]"), [&] { test(on_two_threads(set.loops)); });
    }
  }
}

void run_kernels(const std::string& name, const std::function<void(const Kernels&)>& test) {
  for (const Subject& subject : subjects()) {
    const std::string title = join(name, " [", subject.name, "]");
    if (subject.kernels) {
      run(title, [&] { test(*subject.kernels); });
    } else {
      skip(title);
    }
  }
}

int report() {
  std::cout << passed << " passed, " << failed << " failed, " << skipped << " skipped\n";
  return failed == 0 ? 0 : 1;
}

void expect_invalid(const char* what, const Test& call) {
  try {
    call();
  } catch (const Error& error) {
    return expect(std::string(error.code()) == "INVALID_ARGUMENT", what, " gave ", error.code());
  }
  expect(false, what, " was accepted");
}

float Random::special() {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  return pick({std::nanf(""), -std::nanf(""), kInfinity, -kInfinity, 0.0F, -0.0F});
}

Buffer::Buffer(FloatType type, size_t count, const std::function<float(size_t)>& value_at)
    : Buffer(type, count) {
  for (size_t i = 0; i < count; ++i) write().set(i, value_at(i));
}

bool same(float a, float b) { return a == b || (std::isnan(a) && std::isnan(b)); }

void expect_same(const Buffer& actual, const Buffer& expected, int round) {
  for (size_t i = 0; i < expected.count(); ++i) {
    expect(same(actual.read()[i], expected.read()[i]), "round ", round, ", element ", i, ": ",
           actual.read()[i], " is not ", expected.read()[i]);
  }
}

void test_kernels() {
  test_hard_sigmoid();
  test_nms();
  test_resize();
  test_letterbox();
  test_detect();
  test_masks();
}

}  // namespace halfbox::test
