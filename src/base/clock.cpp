#include "base/clock.h"

#include <chrono>

namespace skua {

Nanoseconds now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Nanoseconds deadlineAfter(Nanoseconds timeout) {
  const Nanoseconds start = now();
  return timeout > kForever - start ? kForever : start + timeout;
}

}  // namespace skua
