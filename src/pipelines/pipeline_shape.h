// The shape of a pipeline layout is the shapes of its groups. Layouts of one shape share a
// VkPipelineLayout. Whoever holds a shape must keep the device alive.
//
// Every VkPipelineLayout has the same push-constant range, so pushed values outlive a change of
// pipeline, and two layouts are compatible up to the first group in which they differ.

#pragma once

#include <array>

#include "resources/set_shape.h"
#include "vulkan/limits.h"

namespace skua {

// Immediates lie at offset 0. After them come the viewport's minimum and maximum depth, as two
// floats, and then the address to which probes report.
inline constexpr VkShaderStageFlags kPushConstantStages =
    VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT;
inline uint32_t depthRangeOffset(const vk::Device& device) {
  return device.physical.limits.maxImmediateSize;
}
inline uint32_t probeAddressOffset(const vk::Device& device) {
  return depthRangeOffset(device) + kDepthRangeSize;
}

class PipelineShape final : public Cached {
 public:
  // Null for a group that has no bindings.
  using Sets = std::array<SetShape*, kMaxBindGroups>;

  static Result<Ref<PipelineShape>> findOrCreate(Device& device, const Sets& sets);

  explicit PipelineShape(const vk::Device& device) : device_(device) {}

  VkPipelineLayout handle() const { return handle_; }

 private:
  ~PipelineShape() override;
  Result<> createHandle(Device& device, const Sets& sets);

  const vk::Device& device_;
  // The key has their addresses, which no other shape can have while these are held.
  std::array<Ref<SetShape>, kMaxBindGroups> sets_;
  VkPipelineLayout handle_ = VK_NULL_HANDLE;
};

}  // namespace skua
