#include "device/resource.h"

#include "device/device.h"

namespace skua {
namespace {

// How long an allocation that does not fit waits for destroyed resources to give memory back.
constexpr Nanoseconds kReclaimPatience = kSecond;

// With this much waiting for the GPU, an allocation first looks whether some of it is free by now.
constexpr uint64_t kPollThreshold = uint64_t{16} << 20;

}  // namespace

Result<> Resource::acquire(uint64_t estimate, Result<uint64_t> (*allocate)(void*), void* closure) {
  Ledger& ledger = device().ledger();
  if (ledger.awaitingBytes() >= kPollThreshold) {
    device().timeline().poll();
  }

  const auto attempt = [&]() -> Result<> {
    TRY(ledger.reserve(estimate));
    Result<uint64_t> bytes = catchingOutOfMemory([&] { return allocate(closure); });
    if (!bytes) {
      ledger.unreserve(estimate);
      return bytes.takeError();
    }
    bytes_ = *bytes;
    passOnLabel();
    ledger.enter(*this, estimate);
    return {};
  };

  for (Nanoseconds deadline = 0;;) {
    const uint64_t awaiting = ledger.awaitingBytes();
    Result<> result = attempt();
    if (result || result.error().kind() != ErrorKind::OutOfMemory || awaiting == 0) {
      // If the device was destroyed meanwhile, it may have missed this resource.
      if (result && device().isDestroyed()) {
        destroy();
      }
      return result;
    }
    deadline = deadline != 0 ? deadline : deadlineAfter(kReclaimPatience);
    const trace::Span span(trace::Category::Wait, "wait for memory");
    while (ledger.awaitingBytes() >= awaiting) {
      if (now() > deadline) {
        return result;
      }
      device().timeline().makeProgress();
    }
  }
}

void Resource::enlist() noexcept { device().ledger().enter(*this, 0); }

void Resource::destroy() noexcept {
  Ref<Resource> self = this;
  const bool snatched = snatch();
  onDestroy();
  if (snatched) {
    device().ledger().retire(*this);
    device().timeline().retire(*self.detach());  // reclaim() gives the reference up.
  } else {
    device().snatchLock().issueTicket();  // The thread that won may not have got that far.
  }
}

void Resource::reclaim() noexcept {
  freeHandles();
  device().ledger().reclaimed(std::exchange(bytes_, 0));
  release();
}

void Resource::freeNow() noexcept {
  if (snatch()) {
    freeHandles();
  }
  device().ledger().remove(*this);
}

Error destroyedError(const Resource& resource) {
  return makeError(ErrorKind::Validation, "{} is destroyed", resource);
}

}  // namespace skua
