// Buffers: creation rules, and the Vulkan buffer that destroy() can take away.
// `raw_` is read only under a SnatchGuard, and the queue's state only under the queue-state lock.
// Everything else is fixed at creation.

#pragma once

#include <set>
#include <tuple>

#include "base/math.h"
#include "device/resource.h"
#include "resources/staging.h"

namespace skua {

// The map state of a buffer that can be mapped, or was at creation.
struct Mapping {
  struct View {
    uint64_t offset;
    uint64_t size;
    bool isConst;

    uint64_t end() const { return offset + size; }
    bool operator<(const View& other) const {
      return std::tuple(end(), offset, isConst) <
             std::tuple(other.end(), other.offset, other.isConst);
    }
  };

  WGPUBufferMapState state = WGPUBufferMapState_Unmapped;
  WGPUMapMode mode = WGPUMapMode_None;
  uint64_t offset = 0;
  uint64_t size = 0;
  std::byte* data = nullptr;  // The buffer's first byte, while it is mapped.
  Ref<Staging> staging;       // Where `data` is, if not in the buffer itself.
  Future* pending = nullptr;  // The future table keeps it alive.
  std::set<View> views;       // The ranges that were handed out. They are disjoint.
};

class Buffer final : public Resource {
 public:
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
  WGPUBufferUsage usage() const { return usage_; }
  bool isMappable() const { return usage_ & (WGPUBufferUsage_MapRead | WGPUBufferUsage_MapWrite); }
  // Whether passes can read it, and none can write it.
  bool isPlainInput() const {
    return !(usage_ & WGPUBufferUsage_Storage) &&
           (usage_ & (WGPUBufferUsage_Vertex | WGPUBufferUsage_Index | WGPUBufferUsage_Uniform |
                      WGPUBufferUsage_Indirect));
  }

  const vk::BufferRange* raw(const SnatchGuard& guard) const { return raw_.get(guard); }

  // Whether the buffer is initialised and can never be mapped again, so that a submit has no need
  // of the lock. It can be read without the lock, and never goes back to false.
  bool isSettled() const { return settled_.load(std::memory_order_acquire); }

  // Under the queue-state lock.
  Mapping* mapping() const { return mapping_.get(); }
  bool isUnmapped() const { return !mapping_ || mapping_->state == WGPUBufferMapState_Unmapped; }
  bool isInitialised() const { return initialised_; }
  void markInitialised() {
    initialised_ = true;
    settled_.store(!isMappable() && isUnmapped(), std::memory_order_release);
  }

 private:
  Result<uint64_t> allocate(bool mappedAtCreation);
  void mapAtCreation(std::byte* data, Ref<Staging> staging);

  bool snatch() noexcept override { return raw_.snatch(); }
  void freeHandles() noexcept override;
  VulkanObject vulkanObject(const SnatchGuard& guard) const override;
  void onDestroy() noexcept override;

  const uint64_t size_;
  const WGPUBufferUsage usage_;
  std::atomic<bool> settled_{false};
  bool initialised_ = false;
  Snatchable<vk::BufferRange> raw_;
  const std::unique_ptr<Mapping> mapping_;
};

[[gnu::cold]] Error missingUsage(const Buffer& buffer, WGPUBufferUsage usage);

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

// The buffer's memory, if it is neither destroyed nor mapped. Call it under the queue-state lock: a
// destroy then either shows here, or has yet to undo whatever map the caller starts.
inline Result<const vk::BufferRange*> availableRange(const Buffer& buffer,
                                                     const SnatchGuard& guard) {
  const vk::BufferRange* raw = buffer.raw(guard);
  if (!raw) {
    return destroyedError(buffer);
  }
  REQUIRE(buffer.isUnmapped(), "{} {}", buffer,
          buffer.mapping()->state == WGPUBufferMapState_Mapped ? "is mapped" : "has a map pending");
  return raw;
}

// The rules for `size` bytes of indirect arguments.
Result<> validateIndirect(const Device& device, const Buffer* buffer, uint64_t offset,
                          uint64_t size);

}  // namespace skua
