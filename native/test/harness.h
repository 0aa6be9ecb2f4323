// A test runner small enough to cross-compile with nothing installed for the target.
#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "backends/cpu_kernels.h"

namespace halfbox::test {

using Test = std::function<void()>;
// Gets the instruction set under test, on two threads.
using KernelTest = std::function<void(const Context&)>;

void run(const std::string& name, const Test& test);
// Once for each vector instruction set. One that the processor lacks counts as skipped.
void run_vector(const std::string& name, const KernelTest& test);

Context on_two_threads(const VectorLoops* loops);

// Kernels to hold to the scalar reference. Null counts as skipped.
struct Subject {
  std::string name;
  std::shared_ptr<const Kernels> kernels;
};

// Each test program defines this.
std::vector<Subject> subjects();
void run_kernels(const std::string& name, const std::function<void(const Kernels&)>& test);
// Prints the totals, and returns the exit status.
int report();

// A tenth of the random cases, for tools that slow them down a hundredfold.
inline bool quick = false;
inline int rounds(int all) { return quick ? all / 10 : all; }

template <class... Parts>
void expect(bool condition, const Parts&... message) {
  if (!condition) throw std::logic_error(join(message...));
}

void expect_invalid(const char* what, const Test& call);

class Random {
 public:
  explicit Random(uint32_t seed) : engine_(seed) {}

  // Both ends included. The standard distributions differ between libraries, so these do not use
  // them.
  int64_t integer(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(engine_() % static_cast<uint64_t>(high - low + 1));
  }
  float real(float low, float high) {
    return low + (high - low) * static_cast<float>(engine_() >> 8) * 0x1p-24F;
  }
  bool one_in(int64_t odds) { return integer(1, odds) == 1; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[integer(0, static_cast<int64_t>(choices.size()) - 1)];
  }
  FloatType type() { return pick({FloatType::kFloat32, FloatType::kFloat16}); }
  // NaN, an infinity or a zero of either sign.
  float special();

 private:
  std::mt19937 engine_;
};

// Exactly as long as its values, so that AddressSanitizer sees any access past the end.
class Buffer {
 public:
  Buffer(FloatType type, size_t count) : type_(type), bytes_(count * byte_size(type)) {}
  Buffer(FloatType type, size_t count, const std::function<float(size_t)>& value_at);

  size_t count() const { return bytes_.size() / byte_size(type_); }
  Floats read() const { return {bytes_.data(), type_}; }
  MutableFloats write() { return {bytes_.data(), type_}; }

 private:
  FloatType type_;
  std::vector<uint8_t> bytes_;
};

// Equal, or both NaN.
bool same(float a, float b);
void expect_same(const Buffer& actual, const Buffer& expected, int round);

void test_hard_sigmoid();
void test_nms();
void test_resize();
void test_letterbox();
void test_detect();
void test_masks();
// The six above, which every device takes.
void test_kernels();
void test_arithmetic();
void test_rotated();
void test_conv();
void test_pair();
void test_between();
void test_int8();
void test_tail();
void test_fresh_copy();
void test_job_queue();

}  // namespace halfbox::test
