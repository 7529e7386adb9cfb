#include "base/process.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "base/undo.h"

namespace skua {

uint32_t processId() { return static_cast<uint32_t>(getpid()); }

std::string_view processName() { return program_invocation_short_name; }

uint32_t systemThreadId() { return static_cast<uint32_t>(gettid()); }

bool isMainThread() { return gettid() == getpid(); }

std::array<char, 16> systemThreadName() {
  std::array<char, 16> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  return name;
}

void setSystemThreadName(const char* name) { pthread_setname_np(pthread_self(), name); }

// std::thread::hardware_concurrency() counts those that the affinity mask forbids too.
uint32_t processorCount() {
  cpu_set_t set;
  return sched_getaffinity(0, sizeof set, &set) == 0 ? static_cast<uint32_t>(CPU_COUNT(&set)) : 1;
}

void callWithSignalsBlocked(const std::function<void()>& function) {
  sigset_t blocked;
  sigset_t previous;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) {
    sigdelset(&blocked, fault);
  }
  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  const Undo restore([&] { pthread_sigmask(SIG_SETMASK, &previous, nullptr); });
  function();
}

void callInForkedChildren(void (*function)()) { pthread_atfork(nullptr, nullptr, function); }

void callAroundForks(void (*before)(), void (*after)()) { pthread_atfork(before, after, nullptr); }

}  // namespace skua
