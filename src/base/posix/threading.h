// Locks and the data of a thread, from the standard library. Include base/system.h for them.

#pragma once

#include <condition_variable>
#include <mutex>

#include "base/clock.h"

namespace skua {

// A lock with no rank. A static one works before every constructor; see SKUA_NEVER_DESTROYED.
using SystemMutex = std::mutex;

class SystemCondition {
 public:
  void notifyOne() { condition_.notify_one(); }
  void notifyAll() { condition_.notify_all(); }

  // The caller holds `mutex`. Returns false if the deadline has passed.
  bool wait(SystemMutex& mutex, Nanoseconds deadline);

 private:
  std::condition_variable condition_;
};

// A T for each thread that asks for one. It starts as zeros, and T::close() is called when the
// thread ends. Destructors that run later still find that the thread has none.
template <typename T>
class PerThread {
 public:
  // Null unless the thread has one.
  static T* find() noexcept { return slot_.isOpen ? &slot_.value : nullptr; }

  // Gives the thread one. Null if it cannot have one.
  static T* open() noexcept {
    if (!slot_.wasOpened) {
      thread_local const Owner owner;
    }
    return find();
  }

 private:
  struct Slot {
    T value;
    bool wasOpened;
    bool isOpen;
  };
  struct Owner {
    Owner() { slot_.wasOpened = slot_.isOpen = true; }
    ~Owner() {
      slot_.isOpen = false;
      slot_.value.close();
    }
  };

  static inline thread_local constinit Slot slot_{};
};

}  // namespace skua
