// Memory that the CPU fills and the GPU copies from, or the other way round. It is shared by
// whoever still has its address and by the submissions that use it, all of which keep the device
// alive.

#pragma once

#include "base/ref.h"
#include "device/handles.h"
#include "vulkan/memory.h"

namespace skua {

// Where some bytes are in staging memory.
struct StagedPlace {
  VkBuffer buffer;
  uint64_t offset;
  const std::byte* bufferData;  // The first byte of `buffer`. Null if the CPU is slow to read it.
};

class Staging final : public RefCounted {
 public:
  static Result<Ref<Staging>> create(Device& device, uint64_t size,
                                     vk::MemoryUse use = vk::MemoryUse::CachedUpload);

  // Zeroed memory that no GPU can read, for mapping an invalid buffer. Null if there is none.
  static Ref<Staging> createOnHost(uint64_t size);

  // Takes over a range that the CPU can reach, and frees it in the end. If this throws, it has not.
  static Ref<Staging> adopt(Device& device, const vk::BufferRange& range);

  std::byte* data() const { return range_.mapped; }
  const vk::BufferRange& range() const { return range_; }
  StagedPlace placeOf(uint64_t start) const {
    return {range_.buffer, range_.offset + start,
            range_.cached ? range_.mapped - range_.offset : nullptr};
  }

 private:
  explicit Staging(Device* device) : device_(device) {}
  ~Staging() override;

  Device* const device_;
  vk::BufferRange range_;
};

}  // namespace skua
