#include "base/exit.h"

#include <bit>
#include <mutex>
#include <new>

#include "base/float_environment.h"
#include "base/log.h"
#include "base/patience.h"
#include "base/process.h"
#include "base/system.h"

namespace skua {
namespace {

enum class ExitStage : uint8_t { Running, Finishing, Stopped, Resumed };

// It has no destructor, and the child of a fork() starts with a new one.
struct ExitState {
  std::atomic<ExitStage> stage{ExitStage::Running};
  std::atomic<Nanoseconds> graceEnd{0};
  std::atomic<bool> inheritedVulkan{false};
  std::atomic<bool> hasDriverExited{false};
  std::atomic<uint32_t> lastSteps{0};

  SystemMutex mutex;  // Held only with signals blocked, or by the exit handler.
  IntrusiveList<ExitGate> gates;

  // A fork() takes it too. Were another thread inside atexit() then, the child could never exit.
  SystemMutex registering;
};
constinit ExitState exitState;

thread_local ExitGate* currentGate = nullptr;
thread_local bool isExitingThread = false;

}  // namespace

struct ExitHandler {
  using Activity = ExitGate::Activity;

  static void run() {
    if (haveOtherThreadsEnded()) {
      return;
    }
    const DefaultFloatScope floats;
    isExitingThread = true;
    if (exitState.stage != ExitStage::Stopped) {
      exitState.stage = ExitStage::Finishing;
      finishWork();
      exitState.graceEnd = kForever;
      exitState.stage = ExitStage::Stopped;
      awaitSteps();
    }
    exitState.graceEnd = deadlineAfter(patience::kProcessEnd);
  }

  // Whether test(gate) holds for a thread other than this one.
  template <typename Test>
  static bool anyOtherThread(Test test) {
    const std::lock_guard lock(exitState.mutex);
    for (ExitGate* gate = exitState.gates.front(); gate; gate = exitState.gates.after(*gate)) {
      if (gate != currentGate && test(*gate)) {
        return true;
      }
    }
    return false;
  }

  static void finishWork() {
    writeHeldLines();
    // When a callback calls exit(), its thread's work is left to this handler.
    DriverWork* own = currentGate && currentGate->activity_ == Activity::InCallback
                          ? currentGate->work_
                          : nullptr;
    const auto isBusy = [](const ExitGate& gate) {
      return gate.work_->isUnfinished() || gate.activity_ != Activity::Resting;
    };
    for (const Nanoseconds deadline = deadlineAfter(patience::kWorkAtExit); now() < deadline;) {
      if (own && own->isUnfinished()) {
        own->advance();
      } else if (!anyOtherThread(isBusy)) {
        return;
      }
      sleepFor(kMillisecond);
    }
  }

  static void awaitSteps() {
    const Nanoseconds start = now();
    const auto isInStep = [&](const ExitGate& gate) {
      const bool compiles = gate.work_->kind() == DriverWork::Kind::Compiler;
      return gate.activity_ == Activity::Working &&
             now() - start < (compiles ? patience::kCompileAtExit : patience::kGpuStepAtExit);
    };
    while (anyOtherThread(isInStep) ||
           (exitState.lastSteps != 0 && now() - start < patience::kGpuStepAtExit)) {
      sleepFor(kMillisecond);
    }
  }
};

namespace {

// On Windows a driver is a DLL, whose destructors run after every exit handler. And there exit()
// holds a lock that blocks any other thread that registers a handler.
constexpr bool kDriverHasExitHandlers = kSystem != System::Windows;

// Exit handlers run last to first, and a driver registers more of its own as it first uses its
// parts. So the handler is registered again at the 1st, 2nd, 4th, 8th... of each kind of event,
// which keeps it near the front with few entries.
void registerAgain(std::atomic<uint64_t>& events) {
  if (std::has_single_bit(events.fetch_add(1, std::memory_order_relaxed) + 1)) {
    const std::lock_guard lock(exitState.registering);
    callAtExit(ExitHandler::run);
  }
}

void watchMainThread() { callFirstAtExit(ExitHandler::run); }

// The main thread may never call the library, but it is usually the one that loads it.
const struct LoadingThreadWatch {
  LoadingThreadWatch() { watchMainThread(); }
} loadingThreadWatch;

void startForkedChild() {
  new (&exitState) ExitState;
  exitState.inheritedVulkan = true;
  currentGate = nullptr;
  isExitingThread = false;
  watchMainThread();
}

void resumeThreads() {
  ExitStage stopped = ExitStage::Stopped;
  if (exitState.stage.compare_exchange_strong(stopped, ExitStage::Resumed) &&
      (kDriverHasExitHandlers || isExitingThread)) {
    callAtExit(ExitHandler::run);
  }
}

}  // namespace

void watchForExit() noexcept {
  static std::atomic<uint64_t> calls{0};
  static std::atomic<bool> hasBeenCalled{false};
  if (!hasBeenCalled.exchange(true)) {
    callInForkedChildren(startForkedChild);
    callAroundForks([] { exitState.registering.lock(); }, [] { exitState.registering.unlock(); });
    if (kDriverHasExitHandlers) {
      callAtExit([] { exitState.hasDriverExited = true; });
    }
  }
  exitState.inheritedVulkan = false;
  // On Windows exit() may begin just after this test, and would block the caller for good. A thread
  // of the library's may hold a lock that a destructor needs, so it leaves this to the program's.
  if (kDriverHasExitHandlers || (!isExiting() && !currentGate)) {
    registerAgain(calls);
  }
  watchMainThread();
}

void noteGpuFinishedWork() noexcept {
  static std::atomic<uint64_t> calls{0};
  if (kDriverHasExitHandlers) {
    registerAgain(calls);
  }
}

bool isExiting() noexcept { return exitState.stage != ExitStage::Running; }

bool hasDriverExited() noexcept { return exitState.hasDriverExited; }

bool isExitingAlone() noexcept {
  if constexpr (kSystem == System::Windows) {
    return haveOtherThreadsEnded();
  }
  return isExiting() && exitState.inheritedVulkan;
}

void resumeThreadsForExit() noexcept {
  if (isExiting() && isExitingThread) [[unlikely]] {
    resumeThreads();
  }
}

// ---- ExitGate ----

void ExitGate::enrol(DriverWork& work) noexcept {
  watchForExit();
  work_ = &work;
  const std::lock_guard lock(exitState.mutex);
  exitState.gates.pushBack(*this);
}

void ExitGate::withdraw() noexcept {
  const std::lock_guard lock(exitState.mutex);
  unlink();
}

void ExitGate::attach() noexcept { currentGate = this; }

// The thread writes its activity and then reads the stage, and the handler does the opposite. So
// either the thread stops, or the handler waits for it.
void ExitGate::pass(Activity next) noexcept {
  static std::atomic<uint64_t> events[2][3];  // By the kind of work, and by the activity.
  if (kDriverHasExitHandlers) {
    registerAgain(events[static_cast<size_t>(work_->kind())][static_cast<size_t>(next)]);
  }

  const Activity previous = activity_.exchange(next);
  if (next != Activity::Resting && isExiting() && !isExitingThread) [[unlikely]] {
    waitUntilResumed(previous == Activity::InCallback || next == Activity::InCallback);
    activity_ = next;
  }
}

void ExitGate::waitUntilResumed(bool isAtCallback) noexcept {
  for (;; sleepFor(kMillisecond)) {
    activity_ = Activity::Working;
    const ExitStage stage = exitState.stage;
    if (stage == ExitStage::Resumed) {
      return;
    }
    if (stage == ExitStage::Finishing && work_->isUnfinished()) {
      work_->advance();
    }
    activity_ = Activity::Resting;
    if (stage == ExitStage::Stopped && now() > exitState.graceEnd &&
        (isAtCallback || work_->isAwaited())) {
      resumeThreads();
    }
  }
}

void ExitGate::beginLastStep() noexcept {
  pass(Activity::Working);
  ++exitState.lastSteps;
  withdraw();
  currentGate = nullptr;
}

void ExitGate::endLastStep() noexcept { --exitState.lastSteps; }

}  // namespace skua
