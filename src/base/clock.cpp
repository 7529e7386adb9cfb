#include "base/clock.h"

#include <ctime>

namespace skua {

Nanoseconds now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return Nanoseconds(time.tv_sec) * kSecond + Nanoseconds(time.tv_nsec);
}

Nanoseconds deadlineAfter(Nanoseconds timeout) {
  const Nanoseconds start = now();
  return timeout > kForever - start ? kForever : start + timeout;
}

void sleepFor(Nanoseconds duration) {
  const timespec time{.tv_sec = static_cast<time_t>(duration / kSecond),
                      .tv_nsec = static_cast<long>(duration % kSecond)};
  nanosleep(&time, nullptr);
}

}  // namespace skua
