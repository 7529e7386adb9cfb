// Pipeline layouts, explicit and automatic. Fixed at creation, but for the VkPipelineLayout, which
// is not made until a pipeline is compiled.

#pragma once

#include <array>
#include <atomic>
#include <span>

#include "device/object.h"
#include "pipelines/pipeline_shape.h"
#include "resources/bind_group_layout.h"
#include "vulkan/limits.h"

namespace skua {

struct ShaderStage;

class PipelineLayout final : public Object {
 public:
  static Result<Ref<PipelineLayout>> create(Device& device,
                                            const WGPUPipelineLayoutDescriptor& desc);
  // The layout that a pipeline gets if it is given none (WebGPU, "Default pipeline layout"). Its
  // groups suit no other pipeline.
  static Result<Ref<PipelineLayout>> createAutomatic(Device& device,
                                                     std::span<const ShaderStage> stages,
                                                     Ref<const PipelineName> pipeline);
  PipelineLayout(Device& device, const WGPUPipelineLayoutDescriptor& desc);

  // Every pipeline calls it before it compiles, on any thread.
  Result<> prepareHandle();
  // For the layout of a compiled pipeline.
  VkPipelineLayout handle() const { return handle_.load(std::memory_order_relaxed); }

  // A bit for each group that has bindings. The others accept any bind group, or none.
  uint32_t groupMask() const { return groupMask_; }
  // A bit for each group that has binding arrays.
  uint32_t arrayGroupMask() const { return arrayGroupMask_; }
  // Null unless the group is in `groupMask`. `index` is below kMaxBindGroups.
  const SetLayout* group(uint32_t index) const { return groups_[index].get(); }
  // What a bind group's layout must equal, for a group in `groupMask`.
  const LayoutKey& key(uint32_t index) const { return keys_[index]; }

  // How many groups stay bound when a pipeline with this layout and one with `other` replace each
  // other: those before the first in which the two differ.
  uint32_t compatibleGroupCount(const PipelineLayout& other) const {
    uint32_t count = this == &other ? kMaxBindGroups : 0;
    while (count < kMaxBindGroups && keys_[count].setLayout == other.keys_[count].setLayout) {
      ++count;
    }
    return count;
  }

  uint32_t immediateSize() const { return immediateSize_; }
  bool isAutomatic() const { return exclusivePipeline_ != 0; }

  // `index` is below kMaxBindGroups.
  Result<Ref<BindGroupLayout>> getBindGroupLayout(uint32_t index) const;

  std::string name() const override;
  // What messages call the bind group layout of a group in `groupMask`.
  std::string nameOfGroup(uint32_t index) const;

  // Appends to a cache key all that the driver knows of this layout.
  void appendShape(std::string& key) const;

 private:
  VulkanObject vulkanObject(const SnatchGuard&) const override {
    return {.type = VK_OBJECT_TYPE_PIPELINE_LAYOUT, .handle = handle_.load(), .isShared = true};
  }
  void setGroup(uint32_t index, const BindGroupLayout& layout);
  Result<> finish(uint32_t immediateSize);

  std::array<Ref<SetLayout>, kMaxBindGroups> groups_;
  std::array<LayoutKey, kMaxBindGroups> keys_;
  uint64_t exclusivePipeline_ = 0;
  uint16_t groupMask_ = 0;
  uint16_t arrayGroupMask_ = 0;
  uint32_t immediateSize_ = 0;
  std::atomic<VkPipelineLayout> handle_{VK_NULL_HANDLE};
  Ref<PipelineShape> shape_;  // Owns the handle. Only the thread that sets `handle_` touches it.
  std::array<Label, kMaxBindGroups> groupLabels_;
  Ref<const PipelineName> pipeline_;  // Of an automatic layout.
};

}  // namespace skua
