#include "queue/queue.h"

#include "queue/batch.h"
#include "queue/early_kernels.h"
#include "queue/work_done.h"

namespace skua {

std::unique_ptr<QueueBase> Queue::create(Device& device, const WGPUQueueDescriptor& desc) {
  return std::make_unique<Queue>(device, desc);
}

void Queue::start() noexcept {
  if (device_.vulkan().workarounds.compileKernelsEarly) {
    compileKernelsEarly(device_);
  }
}

// Programs submit no command buffers to flush their writes, of which there may be none.
Result<> Queue::submit(size_t commandCount, const WGPUCommandBuffer* commands) {
  if (commandCount == 0 && latestSerial() == device_.timeline().submitted()) {
    device_.timeline().poll();
    return {};
  }
  return submitWithSerial(commandCount, commands);
}

Result<> Queue::submitWithSerial(size_t commandCount, const WGPUCommandBuffer* commands) {
  REQUIRE_ARRAY(commands, commandCount);
  Timeline& timeline = device_.timeline();
  timeline.poll();  // Recycles what earlier submits used.
  auto batch = std::make_unique<Batch>(*this);
  TRY(batch->take({commands, commandCount}));
  if (device_.isLost()) {
    return {};
  }
  Lock lock(mutex_);
  Result<> result = submitLocked(batch);
  lock.unlock();
  // The completion thread may have found the VkQueue busy, just before a long callback.
  if (!timeline.canFlushAfterBurst()) {
    timeline.flushIfWanted();
  }
  return result;
}

Result<bool> Queue::submitForPresent(Texture& texture, const Presentation& to) {
  auto batch = std::make_unique<Batch>(*this);
  batch->present(texture, to);
  const Lock lock(mutex_);
  Result<> result = submitLocked(batch);
  if (!result && result.error().kind() != ErrorKind::Validation) {
    return result.takeError();
  }
  return !batch;
}

void Queue::tryFlush(Serial serial) noexcept {
  std::unique_ptr<Batch> batch;
  Result<> result = catchingOutOfMemory([&]() -> Result<> {
    const Lock lock(mutex_, std::try_to_lock);
    if (!lock.owns_lock() || state_.closed || serial <= device_.timeline().submitted()) {
      return {};
    }
    if (serial <= state_.lastSerial) {
      return closeUnless([&] { return sender_.send(); });
    }
    batch = std::make_unique<Batch>(*this);
    return submitLocked(batch);
  });
  // After any other failure nothing has changed, and the completion thread will try again.
  if (!result && result.error().kind() == ErrorKind::DeviceLost) {
    device_.fail(result.error());
  }
}

// A batch that is not submitted stays with the caller, who deletes it with no lock held.
Result<> Queue::submitLocked(std::unique_ptr<Batch>& batch) {
  if (state_.closed) {
    return {};
  }
  const SnatchGuard guard(device_.snatchLock());
  TRY(batch->checkNotDestroyed(guard));
  TRY(batch->claimHandOver(guard));
  TRY_ASSIGN(const Serial serial, commit(*batch, guard));
  return closeUnless([&] {
    batch->stamp(serial);
    return sender_.add(batch, serial, guard);
  });
}

// No map can begin between the last check and the commit, since they share one hold of the lock.
Result<Serial> Queue::commit(Batch& batch, const SnatchGuard& guard) {
  const QueueStateLock lock(*this);
  TRY(batch.checkUnmapped(guard, lock));
  Result<Serial> serial =
      catchingOutOfMemory([&]() -> Result<Serial> { return batch.commit(guard, lock); });
  if (!serial) {
    return closeAfter(serial.takeError(), lock);
  }
  return serial;
}

// What was committed cannot be taken back, and will never happen. So the device is lost.
Error Queue::closeAfter(Error error, const QueueStateLock& lock) {
  state(lock).closed = true;
  return std::move(error).as(ErrorKind::DeviceLost);
}

Serial Queue::lastSubmittedSerial() {
  const QueueStateLock lock(*this);
  return state_.lastSerial;
}

Serial Queue::latestSerial() {
  const QueueStateLock lock(*this);
  return state_.pending.empty() ? state_.lastSerial : state_.pendingSerial();
}

// A program can see a pending write only through a submit or a map, and both flush it. So a few
// small ones may stay pending, unless an earlier future waits for them, which this one must follow.
// Larger ones are waited for, since that is how a loop of uploads paces itself.
Serial Queue::workDoneSerial() {
  return std::max(state_.lastLargeWrites.load(std::memory_order_relaxed),
                  device_.timeline().latest());
}

WGPUFuture Queue::onSerialDone(Serial serial, const WGPUQueueWorkDoneCallbackInfo& info) {
  return device_.timeline().addFuture(serial, makeRef<WorkDoneFuture>(device_, info));
}

void Queue::setChunk(Ref<Staging> chunk) noexcept {
  const QueueStateLock lock(*this);
  std::swap(state_.chunk, chunk);
  state_.chunkUsed = 0;
  countIn(state_.chunk ? QueueState::kChunkSize : 0);
  countOut(chunk ? QueueState::kChunkSize : 0);
  if (state_.chunk) {
    requestSweep();
  }
}

// Once a program has stopped writing, the writes that still wait for a submit are sent, so that all
// of their staging memory can go.
bool Queue::sweep() noexcept {
  if (const QueueStateLock lock(*this); std::exchange(state_.wasWritten, false)) {
    return true;
  }
  setChunk(nullptr);
  const Serial serial = latestSerial();
  tryFlush(serial);
  return lastSubmittedSerial() < serial && !device_.isLost();
}

void Queue::drain() noexcept {
  Transfers dropped;
  Sender::Batches unsent;
  setChunk(nullptr);
  fenceWaits_.end();  // A thread that is held up by such a wait may have the VkQueue's lock.
  Lock lock(mutex_);
  {
    const QueueStateLock stateLock(*this);
    state_.closed = true;
    std::swap(dropped, state_.pending);
  }
  sender_.abandon(unsent);
  lock.unlock();
  fenceWaits_.end();  // Another thread may have submitted one more.
  lock.lock();
  device_.vulkan().waitForQueue();
  fenceWaits_.signalOwed();
}

void Queue::addClear(Buffer& buffer, const vk::BufferRange& raw, const QueueStateLock& lock) {
  state_.usePending(buffer, lock);
  state_.pending.initialise(buffer, raw, 0, lock);
}

Serial Queue::addUpload(Buffer& buffer, const vk::BufferRange& raw, Staging& source,
                        const QueueStateLock& lock) {
  state_.addWrite(buffer, raw, 0, source, 0, raw.size, lock);
  return state_.overdueSerial();
}

void Queue::addDownload(Buffer& buffer, const vk::BufferRange& raw, Staging& mirror,
                        uint64_t offset, uint64_t size, const QueueStateLock& lock) {
  state_.usePending(buffer, lock);
  state_.pending.download(raw, mirror, offset, size);
}

}  // namespace skua
