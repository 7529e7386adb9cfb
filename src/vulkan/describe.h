// The steps of PhysicalDevice::describe() that have files of their own, and what they share.

#pragma once

#include "vulkan/physical_device.h"

namespace skua::vk {

inline bool hasAll(VkFlags flags, VkFlags wanted) { return (flags & wanted) == wanted; }

// describe_features.cpp
Result<> chooseDepthStencilFormats(const InstanceFunctions& fn, PhysicalDevice& device);
void findDriverFormats(const InstanceFunctions& fn, PhysicalDevice& device);
FeatureSet findFeatures(const InstanceFunctions& fn, const PhysicalDevice& device);

// describe_sharing.cpp
ExternalHandles findExternalHandles(const InstanceFunctions& fn, const PhysicalDevice& device);

// describe_matrices.cpp
Result<std::vector<WGPUSkuaSubgroupMatrixConfig>> findSubgroupMatrixConfigs(
    const InstanceFunctions& fn, const PhysicalDevice& device);

// describe_arrays.cpp
BindingArrayLimits findBindingArrayLimits(const PhysicalDevice& device);

// describe_limits.cpp. It fails if a limit is worse than WebGPU's default.
Result<> findLimits(PhysicalDevice& device);

}  // namespace skua::vk
