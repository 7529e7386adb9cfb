// Multi-draws. Before their pass, the arguments and the count are copied to memory of the
// recording's own, where a kernel lowers the count to its limit and zeroes the draws that must do
// nothing. The pass then draws from there.

#pragma once

#include "commands/argument_kernel.h"
#include "commands/resource_handles.h"

namespace skua {

struct MultiDraw {
  uint32_t stride() const {
    return indexed ? sizeof(VkDrawIndexedIndirectCommand) : sizeof(VkDrawIndirectCommand);
  }

  bool indexed;
  uint32_t maxCount;  // Not 0.
  BufferNumber arguments;
  uint64_t argumentsOffset;
  std::optional<BufferNumber> count;  // Without one, the count is `maxCount`.
  uint64_t countOffset;
  uint32_t indexCount;  // How many indices are bound,
  uint32_t indexBase;   // and where they start in Vulkan's binding.

  // From MultiDrawKernel::prepare(). The memory holds the count, and then the arguments.
  BufferPlace checked;
  vk::DescriptorSet set;
};

class Recording;

class MultiDrawKernel final : public DevicePart {
 public:
  static constexpr Kind kKind = MultiDraws;

  explicit MultiDrawKernel(Device& device);

  // Gives a multi-draw its memory and its descriptor set, which recycle() frees.
  Result<> prepare(Recording& recording, MultiDraw& draw);
  void recycle(const MultiDraw& draw) const noexcept;

  // Records the copies and the kernel for `draws`, whose recording has `handles`. It disturbs the
  // bound compute state, and ends with a barrier.
  void check(VkCommandBuffer commands, Barriers& barriers, std::span<const MultiDraw> draws,
             const ResourceHandles& handles, const SnatchGuard& guard) const;
  void draw(VkCommandBuffer commands, const MultiDraw& draw) const;

 private:
  Device& device_;
  OwnKernel kernel_;
};

}  // namespace skua
