// Ranked locks. A thread takes locks in increasing rank only, so they cannot deadlock; builds with
// SKUA_CHECKS verify that, and that no lock is held in a callback or while sleeping.

#pragma once

#include <pthread.h>

#include <cstdint>

#include "base/clock.h"

namespace skua {

enum class LockRank : uint8_t {
  Surface,      // one surface's swapchain
  Queue,        // the VkQueue; held across submit and present
  QueueState,   // map states, initialisation, pending uploads; never held across a driver call
  DeviceParts,  // making a lazily created part of a device
  Timeline,     // work in flight and the retire list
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

class Mutex {
 public:
  explicit constexpr Mutex(LockRank rank) : rank_(rank) {}
  Mutex(const Mutex&) = delete;
  Mutex& operator=(const Mutex&) = delete;

  void lock() {
    noteLocked(rank_, true);
    pthread_mutex_lock(&mutex_);
  }

  bool tryLock() {
    const bool locked = pthread_mutex_trylock(&mutex_) == 0;
    if (locked) {
      noteLocked(rank_, false);
    }
    return locked;
  }

  void unlock() {
    noteUnlocked(rank_);
    pthread_mutex_unlock(&mutex_);
  }

 private:
  friend class Condition;

  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  LockRank rank_;
};

// Holds a mutex for a scope, or for parts of it.
class Lock {
 public:
  struct Try {};

  explicit Lock(Mutex& mutex) : mutex_(mutex), held_(true) { mutex_.lock(); }
  Lock(Mutex& mutex, Try) : mutex_(mutex), held_(mutex.tryLock()) {}
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() {
    if (held_) {
      mutex_.unlock();
    }
  }

  bool held() const { return held_; }

  void lock() {
    mutex_.lock();
    held_ = true;
  }

  void unlock() {
    held_ = false;
    mutex_.unlock();
  }

 private:
  friend class Condition;

  Mutex& mutex_;
  bool held_;
};

class Condition {
 public:
  Condition();
  Condition(const Condition&) = delete;
  Condition& operator=(const Condition&) = delete;
  ~Condition();

  void notifyOne() { pthread_cond_signal(&condition_); }
  void notifyAll() { pthread_cond_broadcast(&condition_); }

  // Sleeps, perhaps waking for no reason. Returns false if the deadline has passed.
  bool wait(Lock& lock, Nanoseconds deadline = kForever);

 private:
  pthread_cond_t condition_{};
};

}  // namespace skua
