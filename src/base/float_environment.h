// The floating-point environment: a thread's rounding mode, its flushing of subnormal numbers, and
// the exceptions that trap. The library, the driver and the standard containers need the default
// one. An application that has another must find it untouched, with the flags of the exceptions
// that have occurred. One that has the default pays only for a look at it.

#pragma once

#include <atomic>
#include <cfenv>
#include <cstdint>

#include "base/compiler.h"

namespace skua {

namespace detail {

#if SKUA_X86_64

// The x87 unit's two highest precisions both count as the default: a thread starts with one on
// Windows and with the other elsewhere.
inline bool isDefaultX87(uint16_t control) noexcept {
  return (control | 0x0100) == x86::kDefaultX87;
}

inline bool isDefaultSse(uint32_t value) noexcept {
  return (value & ~x86::kFloatFlags) == x86::kDefaultSse;
}

inline bool mayHaveOtherFloats() noexcept {
  return !isDefaultSse(x86::readSse()) || !isDefaultX87(x86::readX87Control());
}

#elif SKUA_ARM64

inline bool mayHaveOtherFloats() noexcept { return arm64::readFloatControl() != 0; }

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
