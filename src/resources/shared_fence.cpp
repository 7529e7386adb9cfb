#include "resources/shared_fence.h"

#include "device/device.h"
#include "device/requirements.h"

namespace skua {
namespace {

// Stands for the serial of a signal that the queue will never send.
constexpr Serial kSignalledWithoutQueue = UINT64_MAX;

Result<> validate(const Device& device, const WGPUSkuaSharedFenceDescriptor& desc) {
  TRY(validateChain(desc));
  REQUIRE_KNOWN(desc.type);
  const bool isOpaque = desc.type == WGPUSkuaSharedFenceType_TimelineFD ||
                        desc.type == WGPUSkuaSharedFenceType_BinaryFD;
  REQUIRE_FEATURE(device, isOpaque, SkuaSharedFenceOpaqueFD,
                  "the types TimelineFD and BinaryFD need");
  REQUIRE_FEATURE(device, desc.type == WGPUSkuaSharedFenceType_SyncFD, SkuaSharedFenceSyncFD,
                  "the type SyncFD needs");
  REQUIRE(desc.type != WGPUSkuaSharedFenceType_Local || !findInChain<WGPUSkuaImportedFence>(desc),
          "type is Local, but an imported fence needs the type that it was exported as");
  return {};
}

}  // namespace

Result<Ref<SharedFence>> SharedFence::create(Device& device,
                                             const WGPUSkuaSharedFenceDescriptor& desc) {
  TRY(validate(device, desc));
  auto fence = makeRef<SharedFence>(device, desc);
  TRY(fence->open(findInChain<WGPUSkuaImportedFence>(desc)));
  fence->passOnLabel();
  return fence;
}

SharedFence::SharedFence(Device& device, const WGPUSkuaSharedFenceDescriptor& desc)
    : Object(device, WGPUSkuaObjectType_SharedFence, desc.label), type_(desc.type) {}

bool SharedFence::isCounter() const {
  return type_ == WGPUSkuaSharedFenceType_Local || type_ == WGPUSkuaSharedFenceType_TimelineFD;
}

VkExternalSemaphoreHandleTypeFlagBits SharedFence::handleType() const {
  return type_ == WGPUSkuaSharedFenceType_SyncFD ? VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_SYNC_FD_BIT
                                                 : VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
}

Result<> SharedFence::open(const WGPUSkuaImportedFence* imported) {
  isImported_ = imported != nullptr;
  if (imported && type_ == WGPUSkuaSharedFenceType_SyncFD) {
    if (imported->fd != -1) {
      TRY_ASSIGN(syncFile_, FileDescriptor::duplicate(imported->fd));
      REQUIRE(syncFile_.isSyncFile(), "fd {} is no sync file", imported->fd);
    }
    hasSyncFile_ = true;
    return {};
  }
  const bool isExportable = !imported && type_ != WGPUSkuaSharedFenceType_Local;
  TRY_ASSIGN(semaphore_, vk::Semaphore::create(
                             device().vulkan(),
                             isCounter() ? VK_SEMAPHORE_TYPE_TIMELINE : VK_SEMAPHORE_TYPE_BINARY,
                             isExportable ? VkExternalSemaphoreHandleTypeFlags{handleType()} : 0));
  return imported ? semaphore_->import(handleType(), imported->fd) : Result<>();
}

Object::VulkanObject SharedFence::vulkanObject(const SnatchGuard&) const {
  return {VK_OBJECT_TYPE_SEMAPHORE, semaphore_ ? semaphore_->handle() : nullptr};
}

VkSemaphore SharedFence::vulkanSemaphore() const {
  return isValid() && isCounter() ? semaphore_->handle() : VK_NULL_HANDLE;
}

// ---- Exporting ----

Result<int> SharedFence::exportDescriptor() {
  TRY(validateUse(device(), this, "the fence"));
  REQUIRE(type_ != WGPUSkuaSharedFenceType_Local, "{} has the type Local, which is not exported",
          *this);
  if (type_ == WGPUSkuaSharedFenceType_SyncFD) {
    return exportSyncFile();
  }
  REQUIRE(!isImported_,
          "{} was imported, so only the file descriptor that it came from can be "
          "handed on",
          *this);
  TRY_ASSIGN(FileDescriptor descriptor, semaphore_->exportAs(handleType()));
  return descriptor.detach();
}

// The export takes the signal out of the semaphore, so there is only one, and its file is kept.
Result<int> SharedFence::exportSyncFile() {
  const Serial serial = signalSerial_;
  REQUIRE(isImported_ || serial != 0, "the queue has not been asked to signal {}", *this);
  if (serial == kSignalledWithoutQueue) {
    return -1;
  }
  // A sync file must be sure to be signalled, so it cannot depend on a counter (Vulkan,
  // VUID-VkSemaphoreGetFdInfoKHR-handleType-03254).
  TRY(device().queue().awaitCounters(serial));
  const Lock lock(mutex_);
  if (!hasSyncFile_) {
    TRY_ASSIGN(syncFile_, semaphore_->exportAs(handleType()));
    hasSyncFile_ = true;
  }
  if (!syncFile_) {
    return -1;
  }
  TRY_ASSIGN(FileDescriptor copy, FileDescriptor::duplicate(syncFile_.get()));
  return copy.detach();
}

// ---- On the host ----

Result<> SharedFence::validateObservable() const {
  TRY(validateUse(device(), this, "the fence"));
  REQUIRE(!isImported_ || type_ != WGPUSkuaSharedFenceType_BinaryFD,
          "{} is an imported BinaryFD, which only the queue can wait for", *this);
  return {};
}

Result<> SharedFence::validateValue(uint64_t value) const {
  REQUIRE(isCounter() || value == 1, "value is {}, but {} only ever reaches 1", value, *this);
  return {};
}

Result<uint64_t> SharedFence::value() {
  TRY(validateObservable());
  if (isCounter()) {
    return semaphore_->value();
  }
  if (isImported_) {
    return uint64_t{!syncFile_ || syncFile_.waitUntilReadable(0)};
  }
  const Serial serial = signalSerial_;
  device().timeline().poll();
  return uint64_t{serial == kSignalledWithoutQueue ||
                  (serial != 0 && serial <= device().timeline().completed())};
}

// Also checks that the driver can tell `nextValue` from the present value.
Result<uint64_t> SharedFence::readCounter(uint64_t nextValue) {
  TRY_ASSIGN(const uint64_t current, semaphore_->value());
  while (!pendingSignals_.empty() && pendingSignals_.front() <= current) {
    pendingSignals_.pop_front();
  }
  const uint64_t reach =
      device().vulkan().physical.driverProperties.v12.maxTimelineSemaphoreValueDifference;
  REQUIRE(nextValue <= current || nextValue - current <= reach,
          "value {} is too far above the {} that {} has reached; the driver allows {} more",
          nextValue, current, *this, reach);
  return current;
}

Result<> SharedFence::signal(uint64_t value) {
  TRY(validateUse(device(), this, "the fence"));
  REQUIRE(isCounter(), "{} has the type {}, which only a queue can signal", *this, type_);
  {
    const Lock lock(mutex_);
    TRY_ASSIGN(const uint64_t current, readCounter(value));
    REQUIRE(value > current, "value is {}, but {} has reached {}", value, *this, current);
    REQUIRE(pendingSignals_.empty() || value < pendingSignals_.front(),
            "value is {}, but the queue has yet to signal {} on {}", value, pendingSignals_.front(),
            *this);
    TRY(semaphore_->signal(value));
  }
  const Ref<SharedFence> keepAlive = this;  // A callback may release it.
  device().fenceWatcher().noteReached(*this, value);
  return {};
}

WGPUFuture SharedFence::onReached(uint64_t value, const WGPUSkuaFenceReachedCallbackInfo& info) {
  Result<> usable = validateObservable();
  if (usable) {
    usable = validateValue(value);
  }
  if (usable) {
    return device().fenceWatcher().watch(*this, *this, value, info);
  }
  const WGPUFuture refused = device().fenceWatcher().refuse(usable.error(), info);
  device().report(usable.takeError(), "wgpuSkuaSharedFenceOnReached");
  return refused;
}

uint64_t SharedFence::poll() noexcept {
  Result<uint64_t> reached = catchingOutOfMemory([&] { return value(); });
  if (!reached) {
    device().fail(reached.error());
  }
  return reached ? *reached : 0;
}

void SharedFence::waitFor(uint64_t value, Nanoseconds timeout) noexcept {
  const Serial serial = signalSerial_;
  if (isCounter()) {
    if (device().vulkan().waitForSemaphore(semaphore_->handle(), value, timeout) < VK_SUCCESS) {
      sleepFor(timeout);  // The next poll finds out whether the device is lost.
    }
  } else if (isImported_) {
    syncFile_.waitUntilReadable(timeout);
  } else if (serial != 0) {
    device().timeline().waitFor(serial, timeout);
  } else {
    sleepFor(std::min(timeout, kMillisecond));
  }
}

// ---- On the queue ----

Result<vk::SemaphoreValue> SharedFence::claimWait(uint64_t value) {
  TRY(validateValue(value));
  const Lock lock(mutex_);
  if (!isCounter()) {
    return claimOneShotWait();
  }
  TRY(readCounter(value));
  highestClaimed_ = std::max(highestClaimed_, value);
  return vk::SemaphoreValue{semaphore_, value};
}

// A wait takes the signal out of a binary semaphore. The queue needs no second one, nor one for its
// own signal, since it keeps its order.
Result<vk::SemaphoreValue> SharedFence::claimOneShotWait() {
  REQUIRE(isImported_ || highestClaimed_ != 0,
          "only this queue can signal {}, and it has not been asked to", *this);
  vk::SemaphoreValue wait;
  if (highestClaimed_ == 0 && semaphore_) {
    wait.semaphore = semaphore_;
  } else if (highestClaimed_ == 0 && syncFile_ && !syncFile_.waitUntilReadable(0)) {
    TRY_ASSIGN(wait.semaphore,
               vk::Semaphore::create(device().vulkan(), VK_SEMAPHORE_TYPE_BINARY, 0));
    TRY_WITHIN(wait.semaphore->import(handleType(), syncFile_.get()), "{}", *this);
  }
  highestClaimed_ = 1;
  return wait;
}

Result<vk::SemaphoreValue> SharedFence::claimSignal(uint64_t value) {
  TRY(validateValue(value));
  const Lock lock(mutex_);
  if (isCounter()) {
    TRY_ASSIGN(const uint64_t current, readCounter(value));
    REQUIRE(value > current, "value is {}, but {} has reached {}", value, *this, current);
    REQUIRE(value > highestClaimed_,
            "value is {}, but the queue has already waited for or signalled {} on {}", value,
            highestClaimed_, *this);
    pendingSignals_.push_back(value);
  } else {
    REQUIRE(!isImported_, "{} was imported, so it is its exporter's to signal", *this);
    REQUIRE(highestClaimed_ == 0, "{} has the type {}, and has been signalled once", *this, type_);
  }
  highestClaimed_ = value;
  return vk::SemaphoreValue{semaphore_, value};
}

void SharedFence::noteSignalSent(Serial serial) noexcept { signalSerial_ = serial; }

vk::SemaphoreValue SharedFence::signalWithoutQueue(uint64_t value) noexcept {
  if (isCounter()) {
    return {semaphore_, value};
  }
  if (Serial none = 0; !isImported_) {
    signalSerial_.compare_exchange_strong(none, kSignalledWithoutQueue);
  }
  return {};
}

}  // namespace skua
