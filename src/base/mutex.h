// Ranked locks. A thread takes locks in increasing rank only, so they cannot deadlock; builds with
// SKUA_CHECKS verify that, and that no lock is held in a callback or while sleeping.

#pragma once

#include <cstdint>
#include <mutex>

#include "base/clock.h"
#include "base/system.h"

namespace skua {

enum class LockRank : uint8_t {
  Surface,      // one surface's swapchain
  Queue,        // the VkQueue; held across submit and present
  SharedFence,  // what has been asked of one shared fence
  QueueState,   // map states, initialisation, pending uploads; never held across a driver call
  DeviceParts,  // making a lazily created part of a device
  Timeline,     // the submissions in flight, and what waits for them
  Completion,   // what the completion thread has been asked to do
  Futures,      // an instance's future table
  Resources,    // a device's list of live resources
  Cache,        // tables of interned objects, image views; giving blocks back to the driver
  Allocator,    // device memory, descriptor sets
  Leaf,         // nothing is taken inside it
};

#if SKUA_CHECKS
void noteLocked(LockRank rank, bool mayBlock);
void noteUnlocked(LockRank rank);
void checkNoLockHeld();
#else
inline void noteLocked(LockRank, bool) {}
inline void noteUnlocked(LockRank) {}
inline void checkNoLockHeld() {}
#endif

// For a function that takes a lock only rarely, so that every call of it checks the order.
inline void checkMayLock(LockRank rank) {
  noteLocked(rank, true);
  noteUnlocked(rank);
}

// A SystemMutex with a rank.
class Mutex {
 public:
  explicit constexpr Mutex(LockRank rank) : rank_(rank) {}
  Mutex(const Mutex&) = delete;
  Mutex& operator=(const Mutex&) = delete;

  void lock() {
    noteLocked(rank_, true);
    mutex_.lock();
  }

  bool try_lock() {
    const bool locked = mutex_.try_lock();
    if (locked) {
      noteLocked(rank_, false);
    }
    return locked;
  }

  void unlock() {
    noteUnlocked(rank_);
    mutex_.unlock();
  }

 private:
  friend class Condition;

  SystemMutex mutex_;
  LockRank rank_;
};

using Lock = std::unique_lock<Mutex>;

// A condition variable for a Mutex.
class Condition {
 public:
  void notifyOne() { condition_.notifyOne(); }
  void notifyAll() { condition_.notifyAll(); }

  // Sleeps, perhaps waking for no reason. Returns false if the deadline has passed.
  bool wait(Lock& lock, Nanoseconds deadline = kForever);

 private:
  SystemCondition condition_;
};

}  // namespace skua
