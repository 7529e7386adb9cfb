// A test's hold on the host: the library's allocations and threads are counted, and can be failed.
//
// An allocation is the library's if it is made outside the driver, on one of the library's own
// threads or on one that runs a program for the test.

#pragma once

#include <cstdint>
#include <functional>

namespace skua::test {

// Runs `program`, which must allocate nothing itself, on a new thread and waits for that to end.
void runAsProgram(const std::function<void()>& program);

int64_t liveAllocations();
int64_t liveBytes();  // Of those.
int64_t liveThreads();

enum class HostResource { Memory, Thread };

// While it exists, the allocation or the start of a thread after the first `spared` fails. If the
// fault `lasts`, so do the later ones.
class HostFault {
 public:
  HostFault(HostResource resource, uint64_t spared, bool lasts);
  HostFault(const HostFault&) = delete;
  HostFault& operator=(const HostFault&) = delete;
  ~HostFault();

  bool struck() const;

 private:
  struct Countdown& countdown_;
};

}  // namespace skua::test
