#include "base/mutex.h"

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

bool Condition::wait(Lock& lock, Nanoseconds deadline) {
  Mutex& mutex = *lock.mutex();
  noteUnlocked(mutex.rank_);
  checkNoLockHeld();
  const bool isInTime = condition_.wait(mutex.mutex_, deadline);
  noteLocked(mutex.rank_, false);
  return isInTime;
}

}  // namespace skua
