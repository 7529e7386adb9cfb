// The library's own threads, and the mark that says one of them is inside the application's code.

#pragma once

#include <pthread.h>

#include <atomic>

#include "base/mutex.h"
#include "base/ref.h"
#include "base/result.h"

namespace skua {

class Thread {
 public:
  using Body = void (*)(void* argument);

  // Runs body(argument), with all signals blocked. The thread holds a reference to `owner`, which
  // must own this object.
  Result<> start(const char* name, const RefCounted& owner, Body body, void* argument);

  bool isCurrent() const;

  // Waits for the body to return. It lets the thread go instead when waiting could deadlock: if
  // this is the thread itself, or it stays in a callback, which may want a lock that we hold.
  void join();

 private:
  friend class CallbackScope;
  static void* run(void* self);

  Ref<const RefCounted> owner_;
  const char* name_ = nullptr;
  Body body_ = nullptr;
  void* argument_ = nullptr;
  pthread_t handle_{};
  bool joinable_ = false;
  std::atomic<int> callbackDepth_{0};

  Mutex mutex_{LockRank::Leaf};
  Condition ended_;
  bool hasEnded_ = false;
};

// Surrounds every call of an application's callback.
class CallbackScope {
 public:
  CallbackScope();
  CallbackScope(const CallbackScope&) = delete;
  CallbackScope& operator=(const CallbackScope&) = delete;
  ~CallbackScope();
};

// Identifies the calling thread. Never zero, and never reused.
uint64_t currentThreadId();

uint32_t processorCount();

}  // namespace skua
