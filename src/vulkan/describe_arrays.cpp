// How large a driver lets binding arrays be. Their descriptors are ordinary ones, which are never
// updated after they are bound, so they share Vulkan's limits with those of single bindings.

#include <algorithm>

#include "vulkan/describe.h"

namespace skua::vk {
namespace {

constexpr BindingArrayLimits kLeastArrayLimits = {16384, 1024};
constexpr BindingArrayLimits kMostArrayLimits = {1 << 19, 1 << 16};

// What the tightest of the driver's limits leaves once the single bindings of three stages, which
// are at most 1,920, and the attachments have had their share.
uint32_t leftForArrays(std::initializer_list<uint32_t> limits) {
  constexpr uint32_t kForSingleBindings = 2048;
  return std::max(std::min(limits), kForSingleBindings) - kForSingleBindings;
}

}  // namespace

BindingArrayLimits findBindingArrayLimits(const PhysicalDevice& device) {
  const VkPhysicalDeviceLimits& vk = device.properties.limits;
  // Samplers take no more than half of what one set can hold.
  const uint32_t perSet = device.driverProperties.v11.maxPerSetDescriptors;
  const uint32_t samplers = std::min(
      leftForArrays({vk.maxPerStageDescriptorSamplers, vk.maxDescriptorSetSamplers, perSet / 2}),
      kMostArrayLimits.samplers);
  const uint32_t resources =
      leftForArrays({vk.maxPerStageDescriptorSampledImages, vk.maxDescriptorSetSampledImages,
                     vk.maxPerStageDescriptorStorageImages, vk.maxDescriptorSetStorageImages,
                     vk.maxPerStageDescriptorStorageBuffers, vk.maxDescriptorSetStorageBuffers,
                     vk.maxPerStageResources, perSet - samplers});
  return {std::min(resources, kMostArrayLimits.resources), samplers};
}

bool supportsBindingArrays(const PhysicalDevice& device) {
  const BindingArrayLimits limits = findBindingArrayLimits(device);
  return limits.resources >= kLeastArrayLimits.resources &&
         limits.samplers >= kLeastArrayLimits.samplers;
}

bool supportsUniformBufferArrays(const PhysicalDevice& device) {
  const VkPhysicalDeviceLimits& vk = device.properties.limits;
  return leftForArrays(
             {vk.maxPerStageDescriptorUniformBuffers, vk.maxDescriptorSetUniformBuffers}) >=
         findBindingArrayLimits(device).resources;
}

}  // namespace skua::vk
