// Compiles a region of a file for an instruction set. A compiler flag would apply to the whole
// file, including inline functions from other headers, and the linker might then pick those copies
// for code that runs on any processor. So include every header before the region begins.
#pragma once

#if defined(__x86_64__) || defined(_M_X64)
#define HALFBOX_X64
#elif defined(__aarch64__) || defined(_M_ARM64)
#define HALFBOX_ARM64
// Before version 16, Clang declares these intrinsics only where the whole build may use them.
#if defined(__clang__) && (__clang_major__ >= 16 || defined(__ARM_FEATURE_DOTPROD))
#define HALFBOX_DOT_PRODUCT "dotprod"
#elif defined(__GNUC__) && !defined(__clang__)
#define HALFBOX_DOT_PRODUCT "arch=armv8.2-a+dotprod"
#endif
#endif

#define HALFBOX_PRAGMA(text) _Pragma(#text)
#define HALFBOX_RESTRICT __restrict

// A tile's sums stay in registers only if all that touches them is inlined and unrolled, and if
// each tile is compiled apart from the others.
#ifdef _MSC_VER
#define HALFBOX_INLINE __forceinline
#define HALFBOX_APART __declspec(noinline)
#define HALFBOX_UNROLLED
#elif defined(HALFBOX_COMPACT)
// With a sanitizer's checks in every copy, one file would take many minutes to compile.
#define HALFBOX_INLINE inline
#define HALFBOX_APART __attribute__((noinline))
#define HALFBOX_UNROLLED
#else
#define HALFBOX_INLINE inline __attribute__((always_inline))
#define HALFBOX_APART __attribute__((noinline))
#define HALFBOX_UNROLLED HALFBOX_PRAGMA(GCC unroll 32)
#endif

namespace halfbox {

// Stops the compiler from knowing that two pointers are related.
template <class T>
HALFBOX_INLINE void hide_origin([[maybe_unused]] T*& pointer) {
#ifndef _MSC_VER
  __asm__("" : "+r"(pointer));
#endif
}

}  // namespace halfbox

// Makes a vector take its value here. GCC would otherwise regroup a long integer sum, and spill.
#if defined(__GNUC__) && !defined(__clang__) && !defined(HALFBOX_EMULATED_X86)
#define HALFBOX_SETTLE(vector) __asm__("" : "+v"(vector))
#else
#define HALFBOX_SETTLE(vector)
#endif

#if defined(__clang__) && !defined(HALFBOX_EMULATED_X86)
#define HALFBOX_BEGIN_TARGET(features) \
  HALFBOX_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define HALFBOX_END_TARGET HALFBOX_PRAGMA(clang attribute pop)
#elif defined(__GNUC__) && !defined(HALFBOX_EMULATED_X86)
#define HALFBOX_BEGIN_TARGET(features) \
  HALFBOX_PRAGMA(GCC push_options) HALFBOX_PRAGMA(GCC target(features))
#define HALFBOX_END_TARGET HALFBOX_PRAGMA(GCC pop_options)
#else
// MSVC accepts any intrinsic anywhere, and emulated ones are plain functions.
#define HALFBOX_BEGIN_TARGET(features)
#define HALFBOX_END_TARGET
#endif
