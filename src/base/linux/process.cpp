#include "base/process.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <cerrno>

#include "base/posix/main_thread.h"

namespace skua {

std::string_view processName() { return program_invocation_short_name; }

uint32_t systemThreadId() { return static_cast<uint32_t>(gettid()); }

bool isMainThread() { return gettid() == getpid(); }

void setSystemThreadName(const char* name) { pthread_setname_np(pthread_self(), name); }

// std::thread::hardware_concurrency() counts those that the affinity mask forbids too.
uint32_t processorCount() {
  cpu_set_t set;
  return sched_getaffinity(0, sizeof set, &set) == 0 ? static_cast<uint32_t>(CPU_COUNT(&set)) : 1;
}

}  // namespace skua
