#include "base/mutex.h"

#include <algorithm>

#include "base/check.h"

namespace skua {

#if SKUA_CHECKS
namespace {

thread_local uint32_t heldRanks = 0;

uint32_t bitOf(LockRank rank) { return 1u << static_cast<uint32_t>(rank); }

}  // namespace

void noteLocked(LockRank rank, bool mayBlock) {
  SKUA_CHECK(!mayBlock || heldRanks < bitOf(rank));
  heldRanks |= bitOf(rank);
}

void noteUnlocked(LockRank rank) { heldRanks &= ~bitOf(rank); }

void checkNoLockHeld() { SKUA_CHECK(heldRanks == 0); }
#endif

// An endless wait has a deadline too, over a century away. The plain wait() would need libstdc++ 12
// at run time, and programs such as Anaconda's Python bring an older one.
bool Condition::wait(Lock& lock, Nanoseconds deadline) {
  constexpr Nanoseconds kLatest = INT64_MAX / 2;
  const std::chrono::steady_clock::time_point time(
      std::chrono::nanoseconds(std::min(deadline, kLatest)));

  Mutex& mutex = *lock.mutex();
  noteUnlocked(mutex.rank_);
  checkNoLockHeld();
  std::unique_lock inner(mutex.mutex_, std::adopt_lock);
  const std::cv_status status = condition_.wait_until(inner, time);
  inner.release();
  noteLocked(mutex.rank_, false);
  return status == std::cv_status::no_timeout;
}

}  // namespace skua
