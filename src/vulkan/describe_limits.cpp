// WebGPU's limits, from a driver's.

#include <algorithm>

#include "vulkan/describe.h"
#include "vulkan/limits.h"

namespace skua::vk {

namespace {

// Drivers allow up to a million bindings of each kind per stage. Layouts cost memory and time in
// proportion to the highest binding number, whose limit must cover all of them twice over.
constexpr uint32_t kMaxBindingsOfAKind = 128;
// With Workarounds::limitSamplers. A shader may use every sampler with every texture.
constexpr uint32_t kMaxSamplers = 32;
// With Workarounds::limitSampledPairs, beside the default number of samplers.
constexpr uint32_t kMaxPairedTextures = 48;

void findBindingLimits(const PhysicalDevice& device, WGPULimits& limits) {
  const VkPhysicalDeviceLimits& vk = device.properties.limits;
  // A pipeline layout may use each of the three stages to the full. The defaults are left to the
  // driver even where that sum is too much for it, since no WebGPU device can offer less.
  const auto perStage = [](uint32_t stage, uint32_t layout, uint32_t byDefault) {
    return std::min({stage, std::max(layout / 3, byDefault), kMaxBindingsOfAKind});
  };
  const WGPULimits defaults = defaultLimits();
  uint32_t samplers = device.workarounds.limitSamplers ? kMaxSamplers : kMaxBindingsOfAKind;
  uint32_t textures = vk.maxPerStageDescriptorSampledImages;
  if (device.workarounds.limitSampledPairs) {
    samplers = defaults.maxSamplersPerShaderStage;
    textures = std::min(textures, kMaxPairedTextures);
  }
  limits.maxSamplersPerShaderStage =
      perStage(std::min(vk.maxPerStageDescriptorSamplers, samplers), vk.maxDescriptorSetSamplers,
               defaults.maxSamplersPerShaderStage);
  const struct {
    uint32_t WGPULimits::*limit;
    uint32_t stage;
    uint32_t layout;
  } resources[] = {
      {&WGPULimits::maxSampledTexturesPerShaderStage, textures, vk.maxDescriptorSetSampledImages},
      {&WGPULimits::maxStorageBuffersPerShaderStage, vk.maxPerStageDescriptorStorageBuffers,
       vk.maxDescriptorSetStorageBuffers},
      {&WGPULimits::maxStorageTexturesPerShaderStage, vk.maxPerStageDescriptorStorageImages,
       vk.maxDescriptorSetStorageImages},
      {&WGPULimits::maxUniformBuffersPerShaderStage, vk.maxPerStageDescriptorUniformBuffers,
       vk.maxDescriptorSetUniformBuffers},
  };
  uint32_t total = 0;
  for (const auto& kind : resources) {
    limits.*kind.limit = perStage(kind.stage, kind.layout, defaults.*kind.limit);
    total += limits.*kind.limit;
  }
  // These four share one budget with the colour attachments, and the two for storage another. As
  // above, the second is not pressed below the defaults; some drivers state it far too low.
  const auto takeFromRichest = [&](auto first, auto last) {
    const auto richest = std::max_element(first, last, [&](const auto& a, const auto& b) {
      return limits.*a.limit * defaults.*b.limit < limits.*b.limit * defaults.*a.limit;
    });
    --(limits.*richest->limit);
    --total;
  };
  const auto outputs = [](const WGPULimits& of) {
    return of.maxStorageBuffersPerShaderStage + of.maxStorageTexturesPerShaderStage +
           kMaxColorAttachments;
  };
  while (outputs(limits) > std::max(vk.maxFragmentCombinedOutputResources, outputs(defaults))) {
    takeFromRichest(resources + 1, resources + 3);
  }
  while (total + kMaxColorAttachments > vk.maxPerStageResources) {
    takeFromRichest(std::begin(resources), std::end(resources));
  }

  limits.maxBindGroups = std::min(vk.maxBoundDescriptorSets, kMaxBindGroups);
  limits.maxBindGroupsPlusVertexBuffers = kMaxBindGroups + kMaxVertexBuffers;
  limits.maxBindingsPerBindGroup =
      std::max(defaults.maxBindingsPerBindGroup, 2 * (total + limits.maxSamplersPerShaderStage));
  limits.maxDynamicUniformBuffersPerPipelineLayout =
      std::min(vk.maxDescriptorSetUniformBuffersDynamic, kMaxDynamicBuffers);
  limits.maxDynamicStorageBuffersPerPipelineLayout =
      std::min(vk.maxDescriptorSetStorageBuffersDynamic, kMaxDynamicBuffers);
  limits.maxImmediateSize = std::min(
      (vk.maxPushConstantsSize - kDepthRangeSize - kProbeAddressSize) & ~15U, kMaxImmediateSize);
}

void findBufferLimits(const PhysicalDevice& device, WGPULimits& limits) {
  const VkPhysicalDeviceLimits& vk = device.properties.limits;
  // Rounded down so that padding cannot take a buffer past the driver's limit.
  limits.maxBufferSize =
      std::min(device.driverProperties.v13.maxBufferSize, device.maxAllocationSize) &
      ~uint64_t{0xFFFF};
  limits.maxUniformBufferBindingSize =
      std::min<uint64_t>(vk.maxUniformBufferRange, limits.maxBufferSize) & ~uint64_t{15};
  limits.maxStorageBufferBindingSize =
      std::min<uint64_t>(vk.maxStorageBufferRange, limits.maxBufferSize) & ~uint64_t{3};
  if (device.workarounds.limitStorageBindings) {
    limits.maxStorageBufferBindingSize =
        std::min<uint64_t>(limits.maxStorageBufferBindingSize, INT32_MAX - 3);
  }
  // With offsets so aligned, robust access never reaches past a buffer's padded end.
  const auto alignment = [&](VkDeviceSize needed) {
    return std::max({static_cast<uint32_t>(needed), device.robustAccessAlignment, 32U});
  };
  limits.minUniformBufferOffsetAlignment = alignment(vk.minUniformBufferOffsetAlignment);
  limits.minStorageBufferOffsetAlignment = alignment(vk.minStorageBufferOffsetAlignment);
}

void findRenderLimits(const VkPhysicalDeviceLimits& vk, WGPULimits& limits) {
  limits.maxTextureDimension1D = vk.maxImageDimension1D;
  limits.maxTextureDimension2D =
      std::min({vk.maxImageDimension2D, vk.maxImageDimensionCube, vk.maxFramebufferWidth,
                vk.maxFramebufferHeight, vk.maxViewportDimensions[0], vk.maxViewportDimensions[1]});
  limits.maxTextureDimension3D = vk.maxImageDimension3D;
  limits.maxTextureArrayLayers = vk.maxImageArrayLayers;
  limits.maxVertexBuffers = std::min(vk.maxVertexInputBindings, kMaxVertexBuffers);
  limits.maxVertexAttributes = std::min(vk.maxVertexInputAttributes, kMaxVertexAttributes);
  limits.maxVertexBufferArrayStride =
      static_cast<uint32_t>(std::min<uint64_t>(vk.maxVertexInputBindingStride,
                                               uint64_t{vk.maxVertexInputAttributeOffset} + 1) &
                            ~3U);
  // Built-in values take up to four of the driver's locations.
  const uint32_t locations =
      std::min(vk.maxVertexOutputComponents, vk.maxFragmentInputComponents) / 4;
  limits.maxInterStageShaderVariables = std::max(locations, 20U) - 4;
  limits.maxColorAttachments =
      std::min({vk.maxColorAttachments, vk.maxFragmentOutputAttachments, kMaxColorAttachments});
  limits.maxColorAttachmentBytesPerSample = limits.maxColorAttachments * 16;
}

void findComputeLimits(const VkPhysicalDeviceLimits& vk, WGPULimits& limits) {
  const uint32_t invocations = vk.maxComputeWorkGroupInvocations;
  limits.maxComputeWorkgroupStorageSize = vk.maxComputeSharedMemorySize;
  limits.maxComputeInvocationsPerWorkgroup = invocations;
  limits.maxComputeWorkgroupSizeX = std::min(vk.maxComputeWorkGroupSize[0], invocations);
  limits.maxComputeWorkgroupSizeY = std::min(vk.maxComputeWorkGroupSize[1], invocations);
  limits.maxComputeWorkgroupSizeZ = std::min(vk.maxComputeWorkGroupSize[2], invocations);
  // UINT32_MAX would read as "undefined".
  limits.maxComputeWorkgroupsPerDimension =
      std::min({vk.maxComputeWorkGroupCount[0], vk.maxComputeWorkGroupCount[1],
                vk.maxComputeWorkGroupCount[2], UINT32_MAX - 1});
}

}  // namespace

Result<> findLimits(PhysicalDevice& device) {
  findBindingLimits(device, device.limits);
  findBufferLimits(device, device.limits);
  findRenderLimits(device.properties.limits, device.limits);
  findComputeLimits(device.properties.limits, device.limits);
  for (const Limit& limit : limitTable()) {
    const uint64_t value = limit.get(device.limits);
    REQUIRE(!limit.isBetter(limit.defaultValue, value), "its {} is {}, and WebGPU needs {}",
            limit.name, value, limit.defaultValue);
  }
  return {};
}

}  // namespace skua::vk
