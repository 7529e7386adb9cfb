#include "device/resource.h"

#include "device/memory_wait.h"

namespace skua {

Result<> Resource::acquire(uint64_t estimate, Result<vk::Allocation> (*allocate)(void*, vk::Heaps),
                           void* closure) {
  Ledger& ledger = device().ledger();
  bool isHeapFull = false;
  const auto attempt = [&](vk::Heaps heaps) -> Result<> {
    isHeapFull = false;
    TRY(ledger.reserve(estimate));
    Result<vk::Allocation> memory = catchingOutOfMemory([&] { return allocate(closure, heaps); });
    if (!memory) {
      ledger.unreserve(estimate);
      isHeapFull = memory.error().kind() == ErrorKind::OutOfMemory;
      return memory.takeError();
    }
    bytes_ = memory->size;
    isSpilled_ = memory->isSpilled;
    if (isSpilled_) ++ledger.spilledCount();
    passOnLabel();
    ledger.enter(*this, estimate);
    return {};
  };
  // A resource stays in its heap for life, so it settles for a slower one only after waiting. But a
  // program that has already outgrown the GPU's memory would then wait in every frame.
  MemoryWait wait(device(), estimate);
  Result<> result = wait.retry(
      [&] { return attempt(ledger.spilledCount() != 0 ? vk::Heaps::Any : vk::Heaps::Best); });
  if (isHeapFull && wait.waitForUploads()) result = attempt(vk::Heaps::Best);
  if (isHeapFull) result = attempt(vk::Heaps::Any);
  TRY(std::move(result));

  // If the device was destroyed meanwhile, it may have missed this resource.
  if (device().isDestroyed()) {
    destroy();
  }
  return {};
}

void Resource::enlist() noexcept { device().ledger().enter(*this, 0); }

void Resource::destroy() noexcept {
  Ref<Resource> self = this;
  const bool snatched = snatch();
  if (isInRoster()) [[unlikely]] {
    device().ledger().rosters().markDestroyed(*this);
  }
  onDestroy();
  if (snatched) {
    device().ledger().retire(*this);
    device().timeline().retire(*self.detach());  // reclaim() gives the reference up.
  } else {
    // The epoch must change before this returns, and the thread that snatched may not be that far.
    device().snatchLock().issueTicket();
  }
}

void Resource::unsettle(const QueueStateLock& lock) noexcept {
  if (isInRoster()) [[unlikely]] {
    device().ledger().rosters().unsettle(*this, lock);
  }
}

Serial Resource::lastSubmitOfRosters() const noexcept {
  return device().ledger().rosters().lastSubmit(*this);
}

void Resource::freeMemory() noexcept {
  freeHandles();
  if (std::exchange(isSpilled_, false)) --device().ledger().spilledCount();
}

// No guard can see the resource any more, so nothing pins it or asks for its access from now on.
void Resource::reclaim() noexcept {
  if (!hasAccess()) setAccess(true);
  if (pins_.load(std::memory_order_relaxed) > 1) {
    outlastsTimeline_ = true;
    device().ledger().pinnedBytes() += bytes_;
  }
  unpin();
  release();
}

void Resource::unpin() noexcept {
  if (pins_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    freeMemory();
    const uint64_t bytes = std::exchange(bytes_, 0);
    device().ledger().reclaimed(bytes);
    if (outlastsTimeline_) device().ledger().pinnedBytes() -= bytes;
  }
}

void Resource::setAccess(bool hasAccess) noexcept {
  if (hasAccess_.exchange(hasAccess, std::memory_order_relaxed) != hasAccess) {
    std::atomic<uint64_t>& count = device().ledger().withoutAccessCount();
    hasAccess ? --count : ++count;
  }
}

// The program may never submit again, so a pending write that would keep the memory of a released
// resource is flushed.
void Resource::onHeldChanged() noexcept {
  updateAccount();
  if (!isHeld()) {
    device().timeline().requestFlush(lastWrite());
  }
}

void Resource::updateAccount() noexcept {
  device().ledger().update(*this, lastUse() > device().timeline().recycled());
}

void Resource::freeNow() noexcept {
  SKUA_CHECK(!isHeld());
  if (snatch()) {
    freeMemory();
  }
  if (!hasAccess()) setAccess(true);
  device().ledger().remove(*this);
}

Error destroyedError(const Resource& resource) {
  return makeError(ErrorKind::Validation, "{} is destroyed", resource);
}

}  // namespace skua
