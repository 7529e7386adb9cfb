// Locks and the data of a thread, from Windows itself. Include base/system.h for them, and see
// posix/threading.h for what they promise.
//
// MinGW's std::mutex allocates, has a destructor and times its waits by the calendar. And MinGW
// frees a thread_local object before it runs that object's destructor.

#pragma once

#include <cstdint>
#include <new>

#include "base/clock.h"

namespace skua {

class SystemMutex {
 public:
  constexpr SystemMutex() = default;
  SystemMutex(const SystemMutex&) = delete;
  SystemMutex& operator=(const SystemMutex&) = delete;

  void lock() noexcept;
  bool try_lock() noexcept;
  void unlock() noexcept;

 private:
  friend class SystemCondition;
  void* lock_ = nullptr;  // An SRWLOCK.
};

class SystemCondition {
 public:
  constexpr SystemCondition() = default;
  SystemCondition(const SystemCondition&) = delete;
  SystemCondition& operator=(const SystemCondition&) = delete;

  void notifyOne() noexcept;
  void notifyAll() noexcept;
  bool wait(SystemMutex& mutex, Nanoseconds deadline) noexcept;

 private:
  void* condition_ = nullptr;  // A CONDITION_VARIABLE.
};

// A pointer for each thread, in fibre-local storage. `close` gets it when the thread ends.
class ThreadSlot {
 public:
  explicit ThreadSlot(void (*close)(void*)) noexcept;

  void* get() const noexcept;
  bool set(void* value) const noexcept;

 private:
  uint32_t index_;
};

template <typename T>
class PerThread {
 public:
  static T* find() noexcept { return static_cast<T*>(slot().get()); }

  static T* open() noexcept {
    T* value = new (std::nothrow) T{};
    if (!slot().set(value)) {
      delete value;
      return nullptr;
    }
    return value;
  }

 private:
  static const ThreadSlot& slot() noexcept {
    static const ThreadSlot only([](void* value) {
      // DeleteFiber() calls this on its caller's fibre, whose slot holds another value.
      if (slot().get() == value) {
        slot().set(nullptr);
      }
      static_cast<T*>(value)->close();
      delete static_cast<T*>(value);
    });
    return only;
  }
};

}  // namespace skua
