// Samplers. Fixed at creation. Equal ones share a VkSampler, of which drivers may allow only 4,000.

#pragma once

#include <vulkan/vulkan_core.h>

#include "device/object.h"

namespace skua {

class Sampler final : public Object {
 public:
  static Result<Ref<Sampler>> create(Device& device, const WGPUSamplerDescriptor& desc);

  Sampler(Device& device, const WGPUSamplerDescriptor& desc);

  VkSampler handle() const { return handle_; }
  bool isComparison() const { return isComparison_; }
  bool isFiltering() const { return isFiltering_; }

 private:
  VulkanObject vulkanObject(const SnatchGuard&) const override {
    return {.type = VK_OBJECT_TYPE_SAMPLER, .handle = handle_, .isShared = true};
  }

  const bool isComparison_;
  const bool isFiltering_;
  VkSampler handle_ = VK_NULL_HANDLE;
  Ref<RefCounted> shared_;  // Owns the handle.
};

}  // namespace skua
