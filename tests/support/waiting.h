// Waiting, in tests. No test asserts how long something takes: these limits only turn a hang into
// a failure.

#pragma once

#include <cstdint>

namespace skua::test {

constexpr uint64_t kMillisecondNs = 1'000'000;
constexpr uint64_t kPatienceNs = 60'000 * kMillisecondNs;

void sleepMilliseconds(uint64_t count);

// Gives the library's threads ample time to do something that they must not do.
inline void leaveTimeForMistakes() { sleepMilliseconds(100); }

// Whether `condition` comes true before patience runs out.
template <typename Condition>
[[nodiscard]] bool eventually(Condition condition) {
  for (uint64_t waited = 0; !condition(); waited += kMillisecondNs) {
    if (waited > kPatienceNs) return false;
    sleepMilliseconds(1);
  }
  return true;
}

}  // namespace skua::test
