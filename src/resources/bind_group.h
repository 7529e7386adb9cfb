// Bind groups. Each carries a flat list of what it uses, so that encoders never look at its layout.
//
// The descriptor set goes stale when one of those resources is destroyed, and must never be bound
// after that. So an encoder gets only a BindGroup::Set, which hides the handle. The way to the
// handle is through the ResourceHandles of a recording that lists the group's resources, under a
// guard that has found none of them destroyed.
//
// The lists have only the single bindings. The elements of binding arrays are kept apart, in a form
// that no encoder needs to walk (binding_arrays.h).

#pragma once

#include "base/small_vector.h"
#include "device/held_object.h"
#include "resources/bind_group_layout.h"
#include "vulkan/image_views.h"

namespace skua {

class BindingArrays;
class ResourceHandles;
class SnatchGuard;

// In the order of the bindings. The group has a hold on each buffer and texture, which becomes a
// plain reference when only commands still use the group.
struct BufferBinding {
  Buffer* buffer;
  uint64_t offset;
  uint64_t size;
  Usage usage;
  uint8_t stages;
  bool hasDynamicOffset;
  bool isLateSized : 1;
  bool isReadOnlyInPasses : 1;  // A copy of the buffer's, which saves a dispatch a look at it.
  uint32_t binding;
};

struct TextureBinding {
  Texture* texture;
  Subresources subresources;
  Usage usage;
  uint8_t stages;
  uint32_t binding;
  vk::ImageViews::Use imageView;  // Empty if the texture was destroyed already.
};

class BindGroup final : public HeldObject {
 public:
  class Set {
   public:
    bool operator==(const Set&) const = default;

   private:
    friend class BindGroup;
    friend class ResourceHandles;

    explicit Set(VkDescriptorSet handle) : handle_(handle) {}

    VkDescriptorSet handle_;  // Null if the group is empty, or a resource was destroyed already.
  };

  static Result<Ref<BindGroup>> create(Device& device, const WGPUBindGroupDescriptor& desc);

  BindGroup(Device& device, const WGPUBindGroupDescriptor& desc);
  ~BindGroup() override;

  const BindGroupLayout& layout() const { return *layout_; }
  const LayoutKey& layoutKey() const { return layoutKey_; }
  uint32_t dynamicOffsetCount() const { return dynamicOffsetCount_; }
  bool hasWritable() const { return hasWritable_; }
  // Whether it has a texture, an array, or a buffer that is not read-only in passes.
  bool hasTrackedResources() const { return hasTrackedResources_; }
  std::span<const BufferBinding> buffers() const { return {buffers_.data(), buffers_.size()}; }
  std::span<const TextureBinding> textures() const { return {textures_.data(), textures_.size()}; }
  // Null unless the layout has binding arrays.
  BindingArrays* arrays() const { return hasArrays_ ? arrays_.get() : nullptr; }
  Set set() const { return Set(set_.handle); }
  std::string name() const override;

 private:
  VulkanObject vulkanObject(const SnatchGuard&) const override {
    return {.type = VK_OBJECT_TYPE_DESCRIPTOR_SET, .handle = set_.handle};
  }

  void onHeldChanged() noexcept override;
  template <typename Function>
  void forEachResource(Function function) const;

  // One of the first two binds all the entries, by whether the layout has binding arrays.
  Result<> bindWithoutArrays(std::span<const WGPUBindGroupEntry> given);
  Result<> bindWithArrays(std::span<const WGPUBindGroupEntry> entries);
  Result<> createSet(const Descriptor* descriptors);

  // Each of these validates an entry, records its use and fills in the descriptor. They return
  // false if the resource is destroyed.
  Result<bool> bind(const Binding& binding, const WGPUBindGroupEntry& entry,
                    const SnatchGuard& guard, Descriptor& descriptor);
  Result<bool> bindBuffer(const Binding& binding, const WGPUBindGroupEntry& entry,
                          const SnatchGuard& guard, Descriptor& descriptor);
  Result<bool> bindTexture(const Binding& binding, TextureView* view, const SnatchGuard& guard,
                           Descriptor& descriptor);
  Result<bool> bindSampler(const Binding& binding, Sampler* sampler, Descriptor& descriptor);

  // These and bindWithArrays() are in bind_group_arrays.cpp.
  Result<bool> bindArray(const Binding& binding, const WGPUBindGroupEntry& entry,
                         const WGPUSkuaBindingArray& array, const SnatchGuard& guard,
                         Descriptor* descriptors);
  Result<bool> bindElement(const Binding& binding, const WGPUBindGroupEntry& element,
                           const SnatchGuard& guard, Descriptor& descriptor);
  Result<> fillUnbound(const Binding& binding, std::span<Descriptor> descriptors);

  LayoutKey layoutKey_;
  vk::DescriptorSet set_;
  uint32_t dynamicOffsetCount_ = 0;
  bool holdsResources_ = true;
  bool hasWritable_ = false;
  bool hasTrackedResources_ = false;
  bool hasArrays_ = false;  // Saves an encoder a look at `arrays_`.
  SmallVector<BufferBinding, 2> buffers_;
  SmallVector<TextureBinding, 1> textures_;
  SmallVector<Sampler*, 1> samplers_;
  Ref<BindGroupLayout> layout_;
  std::unique_ptr<BindingArrays> arrays_;
};

}  // namespace skua
