#include "base/thread.h"

#include <sched.h>

#include <csignal>

#include "base/process.h"

namespace skua {
namespace {

// How long join() gives a callback to return.
constexpr Nanoseconds kCallbackPatience = 500 * kMillisecond;

thread_local Thread* currentThread = nullptr;

std::atomic<uint32_t> threadsLetGo{0};

}  // namespace

Result<> Thread::start(const char* name, const RefCounted& owner, DriverWork& work, Body body,
                       void* argument) {
  owner_ = &owner;
  name_ = name;
  body_ = body;
  argument_ = argument;
  process_ = processId();

  // The application's signal handlers belong on its own threads.
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) {
    sigdelset(&all, fault);
  }
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  gate_.enrol(work);
  const int status = pthread_create(&handle_, nullptr, run, this);
  if (status != 0) {
    gate_.withdraw();
  }
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);

  if (status != 0) {
    owner_ = nullptr;
    return makeError(ErrorKind::OutOfMemory, "cannot start the thread {} (errno {})", name, status);
  }
  joinable_ = true;
  return {};
}

void* Thread::run(void* self) {
  Thread& thread = *static_cast<Thread*>(self);
  resetFloatEnvironment();
  Ref<const RefCounted> owner = std::move(thread.owner_);
  pthread_setname_np(pthread_self(), thread.name_);
  currentThread = &thread;
  thread.gate_.attach();
  thread.body_(thread.argument_);
  currentThread = nullptr;

  // A thread that was let go may hold the last reference, and then destroys the Vulkan device.
  thread.gate_.leaveAfter([&] {
    Lock lock(thread.mutex_);
    const bool wasLetGo = thread.isLetGo_;
    thread.hasEnded_ = true;
    thread.ended_.notifyAll();
    lock.unlock();
    owner = nullptr;
    threadsLetGo -= wasLetGo;
  });
  return nullptr;
}

bool Thread::isCurrent() const { return currentThread == this; }

void Thread::join() {
  // The child of a fork() has none of its parent's threads.
  if (!std::exchange(joinable_, false) || process_ != processId()) {
    return;
  }
  resumeThreadsForExit();
  Lock lock(mutex_);
  while (!hasEnded_) {
    if (isCurrent() || (!ended_.wait(lock, deadlineAfter(kCallbackPatience)) && !hasEnded_ &&
                        callbackDepth_ > 0)) {
      isLetGo_ = true;
      ++threadsLetGo;
      pthread_detach(handle_);
      return;
    }
  }
  lock.unlock();
  pthread_join(handle_, nullptr);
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

uint32_t processorCount() {
  cpu_set_t set;
  return sched_getaffinity(0, sizeof set, &set) == 0 ? static_cast<uint32_t>(CPU_COUNT(&set)) : 1;
}

}  // namespace skua
