// The library's own threads, and the marks that say what one of them is doing.

#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "base/exit.h"
#include "base/float_environment.h"
#include "base/mutex.h"
#include "base/ref.h"
#include "base/result.h"

namespace skua {

class Thread {
 public:
  // Runs body(), with all signals blocked and the default floating-point environment. The
  // thread holds a reference to `owner`, which must own this object and `work`. The body calls the
  // driver and the application only inside a WorkStep.
  Result<> start(const char* name, const RefCounted& owner, DriverWork& work,
                 std::function<void()> body);

  bool isCurrent() const;

  // Waits for the body to return, and must be called once the thread has started. It lets the
  // thread go instead when waiting could deadlock: if this is the thread itself, or it stays in a
  // callback, which may want a lock that we hold.
  void join();

  // Whether the caller is one of the library's threads.
  static bool isCalling();
  // Whether a thread that join() let go is still running.
  static bool anyIsLetGo();

 private:
  friend class CallbackScope;
  friend class WorkStep;
  void run(const char* name);

  Ref<const RefCounted> owner_;
  std::function<void()> body_;
  std::thread thread_;
  uint32_t process_ = 0;  // The process that started it.
  ExitGate gate_;
  std::atomic<int> callbackDepth_{0};

  Mutex mutex_{LockRank::Leaf};
  Condition ended_;
  bool hasEnded_ = false;
  bool isLetGo_ = false;
};

// Surrounds what one of the library's threads does between two sleeps. Once the process is exiting,
// the thread stops here, so no lock may be held. Steps do not nest.
class WorkStep {
 public:
  WorkStep();
  WorkStep(const WorkStep&) = delete;
  WorkStep& operator=(const WorkStep&) = delete;
  ~WorkStep();
};

// Surrounds every call of an application's callback.
class CallbackScope {
 public:
  CallbackScope();
  CallbackScope(const CallbackScope&) = delete;
  CallbackScope& operator=(const CallbackScope&) = delete;
  ~CallbackScope();

 private:
  const HostFloatScope floats_;
};

// Identifies the calling thread. Never zero, and never reused.
uint64_t currentThreadId();

}  // namespace skua
