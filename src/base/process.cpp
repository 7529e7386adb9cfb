#include "base/process.h"

#include <pthread.h>
#include <unistd.h>

#include <cerrno>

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

void callInForkedChildren(void (*function)()) { pthread_atfork(nullptr, nullptr, function); }

void callAroundForks(void (*before)(), void (*after)()) { pthread_atfork(before, after, nullptr); }

}  // namespace skua
