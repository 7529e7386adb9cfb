#include "device/memory_wait.h"

#include "base/patience.h"

namespace skua {
namespace {

// With this much waiting for the GPU, an allocation first looks whether some of it is free by now.
constexpr uint64_t kPollThreshold = uint64_t{16} << 20;

// An allocation of this size is also worth a submit, if pending writes keep some of that memory.
constexpr uint64_t kFlushThreshold = uint64_t{1} << 20;

}  // namespace

MemoryWait::MemoryWait(Device& device, uint64_t bytes) : device_(device) {
  if (device.ledger().awaitingBytes() >= kPollThreshold) {
    if (bytes >= kFlushThreshold) {
      device.timeline().flushIfWanted();
    }
    device.timeline().poll();
  }
}

template <typename Predicate>
void MemoryWait::waitWhile(Predicate isWorthWaiting) {
  deadline_ = deadline_ != 0 ? deadline_ : deadlineAfter(patience::kReturningMemory);
  if (isWorthWaiting()) {
    const trace::Span span(trace::Category::Wait, "wait for memory");
    while (isWorthWaiting() && now() < deadline_) {
      device_.timeline().makeProgress();
    }
  }
}

bool MemoryWait::waitForReturn() {
  Ledger& ledger = device_.ledger();
  Timeline& timeline = device_.timeline();
  // A command buffer that has not been submitted keeps released resources for as long as it likes.
  const auto isAnyOnItsWay = [&] {
    return ledger.destroyedBytes() > ledger.pinnedBytes() ||
           (ledger.releasedBytes() != 0 && timeline.recycled() < timeline.latest());
  };
  const auto hasAnyReturned = [&] { return ledger.returnedBytes() != returnedBefore_; };

  waitWhile([&] { return !hasAnyReturned() && isAnyOnItsWay(); });
  return hasAnyReturned() && now() < deadline_;
}

bool MemoryWait::waitForUploads() {
  const vk::MemoryAllocator& allocator = device_.allocator();
  Timeline& timeline = device_.timeline();
  const Serial latest = timeline.latest();
  waitWhile([&] { return allocator.uploadBytesInGpu() != 0 && timeline.recycled() < latest; });
  return allocator.uploadBytesInGpu() < uploadBytesBefore_;
}

}  // namespace skua
