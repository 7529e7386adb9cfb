// The command pool of one primary VkCommandBuffer, which is taken when commands are translated and
// becomes spare once they have run.
//
// A driver keeps the memory that a pool has needed. So spare pools are sorted by size, and a large
// command buffer gets the pool of an earlier large one, wherever it comes among the small ones.

#pragma once

#include <memory>

#include "base/spares.h"
#include "device/handles.h"
#include "vulkan/command_pool.h"

namespace skua {

class PrimaryPool final : public Spare, public vk::CommandPool {
 public:
  struct Recycle {
    void operator()(PrimaryPool* pool) const noexcept;
  };
  // Whoever holds one must keep the device alive.
  using Pointer = std::unique_ptr<PrimaryPool, Recycle>;

  // A pool for up to about `commandBytes` of the library's commands.
  static Pointer take(Device& device, uint64_t commandBytes);

  uint64_t translatedBytes = 0;  // The size of the commands that have really gone into it.

 private:
  PrimaryPool(const vk::Device& vulkan, SpareStack& home) : CommandPool(vulkan), home_(home) {}

  SpareStack& home_;
  uint64_t peakBytes_ = 0;  // Of `translatedBytes`.
};

}  // namespace skua
