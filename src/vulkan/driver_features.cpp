#include "vulkan/driver_features.h"

#include <cstddef>
#include <cstring>

namespace skua::vk {

namespace {

struct Flag {
  std::string_view name;
  size_t offset;  // In DriverFeatures.
};

#define FLAG(group, name) \
  Flag { #name, offsetof(DriverFeatures, group.name) }

constexpr Flag kRequired[] = {
    FLAG(core.features, robustBufferAccess),
    FLAG(core.features, fullDrawIndexUint32),
    FLAG(core.features, imageCubeArray),
    FLAG(core.features, independentBlend),
    FLAG(core.features, sampleRateShading),
    FLAG(core.features, depthBiasClamp),
    FLAG(core.features, fragmentStoresAndAtomics),
    FLAG(core.features, shaderStorageImageExtendedFormats),
    // Vulkan 1.3 promises the rest.
    FLAG(v12, uniformBufferStandardLayout),
    FLAG(v12, shaderSubgroupExtendedTypes),
    FLAG(v12, separateDepthStencilLayouts),
    FLAG(v12, hostQueryReset),
    FLAG(v12, timelineSemaphore),
    FLAG(v12, vulkanMemoryModel),
    FLAG(v12, vulkanMemoryModelDeviceScope),
    FLAG(v13, robustImageAccess),
    FLAG(v13, shaderDemoteToHelperInvocation),
    FLAG(v13, shaderTerminateInvocation),
    FLAG(v13, shaderZeroInitializeWorkgroupMemory),
    FLAG(v13, shaderIntegerDotProduct),
    FLAG(v13, synchronization2),
    FLAG(v13, dynamicRendering),
    FLAG(v13, maintenance4),
};

constexpr Flag kOptional[] = {
    FLAG(core.features, geometryShader),
    FLAG(core.features, dualSrcBlend),
    FLAG(core.features, multiDrawIndirect),
    FLAG(core.features, drawIndirectFirstInstance),
    FLAG(core.features, depthClamp),
    FLAG(core.features, fillModeNonSolid),
    FLAG(core.features, pipelineStatisticsQuery),
    FLAG(core.features, samplerAnisotropy),
    FLAG(core.features, textureCompressionETC2),
    FLAG(core.features, textureCompressionASTC_LDR),
    FLAG(core.features, textureCompressionBC),
    FLAG(core.features, shaderImageGatherExtended),
    FLAG(core.features, shaderStorageImageWriteWithoutFormat),
    FLAG(core.features, shaderClipDistance),
    FLAG(core.features, shaderInt16),
    FLAG(v11, storageBuffer16BitAccess),
    FLAG(v11, uniformAndStorageBuffer16BitAccess),
    FLAG(v11, storagePushConstant16),
    FLAG(v11, storageInputOutput16),
    FLAG(v12, drawIndirectCount),
    FLAG(v12, shaderFloat16),
    FLAG(v12, scalarBlockLayout),
    FLAG(v13, subgroupSizeControl),
    FLAG(v13, computeFullSubgroups),
    FLAG(robustness2, robustBufferAccess2),
    FLAG(robustness2, robustImageAccess2),
};

#undef FLAG

// Copies one flag, and returns its value.
bool copy(const Flag& flag, const DriverFeatures& from, DriverFeatures& to) {
  VkBool32 value = VK_FALSE;
  std::memcpy(&value, reinterpret_cast<const std::byte*>(&from) + flag.offset, sizeof value);
  std::memcpy(reinterpret_cast<std::byte*>(&to) + flag.offset, &value, sizeof value);
  return value != VK_FALSE;
}

}  // namespace

Result<DriverFeatures> DriverFeatures::query(const InstanceFunctions& fn, VkPhysicalDevice device,
                                             bool hasRobustness2) {
  DriverFeatures offered;
  fn.GetPhysicalDeviceFeatures2(device, offered.chain(hasRobustness2));

  DriverFeatures used;
  for (const Flag& flag : kRequired) {
    REQUIRE(copy(flag, offered, used), "it lacks the Vulkan feature {}", flag.name);
  }
  for (const Flag& flag : kOptional) copy(flag, offered, used);
  return used;
}

VkPhysicalDeviceFeatures2* DriverFeatures::chain(bool withRobustness2) {
  core.pNext = &v11;
  v11.pNext = &v12;
  v12.pNext = &v13;
  v13.pNext = withRobustness2 ? &robustness2 : nullptr;
  return &core;
}

}  // namespace skua::vk
