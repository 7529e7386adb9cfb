#include "base/clock.h"

#include <chrono>
#include <thread>

namespace skua {

Nanoseconds now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Nanoseconds deadlineAfter(Nanoseconds timeout) {
  const Nanoseconds start = now();
  return timeout > kForever - start ? kForever : start + timeout;
}

void sleepFor(Nanoseconds duration) {
  std::this_thread::sleep_for(std::chrono::nanoseconds(duration));
}

}  // namespace skua
