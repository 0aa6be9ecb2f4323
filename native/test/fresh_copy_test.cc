#include "addon/fresh_copy.h"

#include <algorithm>
#include <cstdlib>

#include "test/harness.h"

namespace halfbox::test {

void test_fresh_copy() {
  run("a copy to fresh memory is exact, on one thread and on several", [] {
    for (const size_t size : {0U, 1U, 4097U, 1U << 19U, (9U << 20U) + 3}) {
      std::vector<uint8_t> source(size);
      for (size_t i = 0; i < size; ++i) source[i] = static_cast<uint8_t>(i % 251);
      std::vector<uint8_t> target(size + 2, 255);
      addon::copy_to_fresh(target.data() + 1, source.data(), size, false);
      expect(std::equal(source.begin(), source.end(), target.begin() + 1), size, " bytes differ");
      expect(target.front() == 255 && target.back() == 255, "it wrote outside ", size, " bytes");
    }
  });
  run("readying memory changes none of it, whether it is there already or not", [] {
    const size_t size = 40U << 20U;
    for (const size_t written : {size_t{0}, size_t{5000}, size}) {
      const std::unique_ptr<uint8_t, void (*)(void*)> bytes(
          static_cast<uint8_t*>(std::calloc(size, 1)), std::free);
      std::fill_n(bytes.get(), written, 7);
      addon::fault_in(bytes.get() + 1, size - 2);
      const auto sevens = static_cast<size_t>(std::count(bytes.get(), bytes.get() + size, 7));
      expect(sevens == written, sevens, " of ", written, " bytes are left");
    }
  });
  run("a copy that spends its source leaves the source's neighbours alone", [] {
    const size_t size = (9U << 20U) + 3;
    std::vector<uint8_t> source(size + 2, 7);
    std::vector<uint8_t> target(size);
    addon::copy_to_fresh(target.data(), source.data() + 1, size, true);
    expect(target == std::vector<uint8_t>(size, 7), "the bytes differ");
    expect(source.front() == 7 && source.back() == 7, "a neighbour was lost");
  });
}

}  // namespace halfbox::test
