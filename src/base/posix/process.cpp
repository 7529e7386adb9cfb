#include "base/process.h"

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "base/posix/main_thread.h"
#include "base/undo.h"

namespace skua {

uint32_t processId() { return static_cast<uint32_t>(getpid()); }

std::array<char, 16> systemThreadName() {
  std::array<char, 16> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  return name;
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

void callAtExit(void (*function)()) { std::atexit(function); }

// The main thread's thread_local objects are destroyed only by exit(), and before any handler runs.
// The library's own threads get no sentinel: making one takes the dynamic loader's lock, which
// a plug-in's constructor holds while it waits for them.
void callFirstAtExit(void (*function)()) {
  struct Sentinel {
    void (*function)();
    ~Sentinel() { function(); }
  };
  if (isMainThread()) {
    thread_local const Sentinel sentinel{function};
  }
}

bool haveOtherThreadsEnded() noexcept { return false; }

void callInForkedChildren(void (*function)()) { pthread_atfork(nullptr, nullptr, function); }

void callAroundForks(void (*before)(), void (*after)()) { pthread_atfork(before, after, nullptr); }

}  // namespace skua
