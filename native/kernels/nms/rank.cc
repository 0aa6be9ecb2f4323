#include "kernels/nms/rank.h"

#include <algorithm>
#include <array>
#include <utility>

namespace halfbox {
namespace {

// A stable sort on the upper 32 bits, one byte at a time.
void radix_sort(std::vector<uint64_t>& entries) {
  std::array<std::array<uint32_t, 256>, 4> counts{};
  const auto digit = [](uint64_t entry, size_t pass) { return (entry >> (32 + 8 * pass)) & 0xff; };
  for (const uint64_t entry : entries) {
    for (size_t pass = 0; pass < 4; ++pass) ++counts[pass][digit(entry, pass)];
  }
  std::vector<uint64_t> sorted(entries.size());
  for (size_t pass = 0; pass < 4; ++pass) {
    auto& slots = counts[pass];
    // Scores that came from fp16 all share their lowest byte.
    if (slots[digit(entries[0], pass)] == entries.size()) continue;
    uint32_t next = 0;
    for (uint32_t& slot : slots) next += std::exchange(slot, next);
    for (const uint64_t entry : entries) sorted[slots[digit(entry, pass)]++] = entry;
    entries.swap(sorted);
  }
}

}  // namespace

std::vector<uint32_t> rank_by_score(const std::vector<Candidate>& candidates) {
  constexpr size_t kFewestWorthRadixSort = 64;
  std::vector<uint64_t> entries(candidates.size());
  for (size_t i = 0; i < entries.size(); ++i) {
    entries[i] = rank_key(candidates[i].score, static_cast<uint32_t>(i));
  }
  if (entries.size() < kFewestWorthRadixSort) {
    std::sort(entries.begin(), entries.end());
  } else {
    radix_sort(entries);
  }
  std::vector<uint32_t> positions(entries.size());
  for (size_t i = 0; i < entries.size(); ++i) positions[i] = index_of_key(entries[i]);
  return positions;
}

}  // namespace halfbox
