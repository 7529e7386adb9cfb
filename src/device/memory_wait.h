// Allocating GPU memory while some of what is in use is on its way back: that of resources which
// were destroyed or released, and which only work on the queue still needs, and that of uploads.

#pragma once

#include "device/device.h"

namespace skua {

// The attempts of one allocation. No lock or guard may be held.
class MemoryWait {
 public:
  MemoryWait(Device& device, uint64_t bytes);

  // Calls attempt(), which returns a Result, again for as long as it runs out of memory and more
  // comes back, but for no longer than a second.
  template <typename Attempt>
  auto retry(Attempt attempt) {
    while (true) {
      returnedBefore_ = device_.ledger().returnedBytes();
      auto result = attempt();
      if (result || result.error().kind() != ErrorKind::OutOfMemory || !waitForReturn()) {
        return result;
      }
    }
  }

  // Waits for the uploads that are staged in the GPU's own memory, within the same second. Returns
  // whether any such memory has come back since this object was made.
  bool waitForUploads();

 private:
  // Returns whether any memory has come back since the last attempt began.
  bool waitForReturn();
  // All of these waits share one deadline, which the first of them sets.
  template <typename Predicate>
  void waitWhile(Predicate isWorthWaiting);

  Device& device_;
  const uint64_t uploadBytesBefore_ = device_.allocator().uploadBytesInGpu();
  uint64_t returnedBefore_ = 0;
  Nanoseconds deadline_ = 0;
};

}  // namespace skua
