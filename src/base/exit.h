// Keeps the library's threads out of the driver, and out of the application's callbacks, while
// exit() runs destructors.
//
// An exit handler that runs before the driver's takes the threads through these stages:
//
// - Finishing: each thread stops before its next step or callback. Stopped threads still complete
//   what the driver has been given, for a limited time. That leaves the driver's own threads idle,
//   and lets a later destructor wait for that work without calling the driver.
// - Stopped: the handler waits for the steps that are under way, and returns.
// - Resumed: a destructor needs the threads, so they run again. The handler is registered anew, and
//   stops them when that destructor has returned.
//
// The handler polls, and takes no lock that an API call holds, because programs call exit() from
// signal handlers.

#pragma once

#include <atomic>

#include "base/clock.h"
#include "base/intrusive_list.h"
#include "base/system.h"

namespace skua {

// Registers the exit handler. Call it after the driver has been loaded or has made a device.
void watchForExit() noexcept;

// Call it when a submission has finished, before the program can learn of that. A driver that
// compiles shaders as it first runs them has registered destructors meanwhile, so the 1st, 2nd,
// 4th, 8th... call registers the exit handler again.
void noteGpuFinishedWork() noexcept;

bool isExiting() noexcept;

// Whether exit() has got as far as the destructors that the driver registered when it was loaded.
bool hasDriverExited() noexcept;

// Whether the process is exiting without the threads and the driver that a release would wait for.
// That is so in the child of a fork(), whose Vulkan objects are its parent's, and on Windows in the
// destructors of a DLL.
bool isExitingAlone() noexcept;

// Why a call fails then.
inline constexpr const char* kExitingAlone =
    kSystem == System::Windows ? "the process is exiting, and Windows has ended its other threads"
                               : "the object belongs to the parent of this process";

// Call it before relying on the library's threads. If the caller is a destructor that exit() runs,
// they resume.
void resumeThreadsForExit() noexcept;

// The work of one or more threads, as the exit handler sees it.
class DriverWork {
 public:
  enum class Kind : uint8_t { Gpu, Compiler };

  virtual Kind kind() const noexcept = 0;
  // Whether the GPU or the compiler has something left to do. It takes no lock.
  virtual bool isUnfinished() const noexcept = 0;
  // Does some of that, and leaves the callbacks for later.
  virtual void advance() noexcept = 0;
  // Whether the application could be waiting for the threads.
  virtual bool isAwaited() noexcept = 0;

 protected:
  ~DriverWork() = default;
};

// The point at which exit() stops one thread.
class ExitGate : public ListNode<ExitGate> {
 public:
  enum class Activity : uint8_t { Resting, Working, InCallback };

  // Called before the thread starts, and undone by withdraw() if it does not.
  void enrol(DriverWork& work) noexcept;
  void withdraw() noexcept;

  // The thread itself calls the rest, with no lock held.

  void attach() noexcept;
  // Says what the thread does from now on. Unless that is resting, exit() may stop it here.
  void pass(Activity next) noexcept;

  // Does the thread's last step, which may free this object.
  template <typename Step>
  void leaveAfter(Step step) noexcept {
    beginLastStep();
    step();
    endLastStep();
  }

 private:
  friend struct ExitHandler;

  void waitUntilResumed(bool isAtCallback) noexcept;
  void beginLastStep() noexcept;
  static void endLastStep() noexcept;

  DriverWork* work_ = nullptr;
  std::atomic<Activity> activity_{Activity::Resting};
};

}  // namespace skua
