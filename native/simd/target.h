// Compiles a region of a file for an instruction set. A compiler flag would apply to the whole
// file, including inline functions from other headers, and the linker might then pick those copies
// for code that runs on any processor. So include every header before the region begins.
#pragma once

#if defined(__x86_64__) || defined(_M_X64)
#define HALFBOX_X64
#elif defined(__aarch64__) || defined(_M_ARM64)
#define HALFBOX_ARM64
#endif

#define HALFBOX_PRAGMA(text) _Pragma(#text)

#if defined(__clang__)
#define HALFBOX_BEGIN_TARGET(features) \
  HALFBOX_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define HALFBOX_END_TARGET HALFBOX_PRAGMA(clang attribute pop)
#elif defined(__GNUC__)
#define HALFBOX_BEGIN_TARGET(features) \
  HALFBOX_PRAGMA(GCC push_options) HALFBOX_PRAGMA(GCC target(features))
#define HALFBOX_END_TARGET HALFBOX_PRAGMA(GCC pop_options)
#else
// MSVC accepts any intrinsic anywhere.
#define HALFBOX_BEGIN_TARGET(features)
#define HALFBOX_END_TARGET
#endif
