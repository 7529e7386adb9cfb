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

// The device may be destroyed at any moment, and its resources with it. It must still signal.
Result<Serial> Queue::submit(HandOver handOver) {
  device_.timeline().poll();
  if (!device_.isLost()) {
    Result<Serial> sent = send(handOver);
    if (sent || sent.error().kind() != ErrorKind::Validation || !device_.isLost()) {
      return sent;
    }
  }
  return handOver.dropAllButSignal() ? send(handOver) : Serial{0};
}

Result<Serial> Queue::send(const HandOver& handOver) {
  SharedFence* fence = handOver.fence();
  const bool isIn = handOver.direction() == HandOver::Direction::In;
  // What is listed afterwards is allocated now.
  std::list<FenceWaits::Wait> listed(fence ? 1 : 0, {.serial = UINT64_MAX});
  std::unique_ptr<Batch> flush;
  auto batch = std::make_unique<Batch>(*this);
  batch->handOver(handOver, fence ? &listed.front().awaited : nullptr);

  const Lock lock(mutex_);
  // What the program has asked for so far must not come to wait for the fence.
  Result<> sent = flushLocked(flush);
  if (sent) {
    sent = submitLocked(batch);
  }
  if (state_.closed && fence && !isIn) {
    listed.front().awaited = fence->signalWithoutQueue(handOver.fenceValue());
    if (listed.front().awaited.semaphore) fenceWaits_.addOwed(listed);
  }
  TRY(std::move(sent));
  const Serial serial = state_.closed ? 0 : state_.lastSerial;
  if (serial != 0 && fence) {
    const auto& semaphore = listed.front().awaited.semaphore;
    listed.front().serial = serial;
    if (!isIn) fence->noteSignalSent(serial);
    if (semaphore && isIn) {
      fenceWaits_.add(listed);
    } else if (semaphore && semaphore->isTimeline()) {
      fenceWaits_.addOwed(listed);
    }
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
