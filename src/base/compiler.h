// All that Skua asks of a compiler beyond standard C++, in the forms of GCC and Clang, and of MSVC.
//
// SKUA_INLINE    For the few functions whose call would cost as much as their work.
// SKUA_NOINLINE  Keeps a function's code and stack frame out of its callers'. The WGSL compiler's
//                bound on its stack relies on that.
// SKUA_COLD      For a function that runs only when something has gone wrong.

#pragma once

#include <cstdint>

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#define SKUA_MSVC 1
#define SKUA_INLINE __forceinline
#define SKUA_NOINLINE __declspec(noinline)
#define SKUA_COLD
#else
#define SKUA_MSVC 0
#define SKUA_INLINE [[gnu::always_inline]] inline
#define SKUA_NOINLINE [[gnu::noinline]]
#define SKUA_COLD [[gnu::cold]]
#endif

// All three compilers have these, which give the caller's place as a default argument.
#define SKUA_CALLER_FILE __builtin_FILE()
#define SKUA_CALLER_LINE __builtin_LINE()

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define SKUA_X86_64 1
#else
#define SKUA_X86_64 0
#endif

#if defined(__aarch64__) || defined(_M_ARM64)
#define SKUA_ARM64 1
#else
#define SKUA_ARM64 0
#endif

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SKUA_ADDRESS_SANITIZER
#endif
#endif

namespace skua {

// AddressSanitizer sees a use after free only if it knows that the memory is free. So code that
// keeps freed memory for later stands aside in such a build.
#if defined(SKUA_ADDRESS_SANITIZER) || defined(__SANITIZE_ADDRESS__)
inline constexpr bool kAddressSanitizer = true;
#else
inline constexpr bool kAddressSanitizer = false;
#endif

// For the end of a function whose switch returns in every case.
[[noreturn]] SKUA_INLINE void assumeUnreachable() {
#if SKUA_MSVC
  __assume(false);
#else
  __builtin_unreachable();
#endif
}

SKUA_INLINE void prefetchLine(const void* address) {
#if !SKUA_MSVC
  __builtin_prefetch(address);
#elif SKUA_X86_64
  _mm_prefetch(static_cast<const char*>(address), _MM_HINT_T0);
#else
  __prefetch(address);
#endif
}

// The registers that hold the floating-point environment of x86-64: see float_environment.h.
#if SKUA_X86_64
namespace x86 {

inline constexpr uint32_t kFloatFlags = 0x3F;  // The exceptions that have occurred, in either unit.
inline constexpr uint32_t kDefaultSse = 0x1F80;
inline constexpr uint16_t kDefaultX87 = 0x037F;

#if SKUA_MSVC

inline uint32_t readSse() { return _mm_getcsr(); }
inline void writeSse(uint32_t value) { _mm_setcsr(value); }

// MSVC's code makes no use of the x87 unit.
inline uint16_t readX87Control() { return kDefaultX87; }
inline uint16_t readX87Status() { return 0; }
inline void writeX87(uint16_t, uint16_t) {}

#else

inline uint32_t readSse() {
  uint32_t value;
  asm volatile("stmxcsr %0" : "=m"(value));
  return value;
}

inline void writeSse(uint32_t value) { asm volatile("ldmxcsr %0" : : "m"(value)); }

inline uint16_t readX87Control() {
  uint16_t value;
  asm volatile("fnstcw %0" : "=m"(value));
  return value;
}

inline uint16_t readX87Status() {
  uint16_t value;
  asm volatile("fnstsw %0" : "=m"(value));
  return value;
}

// The status word can be written only together with the rest.
inline void writeX87(uint16_t control, uint16_t status) {
  uint16_t words[14];
  asm volatile("fnstenv %0" : "=m"(words));
  words[0] = control;
  words[2] = static_cast<uint16_t>((words[2] & ~kFloatFlags) | (status & kFloatFlags));
  asm volatile("fldenv %0" : : "m"(words));
}

#endif

}  // namespace x86
#endif

#if SKUA_ARM64
namespace arm64 {

// The register with the rounding mode, the flushing of subnormal numbers and the enabled traps.
inline uint64_t readFloatControl() {
#if SKUA_MSVC
  return _ReadStatusReg(ARM64_FPCR);
#else
  uint64_t value;
  asm volatile("mrs %0, fpcr" : "=r"(value));
  return value;
#endif
}

}  // namespace arm64
#endif

}  // namespace skua

// For a static that has a lock. A program's own statics may use the library after the library's are
// destroyed, and on macOS libc++ throws if a mutex is locked then. GCC's mutex has no destructor.
#ifdef __clang__
#define SKUA_NEVER_DESTROYED [[clang::no_destroy]]
#else
#define SKUA_NEVER_DESTROYED
#endif
