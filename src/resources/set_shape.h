// The shape of a bind group layout is all that the driver knows of it: the type, count and stages
// of each binding, in order. Layouts that differ only in binding numbers, minimum sizes, formats
// and the like have one shape, and so share its VkDescriptorSetLayout and its descriptor pools.
// Safe from any thread. Whoever holds a shape must keep the device alive.

#pragma once

#include <optional>
#include <span>

#include "device/cache.h"
#include "resources/binding.h"
#include "vulkan/descriptors.h"

namespace skua {

// What a descriptor update template reads for each binding.
union Descriptor {
  VkDescriptorBufferInfo buffer;
  VkDescriptorImageInfo image;
};

class SetShape final : public Cached {
 public:
  // A binding's Vulkan number is its index in `bindings`.
  static Result<Ref<SetShape>> findOrCreate(Device& device, std::span<const Binding> bindings);

  explicit SetShape(const vk::Device& device) : device_(device) {}

  VkDescriptorSetLayout handle() const { return handle_; }

  // Makes a set with one descriptor for each single binding and each element of an array. There
  // must be at least one.
  Result<vk::DescriptorSet> createSet(const Descriptor* descriptors);
  void freeSet(vk::DescriptorSet set) { allocator_->free(set); }

 private:
  ~SetShape() override;
  Result<> createLayout(std::span<const VkDescriptorSetLayoutBinding> bindings);
  Result<> createTemplate(std::span<const VkDescriptorSetLayoutBinding> bindings);

  const vk::Device& device_;
  VkDescriptorSetLayout handle_ = VK_NULL_HANDLE;
  VkDescriptorUpdateTemplate updateTemplate_ = VK_NULL_HANDLE;
  std::optional<vk::DescriptorAllocator> allocator_;
};

}  // namespace skua
