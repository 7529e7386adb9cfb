#include "base/process.h"

#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "base/posix/main_thread.h"

namespace skua {

std::string_view processName() { return getprogname(); }

uint32_t systemThreadId() {
  uint64_t id = 0;
  pthread_threadid_np(nullptr, &id);
  return static_cast<uint32_t>(id);
}

bool isMainThread() { return pthread_main_np() != 0; }

void setSystemThreadName(const char* name) { pthread_setname_np(name); }

uint32_t processorCount() { return std::max(std::thread::hardware_concurrency(), 1U); }

}  // namespace skua
