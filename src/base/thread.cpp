#include "base/thread.h"

#include <sched.h>

#include <csignal>

namespace skua {
namespace {

// How long join() gives a callback to return.
constexpr Nanoseconds kCallbackPatience = 500 * kMillisecond;

thread_local Thread* currentThread = nullptr;

}  // namespace

Result<> Thread::start(const char* name, const RefCounted& owner, Body body, void* argument) {
  owner_ = &owner;
  name_ = name;
  body_ = body;
  argument_ = argument;

  // The application's signal handlers belong on its own threads.
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) {
    sigdelset(&all, fault);
  }
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  const int status = pthread_create(&handle_, nullptr, run, this);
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
  const Ref<const RefCounted> owner = std::move(thread.owner_);
  pthread_setname_np(pthread_self(), thread.name_);
  currentThread = &thread;
  thread.body_(thread.argument_);
  currentThread = nullptr;

  const Lock lock(thread.mutex_);
  thread.hasEnded_ = true;
  thread.ended_.notifyAll();
  return nullptr;
}

bool Thread::isCurrent() const { return currentThread == this; }

void Thread::join() {
  if (!std::exchange(joinable_, false)) {
    return;
  }
  Lock lock(mutex_);
  while (!hasEnded_) {
    if (isCurrent() ||
        (!ended_.wait(lock, deadlineAfter(kCallbackPatience)) && callbackDepth_ > 0)) {
      pthread_detach(handle_);
      return;
    }
  }
  lock.unlock();
  pthread_join(handle_, nullptr);
}

CallbackScope::CallbackScope() {
  checkNoLockHeld();
  if (currentThread) {
    ++currentThread->callbackDepth_;
  }
}

CallbackScope::~CallbackScope() {
  if (currentThread) {
    --currentThread->callbackDepth_;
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
