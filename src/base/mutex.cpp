#include "base/mutex.h"

#include <ctime>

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

Condition::Condition() {
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_init(&condition_, &attributes);
  pthread_condattr_destroy(&attributes);
}

Condition::~Condition() { pthread_cond_destroy(&condition_); }

bool Condition::wait(Lock& lock, Nanoseconds deadline) {
  Mutex& mutex = lock.mutex_;
  noteUnlocked(mutex.rank_);
  checkNoLockHeld();
  int status = 0;
  if (deadline == kForever) {
    pthread_cond_wait(&condition_, &mutex.mutex_);
  } else {
    const timespec time{.tv_sec = static_cast<time_t>(deadline / kSecond),
                        .tv_nsec = static_cast<long>(deadline % kSecond)};
    status = pthread_cond_timedwait(&condition_, &mutex.mutex_, &time);
  }
  noteLocked(mutex.rank_, false);
  return status == 0;
}

}  // namespace skua
