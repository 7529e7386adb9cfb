// Multi-draws. Before their pass, the arguments and the count are copied to memory of the
// recording's own, where a kernel lowers the count to its limit and zeroes the draws that must do
// nothing. The pass then draws from there.

#pragma once

#include "commands/argument_kernel.h"

namespace skua {

struct MultiDraw {
  uint32_t stride() const {
    return indexed ? sizeof(VkDrawIndexedIndirectCommand) : sizeof(VkDrawIndirectCommand);
  }

  bool indexed;
  uint32_t maxCount;  // Not 0.
  BufferSlot arguments;
  uint64_t argumentsOffset;
  BufferSlot count;  // Or kNoIndex.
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

  Result<> prepare(Recording& recording, MultiDraw& draw);
  void recycle(const MultiDraw& draw) const noexcept;

  // `places` are the recording's. It disturbs the bound compute state, and ends with a barrier.
  void check(VkCommandBuffer commands, Barriers& barriers, std::span<const MultiDraw> draws,
             std::span<const BufferPlace> places) const;
  void draw(VkCommandBuffer commands, const MultiDraw& draw) const;

 private:
  Device& device_;
  OwnKernel kernel_;
};

}  // namespace skua
