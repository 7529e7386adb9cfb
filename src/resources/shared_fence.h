// Shared fences, which order the queue's work with that of other APIs, devices and processes.
//
// A *counter* is a timeline semaphore. A *one-shot* fence goes from 0 to 1, and is a binary
// semaphore or a sync file. Vulkan leaves a semaphore's misuse undefined, so the fence remembers
// what its own queue has been asked to do with it. What the other side does cannot be checked.

#pragma once

#include <deque>

#include "device/object.h"
#include "sync/fence_watcher.h"
#include "vulkan/semaphore.h"

namespace skua {

class SharedFence final : public Object, private Watched {
 public:
  static Result<Ref<SharedFence>> create(Device& device, const WGPUSkuaSharedFenceDescriptor& desc);

  SharedFence(Device& device, const WGPUSkuaSharedFenceDescriptor& desc);

  // The functions of skua.h.
  Result<int> exportDescriptor();
  Result<uint64_t> value();
  Result<> signal(uint64_t value);
  WGPUFuture onReached(uint64_t value, const WGPUSkuaFenceReachedCallbackInfo& info);
  VkSemaphore vulkanSemaphore() const;

  // The queue calls the rest, under the VkQueue's lock.

  // These return what a submission is to wait for or signal, which it then must. A wait needs no
  // semaphore if the queue is past the value anyway.
  Result<vk::SemaphoreValue> claimWait(uint64_t value);
  Result<vk::SemaphoreValue> claimSignal(uint64_t value);
  // The submission that signals the fence has reached the driver.
  void noteSignalSent(Serial serial) noexcept;
  // It never will, since the queue is closed. A one-shot fence then counts as signalled. For a
  // counter the result is what to raise once the queue is idle.
  vk::SemaphoreValue signalWithoutQueue(uint64_t value) noexcept;

 private:
  bool isCounter() const;
  VkExternalSemaphoreHandleTypeFlagBits handleType() const;
  Result<> open(const WGPUSkuaImportedFence* imported);
  Result<> validateObservable() const;
  Result<> validateValue(uint64_t value) const;
  Result<vk::SemaphoreValue> claimOneShotWait();
  Result<int> exportSyncFile();
  // This needs the lock.
  Result<uint64_t> readCounter(uint64_t nextValue);

  uint64_t poll() noexcept override;
  void waitFor(uint64_t value, Nanoseconds timeout) noexcept override;
  VulkanObject vulkanObject(const SnatchGuard&) const override;

  const WGPUSkuaSharedFenceType type_;
  bool isImported_ = false;
  Ref<vk::Semaphore> semaphore_;  // An imported sync file has none.
  // For a one-shot fence that its own queue signals: the serial that does, once that is sent.
  std::atomic<Serial> signalSerial_{0};

  Mutex mutex_{LockRank::SharedFence};
  uint64_t highestClaimed_ = 0;
  std::deque<uint64_t> pendingSignals_;  // Those of a counter, in increasing order.
  // It is fixed once `hasSyncFile_` is set, and is not open if it stands for a signalled one.
  FileDescriptor syncFile_;
  bool hasSyncFile_ = false;
};

}  // namespace skua
