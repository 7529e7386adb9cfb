// Bind group layouts. Those with equal bindings share one interned SetLayout, so telling whether
// two are equivalent is a comparison of pointers. All of it is fixed at creation.

#pragma once

#include <optional>
#include <vector>

#include "device/object.h"
#include "resources/binding.h"
#include "resources/pipeline_name.h"
#include "resources/set_shape.h"

namespace skua {

// Sorted bindings and their shape. A binding's Vulkan number is its index here.
// Whoever holds one must keep the device alive.
class SetLayout final : public RefCounted {
 public:
  static Result<Ref<SetLayout>> intern(Device& device, std::vector<Binding> bindings);

  std::span<const Binding> bindings() const { return bindings_; }
  std::optional<uint32_t> indexOf(uint32_t binding) const;
  uint32_t dynamicOffsetCount() const { return dynamicOffsetCount_; }
  bool hasArrays() const { return hasArrays_; }
  SetShape& shape() const { return *shape_; }

 private:
  SetLayout(Device& device, std::vector<Binding> bindings, Ref<SetShape> shape);
  ~SetLayout() override;

  Device& device_;
  const std::vector<Binding> bindings_;
  const Ref<SetShape> shape_;
  uint32_t dynamicOffsetCount_ = 0;
  bool hasArrays_ = false;
};

// Two layouts are group-equivalent exactly when their keys are equal.
struct LayoutKey {
  const SetLayout* setLayout = nullptr;
  uint64_t exclusivePipeline = 0;  // Identifies the pipeline of an automatic layout.

  bool operator==(const LayoutKey&) const = default;
};

class BindGroupLayout final : public Object {
 public:
  static Result<Ref<BindGroupLayout>> create(Device& device,
                                             const WGPUBindGroupLayoutDescriptor& desc);

  // Validates the bindings, which may be in any order.
  static Result<Ref<BindGroupLayout>> create(Device& device, std::vector<Binding> bindings,
                                             uint64_t exclusivePipeline, WGPUStringView label = {});

  // For bindings that are valid already.
  static Ref<BindGroupLayout> of(Device& device, Ref<SetLayout> setLayout,
                                 uint64_t exclusivePipeline, WGPUStringView label = {});

  BindGroupLayout(Device& device, const WGPUBindGroupLayoutDescriptor& desc)
      : Object(device, WGPUSkuaObjectType_BindGroupLayout, desc.label) {}

  SetLayout& setLayout() const { return *setLayout_; }
  std::span<const Binding> bindings() const { return setLayout_->bindings(); }
  LayoutKey key() const { return {setLayout_.get(), exclusivePipeline_}; }
  bool isAutomatic() const { return exclusivePipeline_ != 0; }

  // For a layout that getBindGroupLayout returns, before another thread can see it.
  void setOrigin(Ref<const PipelineName> pipeline, uint32_t groupIndex) {
    pipeline_ = std::move(pipeline);
    groupIndex_ = groupIndex;
  }
  uint32_t groupIndex() const { return groupIndex_; }
  std::string name() const override;

 private:
  VulkanObject vulkanObject(const SnatchGuard&) const override {
    return {.type = VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT,
            .handle = setLayout_->shape().handle(),
            .isShared = true};
  }

  Ref<SetLayout> setLayout_;
  uint64_t exclusivePipeline_ = 0;
  Ref<const PipelineName> pipeline_;
  uint32_t groupIndex_ = 0;
};

}  // namespace skua
