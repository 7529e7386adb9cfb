#include "resources/mapping.h"

#include "device/device.h"
#include "resources/buffer.h"
#include "sync/parallel_copy.h"

namespace skua {
namespace {

using MappedRange = MappedRanges::Range;

// The rules that a map and a range of it share.
Result<> validateMapAlignment(uint64_t offset, uint64_t size) {
  REQUIRE(offset % 8 == 0, "offset {} is no multiple of 8", offset);
  REQUIRE(size % 4 == 0, "size {} is no multiple of 4", size);
  return {};
}

// ---- From Unmapped to Mapped ----

class MapFuture final : public CallbackFuture<WGPUBufferMapCallbackInfo> {
 public:
  MapFuture(Buffer& buffer, const WGPUBufferMapCallbackInfo& info)
      : CallbackFuture(FutureKind::Map, info, &buffer.device().timeline()), buffer_(&buffer) {}

  // Releasing the instance can deliver the future at any time, even before the buffer knows of it.
  bool isDelivered(const QueueStateLock&) const { return isDelivered_; }

  // Sets what the callback will be told, unless it has been called. `message` is not copied.
  void fail(WGPUMapAsyncStatus status, std::string_view message, const QueueStateLock&) noexcept {
    if (!isDelivered_) {
      status_ = status;
      message_ = message;
    }
  }

  // The same for an error, of which the future keeps a copy.
  void reject(const Error& error, const QueueStateLock& lock) noexcept {
    if (!isDelivered_) {
      rejection_ = error.copy();
      fail(WGPUMapAsyncStatus_Error, rejection_.message(), lock);
    }
  }

 private:
  void deliver(bool cancelled) noexcept override {
    const Result<> visible = catchingOutOfMemory([&] { return makeVisible(); });
    {
      const QueueStateLock lock(buffer_->device().queue());
      if (!visible) {
        reject(visible.error(), lock);
      }
      if (cancelled) {
        fail(WGPUMapAsyncStatus_CallbackCancelled, fromApi(kCancelledMessage), lock);
      } else if (buffer_->device().isLost() && status_ != WGPUMapAsyncStatus_Error) {
        fail(WGPUMapAsyncStatus_Aborted, "the device is lost", lock);
      }
      if (isPendingMap(lock)) {
        Mapping& mapping = *buffer_->mapping(lock);
        SKUA_CHECK(mapping.state == WGPUBufferMapState_Pending);
        mapping.pending = nullptr;
        mapping.state = status_ == WGPUMapAsyncStatus_Success ? WGPUBufferMapState_Mapped
                                                              : WGPUBufferMapState_Unmapped;
      }
      isDelivered_ = true;
    }
    callback_(status_, toApi(message_));
  }

  // Whether the buffer still waits for this future. It does not if the map was refused or aborted.
  bool isPendingMap(const QueueStateLock& lock) const {
    return buffer_->hasMapping() && buffer_->mapping(lock)->pending == this;
  }

  // Where the memory is not coherent, the CPU must drop what it has cached of it.
  Result<> makeVisible() const {
    Device& device = buffer_->device();
    const SnatchGuard guard(device.snatchLock());
    const vk::BufferRange* raw = buffer_->raw(guard);
    if (!raw) {
      return {};
    }
    const vk::BufferRange& mapped = buffer_->hasMirror() ? buffer_->lendable(guard)->range() : *raw;
    if (mapped.coherent || !isPendingMap(QueueStateLock(device.queue()))) {
      return {};
    }
    return device.allocator().invalidate(mapped, 0, mapped.size);
  }

  const Ref<Buffer> buffer_;
  WGPUMapAsyncStatus status_ = WGPUMapAsyncStatus_Success;
  std::string_view message_;
  Error rejection_;
  bool isDelivered_ = false;
};

// Makes the map pending, and returns the serial to wait for.
Result<Serial> beginMap(Buffer& buffer, WGPUMapMode mode, uint64_t offset, uint64_t size,
                        MapFuture& future) {
  REQUIRE(mode == WGPUMapMode_Read || mode == WGPUMapMode_Write, "mode is {}, not {} or {}",
          mapModeText(mode), mapModeText(WGPUMapMode_Read), mapModeText(WGPUMapMode_Write));
  TRY(validateUse(buffer.device(), &buffer, "the buffer",
                  mode == WGPUMapMode_Read ? WGPUBufferUsage_MapRead : WGPUBufferUsage_MapWrite));
  REQUIRE(!buffer.isInHostMemory(), "{} is the program's own memory, and cannot be mapped", buffer);
  size = orRest(size, offset, buffer.size());
  TRY_WITHIN(validateMapAlignment(offset, size), "mapping {} bytes of {} for {}", size, buffer,
             mapModeText(mode));
  TRY(validateRange(buffer, offset, size));

  QueueBase& queue = buffer.device().queue();
  const SnatchGuard guard(buffer.device().snatchLock());
  const QueueStateLock lock(queue);
  TRY_ASSIGN(const vk::BufferRange* raw, availableRange(buffer, guard, lock));
  REQUIRE(!queue.isClosed(lock), "the device is lost");
  if (future.isDelivered(lock)) {
    return Serial{0};
  }
  if (!buffer.isInitialised(lock)) {
    queue.addClear(buffer, *raw, lock);
  }
  Staging* mirror = buffer.hasMirror() ? buffer.lendable(guard) : nullptr;
  if (mirror && size != 0) {
    queue.addDownload(buffer, *raw, *mirror, offset, size, lock);
  }
  SKUA_CHECK(mirror || raw->mapped);
  *buffer.mapping(lock) = {.state = WGPUBufferMapState_Pending,
                           .mode = mode,
                           .offset = offset,
                           .size = size,
                           .data = mirror ? mirror->data() : raw->mapped,
                           .pending = &future};
  buffer.unsettle(lock);
  return buffer.lastUse();
}

// ---- While it is Mapped ----

// Checks that `range` lies in the mapped part and suits the map's mode. The caller checks whether
// it overlaps a range that was handed out.
Result<Mapping*> mappingWith(const Buffer& buffer, const MappedRange& range,
                             const QueueStateLock& lock) {
  REQUIRE(buffer.mapState(lock) == WGPUBufferMapState_Mapped, "{} is not mapped", buffer);
  Mapping* mapping = buffer.mapping(lock);
  REQUIRE(
      range.isConst || mapping->mode == WGPUMapMode_Write,
      "{} is mapped for reading; use wgpuBufferGetConstMappedRange or wgpuBufferReadMappedRange",
      buffer);
  TRY(validateMapAlignment(range.offset, range.size));
  REQUIRE(range.offset >= mapping->offset &&
              fitsIn(range.offset - mapping->offset, range.size, mapping->size),
          "{} bytes at offset {} are outside the mapped part of {}, which is {} bytes at offset {}",
          range.size, range.offset, buffer, mapping->size, mapping->offset);
  return mapping;
}

Result<> validateNoConflict(const Buffer& buffer, const Mapping& mapping,
                            const MappedRange& range) {
  const uint64_t conflict = mapping.handedOut.findConflict(range);
  REQUIRE(conflict == MappedRanges::kNoConflict,
          "{} bytes at offset {} overlap a range of {} that was handed out, at offset {}",
          range.size, range.offset, buffer, conflict);
  return {};
}

// Calls copy(pointer) with no lock held, while the guard and a reference keep the memory in place.
template <typename Copy>
Result<> copyMappedRange(Buffer& buffer, const MappedRange& range, Copy copy) {
  const SnatchGuard guard(buffer.device().snatchLock());
  Ref<Staging> staging;
  std::byte* data = nullptr;
  {
    const QueueStateLock lock(buffer.device().queue());
    TRY_ASSIGN(const Mapping* mapping, mappingWith(buffer, range, lock));
    TRY(validateNoConflict(buffer, *mapping, range));
    staging = mapping->staging;
    data = mapping->data + range.offset;
  }
  if (range.size != 0) {
    copy(data);
  }
  return {};
}

// ---- Back to Unmapped ----

// Returns the future of a pending map, which the caller completes once it holds no lock.
Ref<Future> endMapping(Buffer& buffer, std::string_view reason,
                       const QueueStateLock& lock) noexcept {
  Mapping& mapping = *buffer.mapping(lock);
  Ref<Future> pending = mapping.pending;
  if (pending) {
    static_cast<MapFuture&>(*pending).fail(WGPUMapAsyncStatus_Aborted, reason, lock);
  }
  mapping = {};
  return pending;
}

}  // namespace

Mapping Mapping::atCreation(uint64_t size, std::byte* data, Ref<Staging> staging) {
  return {.state = WGPUBufferMapState_Mapped,
          .mode = WGPUMapMode_Write,
          .size = size,
          .data = data,
          .staging = std::move(staging)};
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
    future->reject(serial.error(), QueueStateLock(device.queue()));
  }
  device.report(serial.takeError(), "wgpuBufferMapAsync");
  device.futures().complete(*future);
  return handle;
}

WGPUBufferMapState mapState(const Buffer& buffer) {
  return buffer.mapState(QueueStateLock(buffer.device().queue()));
}

Result<std::byte*> getMappedRange(Buffer& buffer, uint64_t offset, uint64_t size, bool isConst) {
  isConst |= buffer.device().allows(WGPUSkuaLenience_MappedRanges);
  const MappedRange range{offset, orRest(size, offset, buffer.size()), isConst};
  const QueueStateLock lock(buffer.device().queue());
  TRY_ASSIGN(Mapping* const mapping, mappingWith(buffer, range, lock));
  // Every range of a mapping for reading is const, so none has a conflict.
  if (mapping->mode == WGPUMapMode_Write) {
    TRY(validateNoConflict(buffer, *mapping, range));
    mapping->handedOut.add(range, buffer.size());
  }
  return mapping->data + offset;
}

Result<> readMappedRange(Buffer& buffer, uint64_t offset, void* data, size_t size) {
  REQUIRE_ARRAY(data, size);
  return copyMappedRange(buffer, {offset, size, true}, [&](const std::byte* mapped) {
    ParallelCopy::run(buffer.device().workers(), static_cast<std::byte*>(data),
                      Rows::contiguous(mapped, size));
  });
}

Result<> writeMappedRange(Buffer& buffer, uint64_t offset, const void* data, size_t size) {
  REQUIRE_ARRAY(data, size);
  return copyMappedRange(buffer, {offset, size, false}, [&](std::byte* mapped) {
    ParallelCopy::run(buffer.device().workers(), mapped, Rows::contiguous(data, size));
  });
}

Result<LentRange> lendMappedRange(Buffer& buffer, uint64_t offset, uint64_t size) {
  const SnatchGuard guard(buffer.device().snatchLock());
  LentRange lent{&buffer.device()};
  {
    const QueueStateLock lock(buffer.device().queue());
    TRY_ASSIGN(const Mapping* mapping, mappingWith(buffer, {offset, size, true}, lock));
    lent.memory = mapping->staging;
    if (!lent.memory && buffer.raw(guard)) {
      lent.memory = buffer.lendable(guard);
    }
    REQUIRE(lent.memory, "{} does not lend its mappings", buffer);
    lent.data = mapping->data + offset;
    if (mapping->mode == WGPUMapMode_Write || buffer.hasMirror()) {
      return lent;
    }
  }
  Ref<Staging> copy = Staging::createOnHost(size);
  if (!copy) {
    return Error::outOfHostMemory();
  }
  ParallelCopy::run(buffer.device().workers(), copy->data(), Rows::contiguous(lent.data, size));
  lent.data = copy->data();
  lent.memory = std::move(copy);
  return lent;
}

Result<> unmap(Buffer& buffer) {
  if (!buffer.hasMapping()) {
    return {};
  }
  Device& device = buffer.device();
  QueueBase& queue = device.queue();
  Ref<Future> aborted;
  Serial overdue = 0;
  {
    const SnatchGuard guard(device.snatchLock());
    const vk::BufferRange* raw = buffer.raw(guard);
    if (raw && !raw->coherent && raw->mapped && mapState(buffer) == WGPUBufferMapState_Mapped) {
      TRY(device.allocator().flush(*raw, 0, raw->size));
    }
    const QueueStateLock lock(queue);
    const Mapping& mapping = *buffer.mapping(lock);
    const bool wasMapped = mapping.state == WGPUBufferMapState_Mapped;
    if (raw && mapping.staging && !queue.isClosed(lock)) {
      overdue = queue.addUpload(buffer, *raw, *mapping.staging, lock);
    }
    aborted = endMapping(buffer, "the buffer was unmapped", lock);
    if (wasMapped) {
      buffer.markInitialised(lock);
    }
  }
  if (overdue != 0) {
    queue.tryFlush(overdue);
    device.timeline().poll();  // Frees the staging memory of earlier uploads, for the next.
  }
  if (aborted) {
    device.futures().complete(*aborted);
  }
  return {};
}

void unmapForDestroy(Buffer& buffer) noexcept {
  Device& device = buffer.device();
  const Ref<Future> aborted =
      endMapping(buffer, "the buffer was destroyed", QueueStateLock(device.queue()));
  if (aborted) {
    device.futures().complete(*aborted);
  }
}

}  // namespace skua
