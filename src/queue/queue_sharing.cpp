// The queue's part in sharing: submitting hand-overs, and lending the VkQueue.

#include "queue/batch.h"
#include "queue/queue.h"

namespace skua {

// Sends the pending transfers and the gathered batches. `batch` is as for submitLocked().
Result<> Queue::flushLocked(std::unique_ptr<Batch>& batch) {
  if (latestSerial() > lastSubmittedSerial()) {
    batch = std::make_unique<Batch>(*this);
    TRY(submitLocked(batch));
  }
  return state_.closed ? Result<>() : closeUnless([&] { return sender_.send(); });
}

Result<Serial> Queue::submit(HandOver handOver) {
  device_.timeline().poll();
  if (device_.isLost() && !handOver.dropAllButSignal()) {
    return Serial{0};
  }
  const Ref<SharedFence> fence = handOver.fence();
  const bool isIn = handOver.direction() == HandOver::Direction::In;
  const uint64_t value = handOver.fenceValue();
  std::list<FenceWaits::Wait> wait(fence && isIn ? 1 : 0);
  std::unique_ptr<Batch> flush;
  auto batch = std::make_unique<Batch>(*this);
  batch->handOver(std::move(handOver), wait.empty() ? nullptr : &wait.front().awaited);

  const Lock lock(mutex_);
  // What the program has asked for so far must not come to wait for the fence.
  Result<> sent = flushLocked(flush);
  if (sent) {
    sent = submitLocked(batch);
  }
  if (state_.closed && fence && !isIn) {
    fence->signalWithoutQueue(value);
  }
  TRY(std::move(sent));
  if (state_.closed) {
    return Serial{0};
  }
  const Serial serial = state_.lastSerial;
  if (fence && !isIn) {
    fence->noteSignalSent(serial);
  } else if (fence && wait.front().awaited.semaphore) {
    wait.front().serial = serial;
    fenceWaits_.add(wait);
  }
  return serial;
}

Result<Serial> Queue::zeroAndEndAccess(Resource& resource, const vk::BufferRange& wholeMemory) {
  const bool isBuffer = resource.type() == WGPUSkuaObjectType_Buffer;
  {
    const SnatchGuard guard(device_.snatchLock());
    const QueueStateLock lock(*this);
    const bool isThere = isBuffer ? static_cast<Buffer&>(resource).raw(guard) != nullptr
                                  : static_cast<Texture&>(resource).raw(guard) != nullptr;
    if (isThere && !state_.closed && wholeMemory.buffer) {
      state_.usePending(resource, lock);
      state_.pending.zero(wholeMemory);
      if (isBuffer) {
        static_cast<Buffer&>(resource).markInitialised(lock);
      }
    }
  }
  TRY_ASSIGN(HandOver out, HandOver::describe(device_, &resource, WGPUSkuaEndAccessDescriptor{}));
  return submit(std::move(out));
}

Result<> Queue::useVulkanQueue(const Callback<VulkanQueueUser>& user) {
  REQUIRE(user, "callback is null");
  std::unique_ptr<Batch> flush;
  const Lock lock(mutex_);
  TRY(flushLocked(flush));
  REQUIRE(!device_.isLost() && !state_.closed, "the device is lost");
  user.callInPlace(static_cast<void*>(device_.vulkan().queue));
  return {};
}

}  // namespace skua
