#include "queue/mapping.h"

#include "queue/queue.h"

namespace skua {
namespace {

QueueState& stateOf(const Buffer& buffer) { return Queue::of(buffer.device()).state(); }

class MapFuture final : public CallbackFuture<WGPUBufferMapCallbackInfo> {
 public:
  MapFuture(Buffer& buffer, const WGPUBufferMapCallbackInfo& info)
      : CallbackFuture(FutureKind::Map, info, &buffer.device().timeline()), buffer_(&buffer) {}

  // These three need the queue-state lock. Releasing the instance can deliver the future at any
  // time, even before the buffer knows of it.
  bool isDelivered() const { return delivered_; }

  void fail(WGPUMapAsyncStatus status, std::string_view message) noexcept {
    if (!delivered_) {
      status_ = status;
      message_ = message;
    }
  }

  // The same, keeping a copy of the message.
  void reject(const Error& error) noexcept {
    if (!delivered_) {
      rejection_ = error.copy();
      fail(WGPUMapAsyncStatus_Error, rejection_.message());
    }
  }

 private:
  void deliver(bool cancelled) noexcept override {
    const Result<> visible = catchingOutOfMemory([&] { return makeVisible(); });
    Lock lock(stateOf(*buffer_).mutex);
    if (!visible) {
      reject(visible.error());
    }
    if (cancelled) {
      fail(WGPUMapAsyncStatus_CallbackCancelled, fromApi(kCancelledMessage));
    } else if (buffer_->device().isLost() && status_ != WGPUMapAsyncStatus_Error) {
      fail(WGPUMapAsyncStatus_Aborted, "the device is lost");
    }
    if (Mapping* mapping = buffer_->mapping(); mapping && mapping->pending == this) {
      mapping->pending = nullptr;
      mapping->state = status_ == WGPUMapAsyncStatus_Success ? WGPUBufferMapState_Mapped
                                                             : WGPUBufferMapState_Unmapped;
    }
    delivered_ = true;
    lock.unlock();
    callback_(status_, toApi(message_));
  }

  // Where the memory is not coherent, the CPU must drop what it has cached of it.
  Result<> makeVisible() const {
    const SnatchGuard guard(buffer_->device().snatchLock());
    const vk::BufferRange* raw = buffer_->raw(guard);
    if (!raw || raw->coherent || !buffer_->mapping()) {
      return {};
    }
    Lock lock(stateOf(*buffer_).mutex);
    const bool isCurrent = buffer_->mapping()->pending == this;
    lock.unlock();
    return isCurrent ? buffer_->device().allocator().invalidate(*raw, 0, raw->size) : Result<>();
  }

  const Ref<Buffer> buffer_;
  WGPUMapAsyncStatus status_ = WGPUMapAsyncStatus_Success;
  std::string_view message_;
  Error rejection_;
  bool delivered_ = false;
};

// Returns the serial to wait for.
Result<Serial> beginMap(Buffer& buffer, WGPUMapMode mode, uint64_t offset, uint64_t size,
                        MapFuture& future) {
  REQUIRE(mode == WGPUMapMode_Read || mode == WGPUMapMode_Write, "mode is {}, not Read or Write",
          mapModeText(mode));
  TRY(validateUse(buffer.device(), &buffer, "the buffer",
                  mode == WGPUMapMode_Read ? WGPUBufferUsage_MapRead : WGPUBufferUsage_MapWrite));
  size = orRest(size, offset, buffer.size());
  TRY_WITHIN(validateMapAlignment(offset, size), "mapping {} bytes of {} for {}", size, buffer,
             mapModeText(mode));
  TRY(validateRange(buffer, offset, size));

  QueueState& state = stateOf(buffer);
  const SnatchGuard guard(buffer.device().snatchLock());
  const Lock lock(state.mutex);
  TRY_ASSIGN(const vk::BufferRange* raw, availableRange(buffer, guard));
  REQUIRE(!state.closed, "the device is lost");
  if (future.isDelivered()) {
    return Serial{0};
  }
  if (!buffer.isInitialised()) {
    state.usePending(buffer);
    state.pending.initialise(buffer, *raw);
  }
  *buffer.mapping() = {.state = WGPUBufferMapState_Pending,
                       .mode = mode,
                       .offset = offset,
                       .size = size,
                       .data = raw->mapped,
                       .pending = &future};
  return buffer.lastUse();
}

// Under the queue-state lock. Returns the future of a pending map, for the caller to complete.
Ref<Future> endMapping(Mapping& mapping, std::string_view reason) noexcept {
  Ref<Future> pending = mapping.pending;
  if (pending) {
    static_cast<MapFuture&>(*pending).fail(WGPUMapAsyncStatus_Aborted, reason);
  }
  mapping = {};
  return pending;
}

}  // namespace

Result<> validateMapAlignment(uint64_t offset, uint64_t size) {
  REQUIRE(offset % 8 == 0, "offset {} is no multiple of 8", offset);
  REQUIRE(size % 4 == 0, "size {} is no multiple of 4", size);
  return {};
}

WGPUFuture mapAsync(Buffer& buffer, WGPUMapMode mode, uint64_t offset, uint64_t size,
                    const WGPUBufferMapCallbackInfo& info) {
  Device& device = buffer.device();
  const auto future = makeRef<MapFuture>(buffer, info);
  const WGPUFuture handle = device.futures().add(future);

  Result<Serial> serial =
      catchingOutOfMemory([&] { return beginMap(buffer, mode, offset, size, *future); });
  if (serial) {
    device.timeline().completeAt(*serial, *future);
    return handle;
  }
  if (!device.isLost()) {
    const Lock lock(stateOf(buffer).mutex);
    future->reject(serial.error());
  }
  device.report(serial.takeError(), "wgpuBufferMapAsync");
  device.futures().complete(*future);
  return handle;
}

WGPUBufferMapState mapState(const Buffer& buffer) {
  const Lock lock(stateOf(buffer).mutex);
  return buffer.mapping() ? buffer.mapping()->state : WGPUBufferMapState_Unmapped;
}

Result<> unmap(Buffer& buffer) {
  Mapping* mapping = buffer.mapping();
  if (!mapping) {
    return {};
  }
  Device& device = buffer.device();
  QueueState& state = stateOf(buffer);
  Ref<Future> aborted;
  Serial overdue = 0;
  {
    const SnatchGuard guard(device.snatchLock());
    const vk::BufferRange* raw = buffer.raw(guard);
    if (raw && !raw->coherent && raw->mapped && mapState(buffer) == WGPUBufferMapState_Mapped) {
      TRY(device.allocator().flush(*raw, 0, raw->size));
    }
    const Lock lock(state.mutex);
    const bool wasMapped = mapping->state == WGPUBufferMapState_Mapped;
    if (raw && mapping->staging && !state.closed) {
      const vk::BufferRange& staged = mapping->staging->range();
      state.usePending(buffer);
      state.useStaging(*mapping->staging, raw->size);
      state.pending.write(buffer, *raw, 0, {staged.buffer, staged.offset}, raw->size);
      overdue = state.overdueSerial();
    }
    aborted = endMapping(*mapping, "the buffer was unmapped");
    if (wasMapped) {
      buffer.markInitialised();
    }
  }
  if (overdue != 0) {
    Queue::of(device).tryFlush(overdue);
  }
  if (aborted) {
    device.futures().complete(*aborted);
  }
  return {};
}

void unmapForDestroy(Buffer& buffer) noexcept {
  Lock lock(stateOf(buffer).mutex);
  const Ref<Future> aborted = endMapping(*buffer.mapping(), "the buffer was destroyed");
  lock.unlock();
  if (aborted) {
    buffer.device().futures().complete(*aborted);
  }
}

}  // namespace skua
