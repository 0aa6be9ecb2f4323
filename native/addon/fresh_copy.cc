#include "addon/fresh_copy.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <future>
#include <thread>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace halfbox::addon {
namespace {

constexpr size_t kPiece = size_t{1} << 19;
constexpr size_t kBytesPerThread = size_t{4} << 20;
constexpr size_t kMostThreads = 4;

void populate([[maybe_unused]] uint8_t* start, [[maybe_unused]] size_t size) {
#ifdef __linux__
  // MADV_POPULATE_WRITE. Kernels before 5.14 refuse it, and the copy then faults page by page.
  constexpr int kPopulateWrite = 23;
  const size_t offset = reinterpret_cast<uintptr_t>(start) % static_cast<size_t>(getpagesize());
  madvise(start - offset, size + offset, kPopulateWrite);
#endif
}

// Only whole pages, as the others also hold a neighbour's bytes.
void give_back([[maybe_unused]] uint8_t* start, [[maybe_unused]] size_t size) {
#ifdef __linux__
  const auto page = static_cast<size_t>(getpagesize());
  const size_t skipped = (page - reinterpret_cast<uintptr_t>(start) % page) % page;
  if (size > skipped) madvise(start + skipped, (size - skipped) / page * page, MADV_DONTNEED);
#endif
}

}  // namespace

void fault_in([[maybe_unused]] uint8_t* start, [[maybe_unused]] size_t size) {
#ifdef __linux__
  // Memory that the allocator reuses is there already, and to populate it would still take long.
  const auto page = static_cast<size_t>(getpagesize());
  const size_t offset = reinterpret_cast<uintptr_t>(start) % page;
  std::vector<unsigned char> present((offset + size + page - 1) / page);
  if (mincore(start - offset, offset + size, present.data()) == 0) {
    const auto absent =
        std::find_if(present.begin(), present.end(), [](auto is) { return (is & 1) == 0; });
    if (absent == present.end()) return;
    const size_t ready =
        std::max(static_cast<size_t>(absent - present.begin()) * page, offset) - offset;
    start += ready;
    size -= ready;
  }
  constexpr size_t kHugePage = size_t{2} << 20;
  const size_t skipped = (0 - reinterpret_cast<uintptr_t>(start)) % kHugePage;
  if (size >= skipped + kHugePage)
    madvise(start + skipped, (size - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
  populate(start, size);
#endif
}

void copy_to_fresh(uint8_t* target, uint8_t* source, size_t size, bool spends_source) {
  std::atomic<size_t> next{0};
  const auto copy_pieces = [&] {
    for (size_t at = next.fetch_add(kPiece); at < size; at = next.fetch_add(kPiece)) {
      const size_t length = std::min(kPiece, size - at);
      populate(target + at, length);
      std::memcpy(target + at, source + at, length);
      if (spends_source) give_back(source + at, length);
    }
  };
  const size_t threads =
      std::min({size / kBytesPerThread, size_t{std::thread::hardware_concurrency()}, kMostThreads});
  // Their destructors wait for them.
  std::vector<std::future<void>> helpers;
  for (size_t i = 1; i < threads; ++i)
    helpers.push_back(std::async(std::launch::async, copy_pieces));
  copy_pieces();
}

}  // namespace halfbox::addon
