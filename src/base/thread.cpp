#include "base/thread.h"

#include <memory>
#include <system_error>

#include "base/patience.h"
#include "base/process.h"
#include "base/undo.h"

namespace skua {
namespace {

thread_local Thread* currentThread = nullptr;

std::atomic<uint32_t> threadsLetGo{0};

}  // namespace

Result<> Thread::start(const char* name, const RefCounted& owner, DriverWork& work,
                       std::function<void()> body) {
  body_ = std::move(body);
  process_ = processId();
  try {
    // The application's signal handlers belong on its own threads.
    callWithSignalsBlocked([&] {
      owner_ = &owner;
      gate_.enrol(work);
      Undo giveUp([&] {
        gate_.withdraw();
        owner_ = nullptr;
      });
      thread_ = std::thread([this, name] { run(name); });
      giveUp.dismiss();
    });
  } catch (const std::system_error& error) {
    return makeError(ErrorKind::OutOfMemory, "cannot start the thread {} (errno {})", name,
                     error.code().value());
  }
  return {};
}

void Thread::run(const char* name) {
  resetFloatEnvironment();
  Ref<const RefCounted> owner = std::move(owner_);
  setSystemThreadName(name);
  currentThread = this;
  gate_.attach();
  body_();
  currentThread = nullptr;

  // A thread that was let go may hold the last reference, and then destroys the Vulkan device.
  gate_.leaveAfter([&] {
    Lock lock(mutex_);
    const bool wasLetGo = isLetGo_;
    hasEnded_ = true;
    ended_.notifyAll();
    lock.unlock();
    owner = nullptr;
    threadsLetGo -= wasLetGo;
  });
}

bool Thread::isCurrent() const { return currentThread == this; }

void Thread::join() {
  if (!thread_.joinable()) {
    return;
  }
  // The child of a fork() has none of its parent's threads, so it can neither join nor detach one.
  if (process_ != processId()) {
    std::construct_at(&thread_);
    return;
  }
  resumeThreadsForExit();
  Lock lock(mutex_);
  while (!hasEnded_) {
    if (isCurrent() || (!ended_.wait(lock, deadlineAfter(patience::kThreadInCallback)) &&
                        !hasEnded_ && callbackDepth_ > 0)) {
      isLetGo_ = true;
      ++threadsLetGo;
      thread_.detach();
      return;
    }
  }
  lock.unlock();
  thread_.join();
}

bool Thread::isCalling() { return currentThread != nullptr; }

bool Thread::anyIsLetGo() { return threadsLetGo != 0; }

WorkStep::WorkStep() {
  checkNoLockHeld();
  currentThread->gate_.pass(ExitGate::Activity::Working);
}

WorkStep::~WorkStep() { currentThread->gate_.pass(ExitGate::Activity::Resting); }

CallbackScope::CallbackScope() {
  checkNoLockHeld();
  if (currentThread) {
    if (currentThread->callbackDepth_ == 0) {
      currentThread->gate_.pass(ExitGate::Activity::InCallback);
    }
    ++currentThread->callbackDepth_;
  }
}

CallbackScope::~CallbackScope() {
  if (currentThread && --currentThread->callbackDepth_ == 0) {
    resetFloatEnvironment();
    currentThread->gate_.pass(ExitGate::Activity::Working);
  }
}

uint64_t currentThreadId() {
  static std::atomic<uint64_t> lastId{0};
  thread_local uint64_t id = 0;
  if (id == 0) [[unlikely]] {
    id = ++lastId;
  }
  return id;
}

}  // namespace skua
