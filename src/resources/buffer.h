// Buffers: creation rules, and the Vulkan buffer that destroy() can take away.
//
// `raw_` is read only under a SnatchGuard. The map state (mapping.h), and whether the buffer is
// initialised, are under the queue-state lock. Everything else is fixed at creation.
//
// A new buffer must read as zero, but its memory is not cleared then. It becomes *initialised* at
// its first use, when the queue clears whatever that use does not overwrite.

#pragma once

#include "base/math.h"
#include "device/queue_base.h"
#include "device/resource.h"
#include "resources/buffer_usages.h"
#include "resources/mapping.h"
#include "resources/shared_memory.h"

namespace skua {

class Buffer final : public Resource {
 public:
  static Result<> validate(const Device& device, const WGPUBufferDescriptor& desc);
  static Result<Ref<Buffer>> create(Device& device, const WGPUBufferDescriptor& desc);
  // Null if it is to be mapped at creation and there is no memory for that.
  static Ref<Buffer> createInvalid(std::string_view reason, Device& device,
                                   const WGPUBufferDescriptor& desc);

  Buffer(Device& device, const WGPUBufferDescriptor& desc);
  ~Buffer() override;

  std::string name() const override {
    return isLabelled() ? Object::name() : format("unlabelled {}-byte buffer", size_);
  }

  uint64_t size() const { return size_; }
  // A vertex or index buffer has a few bytes more, which are zero.
  uint64_t paddedSize() const { return size_ + padding_; }
  WGPUBufferUsage usage() const { return usage_; }
  bool isMappable() const { return usage_ & (WGPUBufferUsage_MapRead | WGPUBufferUsage_MapWrite); }
  // Whether the CPU may read what the GPU writes to it.
  bool isSeenByHost() const { return isMappable() || isInHostMemory_; }
  bool isInHostMemory() const { return isInHostMemory_; }
  // Whether passes can read the buffer and none can write it. Copies may still write it.
  bool isReadOnlyInPasses() const {
    return !(usage_ & kWrittenByPasses) && (usage_ & kReadByPasses);
  }

  const vk::BufferRange* raw(const SnatchGuard& guard) const { return raw_.get(guard); }
  // What a buffer that lends its mappings (mapping.h) maps, or else null. It is the buffer's own
  // memory or its mirror. Call this only after raw() has given a range in the same guard.
  Staging* lendable(const SnatchGuard&) const { return lendable_.get(); }
  // Null unless it is shared. The same holds for calling this.
  SharedMemory* shared(const SnatchGuard&) const { return shared_.get(); }
  bool hasMirror() const { return hasMirror_; }
  // For prefetching the 32 bytes that have isAlwaysReady() and the place that raw() gives.
  const void* addressOfState() const { return &isAlwaysReady_; }

  // Whether the buffer is initialised and can never be mapped again. Submitting or destroying such
  // a buffer needs no queue-state lock.
  bool isAlwaysReady() const { return isAlwaysReady_.load(std::memory_order_acquire); }

  // Whether it can be mapped, or was at creation. Otherwise mapping() is null.
  bool hasMapping() const { return mapping_ != nullptr; }
  Mapping* mapping(const QueueStateLock&) const { return mapping_.get(); }
  WGPUBufferMapState mapState(const QueueStateLock&) const {
    return mapping_ ? mapping_->state : WGPUBufferMapState_Unmapped;
  }

  bool isInitialised(const QueueStateLock&) const { return isInitialised_; }
  void markInitialised(const QueueStateLock& lock) {
    const bool isReady = !isMappable() && mapState(lock) == WGPUBufferMapState_Unmapped;
    SKUA_CHECK(isReady || !isAlwaysReady());
    isInitialised_ = true;
    isAlwaysReady_.store(isReady, std::memory_order_release);
  }

 private:
  void choosePadding(uint64_t availableSize);
  Result<vk::Allocation> allocate(bool mappedAtCreation, vk::Heaps heaps);
  Result<vk::Allocation> placeIn(SharedMemory& shared);

  bool snatch() noexcept override { return raw_.snatch(); }
  void freeHandles() noexcept override;
  VulkanObject vulkanObject(const SnatchGuard& guard) const override;
  void onDestroy() noexcept override;

  const uint64_t size_;
  const WGPUBufferUsage usage_;
  std::atomic<bool> isAlwaysReady_{false};
  bool isInitialised_ = false;
  bool hasMirror_ = false;
  bool isInHostMemory_ = false;
  uint8_t padding_ = 0;
  Snatchable<vk::BufferRange> raw_;
  const std::unique_ptr<Mapping> mapping_;
  // These two go with `raw_`.
  Ref<Staging> lendable_;
  Ref<SharedMemory> shared_;
};

SKUA_COLD Error missingUsage(const Buffer& buffer, WGPUBufferUsage usage);

// The two rules that come with nearly every use of a buffer.
inline Result<> validateUse(const Device& device, const Buffer* buffer, const char* role,
                            WGPUBufferUsage usage) {
  TRY(validateUse(device, static_cast<const Object*>(buffer), role));
  return (buffer->usage() & usage) ? Result<>() : missingUsage(*buffer, usage);
}

inline Result<> validateRange(const Buffer& buffer, uint64_t offset, uint64_t size) {
  REQUIRE(fitsIn(offset, size, buffer.size()),
          "{} bytes at offset {} do not fit in {}, whose size is {}", size, offset, buffer,
          buffer.size());
  return {};
}

// The buffer's memory, if it has access and is neither destroyed nor mapped. destroy() snatches
// first and then unmaps under the lock. So a destroy() that this function misses still aborts any
// map that the caller starts under the same lock.
inline Result<const vk::BufferRange*> availableRange(const Buffer& buffer, const SnatchGuard& guard,
                                                     const QueueStateLock& lock) {
  const vk::BufferRange* raw = buffer.raw(guard);
  if (!raw) {
    return destroyedError(buffer);
  }
  TRY(validateAccess(buffer));
  const WGPUBufferMapState state = buffer.mapState(lock);
  REQUIRE(state == WGPUBufferMapState_Unmapped, "{} {}", buffer,
          state == WGPUBufferMapState_Mapped ? "is mapped" : "has a map pending");
  return raw;
}

// The rules for `size` bytes of indirect arguments.
Result<> validateIndirect(const Device& device, const Buffer* buffer, uint64_t offset,
                          uint64_t size);

}  // namespace skua
