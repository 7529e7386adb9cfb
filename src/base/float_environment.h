// The floating-point environment: a thread's rounding mode, its flushing of subnormal numbers, and
// the exceptions that trap. The library, the driver and the standard containers need the default
// one. An application that has another must find it untouched, with the flags of the exceptions
// that have occurred. One that has the default pays only for a look at it.

#pragma once

#include <atomic>
#include <cfenv>
#include <cstdint>

namespace skua {

namespace detail {

#ifdef __x86_64__

inline constexpr uint32_t kFloatFlags = 0x3F;  // The exceptions that have occurred, in either unit.
inline constexpr uint32_t kDefaultSse = 0x1F80;
inline constexpr uint16_t kDefaultX87 = 0x037F;

inline bool mayHaveOtherFloats() noexcept {
  uint32_t sse = 0;
  uint16_t x87 = 0;
  asm volatile("stmxcsr %0; fnstcw %1" : "=m"(sse), "=m"(x87));
  return (sse & ~kFloatFlags) != kDefaultSse || x87 != kDefaultX87;
}

#else

inline bool mayHaveOtherFloats() noexcept { return true; }

#endif

// Whether any thread has ever been switched. Until then, none needs to look at its own state.
inline std::atomic<bool> hasSwitchedFloats{false};

// Each returns whether it switched this thread's environment.
bool switchToDefaultFloats() noexcept;
bool switchToHostFloats() noexcept;

}  // namespace detail

// For the library's own threads, which have no environment to keep.
void resetFloatEnvironment() noexcept;

// Gives this thread the default environment for a scope, and then puts the previous one back.
class DefaultFloatScope {
 public:
  DefaultFloatScope() noexcept
      : hasSwitched_(detail::mayHaveOtherFloats() && detail::switchToDefaultFloats()) {}
  DefaultFloatScope(const DefaultFloatScope&) = delete;
  DefaultFloatScope& operator=(const DefaultFloatScope&) = delete;
  ~DefaultFloatScope() {
    if (hasSwitched_) [[unlikely]] {
      detail::switchToHostFloats();
    }
  }

 private:
  const bool hasSwitched_;
};

// Undoes what a DefaultFloatScope of this thread has done, for a call of the application's code.
// What that code changes in the environment stays changed for the application.
class HostFloatScope {
 public:
  HostFloatScope() noexcept
      : hasSwitched_(detail::hasSwitchedFloats.load(std::memory_order_relaxed) &&
                     detail::switchToHostFloats()) {}
  HostFloatScope(const HostFloatScope&) = delete;
  HostFloatScope& operator=(const HostFloatScope&) = delete;
  ~HostFloatScope() {
    if (hasSwitched_) [[unlikely]] {
      detail::switchToDefaultFloats();
    }
  }

 private:
  const bool hasSwitched_;
};

// Undoes whatever is done to this thread's environment during a scope.
class KeptFloatScope {
 public:
  KeptFloatScope() noexcept { std::fegetenv(&saved_); }
  KeptFloatScope(const KeptFloatScope&) = delete;
  KeptFloatScope& operator=(const KeptFloatScope&) = delete;
  ~KeptFloatScope() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

}  // namespace skua
