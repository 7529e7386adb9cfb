// The floating-point environment: a thread's rounding mode, its flushing of subnormal numbers, the
// exceptions that trap, and the flags of those that have occurred. The library, the driver and the
// standard containers need the default one. The application must find its own untouched.

#pragma once

namespace skua {

// Gives this thread the default environment for a scope, and then puts the previous one back.
// Inside another such scope it does nothing.
class DefaultFloatScope {
 public:
  DefaultFloatScope() noexcept;
  DefaultFloatScope(const DefaultFloatScope&) = delete;
  DefaultFloatScope& operator=(const DefaultFloatScope&) = delete;
  ~DefaultFloatScope();

 private:
  struct FloatSwitch* entered_;  // Null for an inner scope.
};

// Suspends this thread's DefaultFloatScope, if it has one, for a call of the application's code.
// What that code changes in the environment stays changed for the application.
class HostFloatScope {
 public:
  HostFloatScope() noexcept;
  HostFloatScope(const HostFloatScope&) = delete;
  HostFloatScope& operator=(const HostFloatScope&) = delete;
  ~HostFloatScope();

 private:
  struct FloatSwitch* left_;  // Null if there was no scope to suspend.
};

}  // namespace skua
