#include "backends/dispatch.h"

#include <atomic>
#include <cstdlib>

#include "base/error.h"
#include "kernels/vector_loops.h"
#include "simd/target.h"

#if defined(HALFBOX_X64) && !defined(_MSC_VER)
#include <cpuid.h>
#endif

#if defined(HALFBOX_ARM64) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace halfbox {
namespace {

#ifdef HALFBOX_X64
struct CpuidLeaf {
  uint32_t eax, ebx, ecx, edx;
};

CpuidLeaf cpuid(int leaf, int subleaf = 0) {
  CpuidLeaf result{};
#ifdef _MSC_VER
  __cpuidex(reinterpret_cast<int*>(&result), leaf, subleaf);
#else
  __cpuid_count(leaf, subleaf, result.eax, result.ebx, result.ecx, result.edx);
#endif
  return result;
}

// The register files that the operating system saves across a context switch.
uint32_t saved_registers() {
#ifdef _MSC_VER
  return static_cast<uint32_t>(_xgetbv(0));
#else
  uint32_t low = 0;
  uint32_t high = 0;
  __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
#endif
}

bool has_all(uint32_t value, uint32_t bits) { return (value & bits) == bits; }

bool supports_avx2() {
  constexpr uint32_t kFmaXsaveAvxF16c = 1U << 12 | 1U << 27 | 1U << 28 | 1U << 29;
  constexpr uint32_t kYmmState = 0x06;
  constexpr uint32_t kAvx2 = 1U << 5;
  return cpuid(0).eax >= 7 && has_all(cpuid(1).ecx, kFmaXsaveAvxF16c) &&
         has_all(saved_registers(), kYmmState) && has_all(cpuid(7).ebx, kAvx2);
}

bool supports_avx512() {
  constexpr uint32_t kZmmState = 0xe0;
  constexpr uint32_t kFoundationBwVl = 1U << 16 | 1U << 30 | 1U << 31;
  return supports_avx2() && has_all(saved_registers(), kZmmState) &&
         has_all(cpuid(7).ebx, kFoundationBwVl);
}

InstructionSet detect_avx2(const char* name) {
  if (!supports_avx2()) return {name, false, &kAvx2Loops};
  const bool has_vnni = cpuid(7).eax >= 1 && has_all(cpuid(7, 1).eax, 1U << 4);
  // Zen 1 and 2, and Hygon's copy of Zen 1, have one integer multiplier beside their two for
  // floats.
  const uint32_t extended_family = cpuid(1).eax >> 20 & 0xff;
  const bool is_early_zen = extended_family == 8 || extended_family == 9;
  return {name, true, has_vnni ? &kAvx2VnniLoops : &kAvx2Loops, !is_early_zen};
}

// Without VNNI, an integer product and its sum take both of the ports that floats would.
InstructionSet detect_avx512(const char* name) {
  const bool has_vnni = supports_avx512() && has_all(cpuid(7).ecx, 1U << 11);
  return {name, supports_avx512(), has_vnni ? &kAvx512VnniLoops : &kAvx512Loops, has_vnni};
}
#endif

#ifdef HALFBOX_ARM64
const VectorLoops* neon_loops() {
#if defined(HALFBOX_DOT_PRODUCT) && defined(__APPLE__)
  return &kNeonDotLoops;
#elif defined(HALFBOX_DOT_PRODUCT) && defined(__linux__)
  return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0 ? &kNeonDotLoops : &kNeonLoops;
#else
  return &kNeonLoops;
#endif
}
#endif

std::vector<InstructionSet> detect_instruction_sets() {
  InstructionSet avx512{"avx512", false, nullptr};
  InstructionSet avx2{"avx2", false, nullptr};
  InstructionSet neon{"neon", false, nullptr};
#if defined(HALFBOX_EMULATED_X86)
  return {{"avx512", true, &kAvx512Loops},
          {"avx512 with VNNI", true, &kAvx512VnniLoops},
          {"avx2 with VNNI", true, &kAvx2VnniLoops},
          {"scalar", true, nullptr}};
#elif defined(HALFBOX_X64)
  avx512 = detect_avx512(avx512.name);
  avx2 = detect_avx2(avx2.name);
#elif defined(HALFBOX_ARM64)
  neon = {neon.name, true, neon_loops()};
#endif
  return {avx512, avx2, neon, {"scalar", true, nullptr}};
}

// An empty name finds the fastest.
const InstructionSet& find_supported(const std::string& name, const char* named_by) {
  std::string supported;
  for (const InstructionSet& set : instruction_sets()) {
    if (!set.supported) continue;
    if (name.empty() || name == set.name) return set;
    supported += join(supported.empty() ? "" : ", ", set.name);
  }
  throw Error("UNSUPPORTED_INSTRUCTION_SET",
              join(named_by, " is '", name, "', but this processor runs only ", supported));
}

std::atomic<const InstructionSet*> active{nullptr};

}  // namespace

const std::vector<InstructionSet>& instruction_sets() {
  // Never destroyed, since a kernel may still be running while the process exits.
  static const auto* sets = new std::vector<InstructionSet>(detect_instruction_sets());
  return *sets;
}

const InstructionSet& active_instruction_set() {
  if (!active) {
    constexpr const char* kVariable = "HALFBOX_INSTRUCTION_SET";
    const char* name = std::getenv(kVariable);
    const InstructionSet* unset = nullptr;
    active.compare_exchange_strong(unset, &find_supported(name ? name : "", kVariable));
  }
  return *active;
}

void force_instruction_set(const std::string& name) {
  active = &find_supported(name, "the instruction set");
}

}  // namespace halfbox
