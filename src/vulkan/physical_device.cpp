#include "vulkan/physical_device.h"

#include <algorithm>
#include <vector>

#include "vulkan/enumerate.h"
#include "vulkan/enums.h"
#include "vulkan/formats.h"
#include "vulkan/limits.h"

namespace skua::vk {

namespace {

// Drivers allow up to a million bindings of each kind per stage. Layouts cost memory and time in
// proportion to the highest binding number, whose limit must cover all of them twice over.
constexpr uint32_t kMaxBindingsOfAKind = 128;
// A shader may use every sampler with every texture. At 128 of each, NVIDIA's compiler and
// lavapipe's both stall on one that does.
constexpr uint32_t kMaxSamplers = 32;

// Not copyable in any useful way, since its members are chained.
struct DriverProperties {
  DriverProperties(const InstanceFunctions& fn, VkPhysicalDevice device, bool hasRobustness2) {
    core.pNext = &v11;
    v11.pNext = &v12;
    v12.pNext = &v13;
    v13.pNext = hasRobustness2 ? &robustness2 : nullptr;
    fn.GetPhysicalDeviceProperties2(device, &core);
  }

  VkPhysicalDeviceProperties2 core = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  VkPhysicalDeviceVulkan11Properties v11 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
  VkPhysicalDeviceVulkan12Properties v12 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
  VkPhysicalDeviceVulkan13Properties v13 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
  VkPhysicalDeviceRobustness2PropertiesEXT robustness2 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_PROPERTIES_EXT};
};

bool hasAll(VkFlags flags, VkFlags wanted) { return (flags & wanted) == wanted; }

std::string vendorName(uint32_t id) {
  static constexpr std::pair<uint32_t, const char*> kVendors[] = {
      {0x1002, "amd"},    {0x1010, "img-tec"},   {0x106B, "apple"},   {0x10DE, "nvidia"},
      {0x13B5, "arm"},    {0x1414, "microsoft"}, {0x144D, "samsung"}, {0x14E4, "broadcom"},
      {0x1AE0, "google"}, {0x5143, "qualcomm"},  {0x8086, "intel"},   {VK_VENDOR_ID_MESA, "mesa"}};
  for (const auto& [known, name] : kVendors) {
    if (known == id) return name;
  }
  return "";
}

WGPUAdapterType adapterType(VkPhysicalDeviceType type) {
  switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return WGPUAdapterType_DiscreteGPU;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return WGPUAdapterType_IntegratedGPU;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return WGPUAdapterType_CPU;
    default: return WGPUAdapterType_Unknown;
  }
}

void copyProperties(const DriverProperties& from, PhysicalDevice& device) {
  device.vendor = vendorName(device.properties.vendorID);
  device.name = device.properties.deviceName;
  device.driverName = from.v12.driverName;
  device.driverInfo = from.v12.driverInfo;
  device.type = adapterType(device.properties.deviceType);
  device.driver = from.v12.driverID;
  device.subgroupMinSize = from.v13.minSubgroupSize;
  device.subgroupMaxSize = from.v13.maxSubgroupSize;
  device.maxComputeWorkgroupSubgroups = from.v13.maxComputeWorkgroupSubgroups;
  device.maxAllocationSize = from.v11.maxMemoryAllocationSize;
  device.robustAccessAlignment = static_cast<uint32_t>(
      std::max({VkDeviceSize{4}, from.robustness2.robustStorageBufferAccessSizeAlignment,
                from.robustness2.robustUniformBufferAccessSizeAlignment}));
}

Result<> chooseQueueFamily(const InstanceFunctions& fn, PhysicalDevice& device) {
  uint32_t count = 0;
  fn.GetPhysicalDeviceQueueFamilyProperties(device.handle, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  fn.GetPhysicalDeviceQueueFamilyProperties(device.handle, &count, families.data());
  const auto found = std::find_if(families.begin(), families.end(), [](const auto& family) {
    return hasAll(family.queueFlags, VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT);
  });
  REQUIRE(found != families.end(), "it has no queue for both graphics and compute");
  device.queueFamily = static_cast<uint32_t>(found - families.begin());
  device.timestampValidBits = found->timestampValidBits;
  return {};
}

// Formats

VkFormatFeatureFlags formatFeatures(const InstanceFunctions& fn, VkPhysicalDevice device,
                                    VkFormat format) {
  VkFormatProperties properties = {};
  fn.GetPhysicalDeviceFormatProperties(device, format, &properties);
  return properties.optimalTilingFeatures;
}

Result<> chooseDepthStencilFormats(const InstanceFunctions& fn, PhysicalDevice& device) {
  const auto firstOf = [&](std::initializer_list<VkFormat> candidates) {
    for (VkFormat format : candidates) {
      if (hasAll(formatFeatures(fn, device.handle, format),
                 VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT |
                     VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT)) {
        return format;
      }
    }
    return VK_FORMAT_UNDEFINED;
  };
  device.depth24Plus = firstOf({VK_FORMAT_D32_SFLOAT});
  device.depth24PlusStencil8 = firstOf({VK_FORMAT_D24_UNORM_S8_UINT, VK_FORMAT_D32_SFLOAT_S8_UINT});
  device.stencil8 =
      firstOf({VK_FORMAT_S8_UINT, VK_FORMAT_D24_UNORM_S8_UINT, VK_FORMAT_D32_SFLOAT_S8_UINT});
  REQUIRE(device.depth24Plus && device.depth24PlusStencil8, "it lacks depth and stencil formats");
  return {};
}

VkFormatFeatureFlags neededFeatures(const Format& format) {
  if (!format.enabled) return 0;
  VkFormatFeatureFlags flags = VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT |
                               VK_FORMAT_FEATURE_TRANSFER_SRC_BIT |
                               VK_FORMAT_FEATURE_TRANSFER_DST_BIT;
  if (format.filterable) flags |= VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
  if (format.blendable) flags |= VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT;
  if (format.storageWrite) flags |= VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT;
  if (format.renderable) {
    flags |= format.isColor() ? VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT
                              : VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT;
  }
  return flags;
}

// Whether the driver can do all that `feature` adds to the table of formats.
bool supportsFormatsOf(const InstanceFunctions& fn, const PhysicalDevice& device,
                       WGPUFeatureName feature) {
  const auto sampleCounts = [&](const Format& format, VkImageType type) {
    VkImageFormatProperties properties = {};
    const VkImageUsageFlags usage =
        VK_IMAGE_USAGE_SAMPLED_BIT |
        toImageUsage(
            format.renderable && type == VK_IMAGE_TYPE_2D ? WGPUTextureUsage_RenderAttachment : 0,
            format.isColor());
    const VkResult result = fn.GetPhysicalDeviceImageFormatProperties(
        device.handle, format.vkFormat, type, VK_IMAGE_TILING_OPTIMAL, usage, 0, &properties);
    return result == VK_SUCCESS ? properties.sampleCounts : 0;
  };

  const FormatTable core(device, {});
  for (const Format& format : FormatTable(device, {feature})) {
    const Format& before = core[format.format];
    if (!format.enabled) continue;
    const VkFormatFeatureFlags added = neededFeatures(format) & ~neededFeatures(before);
    const bool addsMultisample = format.multisample && !(before.enabled && before.multisample);
    const bool adds3D = format.allows3D && !(before.enabled && before.allows3D);
    if ((added && !hasAll(formatFeatures(fn, device.handle, format.vkFormat), added)) ||
        (addsMultisample && !(sampleCounts(format, VK_IMAGE_TYPE_2D) & VK_SAMPLE_COUNT_4_BIT)) ||
        (adds3D && !sampleCounts(format, VK_IMAGE_TYPE_3D))) {
      return false;
    }
  }
  return true;
}

// Features

bool supportsSubgroups(const DriverProperties& properties) {
  return properties.v13.minSubgroupSize >= 4 && properties.v13.maxSubgroupSize <= 128 &&
         hasAll(properties.v11.subgroupSupportedStages,
                VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_FRAGMENT_BIT) &&
         hasAll(properties.v11.subgroupSupportedOperations,
                VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT |
                    VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT |
                    VK_SUBGROUP_FEATURE_SHUFFLE_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT |
                    VK_SUBGROUP_FEATURE_QUAD_BIT);
}

FeatureSet findFeatures(const InstanceFunctions& fn, const PhysicalDevice& device,
                        const DriverProperties& properties) {
  const DriverFeatures& driver = device.driverFeatures;
  const VkPhysicalDeviceFeatures& core = driver.core.features;
  const bool subgroups = supportsSubgroups(properties) && driver.v13.subgroupSizeControl;

  FeatureSet features;
  const auto offer = [&](WGPUFeatureName feature, bool supported) {
    if (supported) features.add(feature);
  };
  const auto offerFormats = [&](WGPUFeatureName feature, bool supported = true) {
    offer(feature, supported && supportsFormatsOf(fn, device, feature));
  };
  offer(WGPUFeatureName_CoreFeaturesAndLimits, true);
  offer(WGPUFeatureName_TextureComponentSwizzle, true);
  offer(WGPUFeatureName_DepthClipControl, core.depthClamp);
  offer(WGPUFeatureName_TimestampQuery,
        device.timestampValidBits != 0 && device.properties.limits.timestampPeriod > 0);
  offer(WGPUFeatureName_IndirectFirstInstance, core.drawIndirectFirstInstance);
  offer(WGPUFeatureName_ShaderF16,
        driver.v12.shaderFloat16 && driver.v11.storageBuffer16BitAccess &&
            driver.v11.uniformAndStorageBuffer16BitAccess && driver.v11.storagePushConstant16);
  offer(WGPUFeatureName_ClipDistances, core.shaderClipDistance);
  offer(WGPUFeatureName_DualSourceBlending, core.dualSrcBlend);
  offer(WGPUFeatureName_PrimitiveIndex, core.geometryShader);
  offer(WGPUFeatureName_Subgroups, subgroups);
  offer(WGPUFeatureName_SubgroupSizeControl,
        subgroups && driver.v13.computeFullSubgroups &&
            hasAll(properties.v13.requiredSubgroupSizeStages, VK_SHADER_STAGE_COMPUTE_BIT));

  offerFormats(WGPUFeatureName_Depth32FloatStencil8);
  offerFormats(WGPUFeatureName_TextureCompressionBC, core.textureCompressionBC);
  offerFormats(WGPUFeatureName_TextureCompressionBCSliced3D, core.textureCompressionBC);
  offerFormats(WGPUFeatureName_TextureCompressionETC2, core.textureCompressionETC2);
  offerFormats(WGPUFeatureName_TextureCompressionASTC, core.textureCompressionASTC_LDR);
  offerFormats(WGPUFeatureName_TextureCompressionASTCSliced3D, core.textureCompressionASTC_LDR);
  offerFormats(WGPUFeatureName_RG11B10UfloatRenderable);
  // SPIR-V has no name for this format.
  offerFormats(WGPUFeatureName_BGRA8UnormStorage, core.shaderStorageImageWriteWithoutFormat);
  offerFormats(WGPUFeatureName_Float32Filterable);
  offerFormats(WGPUFeatureName_Float32Blendable);
  offerFormats(WGPUFeatureName_TextureFormatsTier1);
  offerFormats(WGPUFeatureName_TextureFormatsTier2);

  offer(WGPUFeatureName_SkuaMultiDrawIndirect,
        core.multiDrawIndirect && driver.v12.drawIndirectCount &&
            device.properties.limits.maxDrawIndirectCount >= kMaxMultiDrawCount);
  offer(WGPUFeatureName_SkuaPolygonModes, core.fillModeNonSolid);
  offerFormats(WGPUFeatureName_SkuaNorm16TextureFormats);
  // Lavapipe 22.3 crashes if a query begins between pushing constants and binding a render
  // pipeline, which a compute pass cannot avoid. It gives its version as 0.0.1.
  const bool isOldLavapipe = device.driver == VK_DRIVER_ID_MESA_LLVMPIPE &&
                             VK_API_VERSION_MAJOR(device.properties.driverVersion) == 0;
  offer(WGPUFeatureName_SkuaPipelineStatistics, core.pipelineStatisticsQuery && !isOldLavapipe);
  return features;
}

// Limits

void findBindingLimits(const VkPhysicalDeviceLimits& vk, WGPULimits& limits) {
  // A pipeline layout may use each of the three stages to the full. The defaults are left to the
  // driver even where that sum is too much for it, since no WebGPU device can offer less.
  const auto perStage = [](uint32_t stage, uint32_t layout, uint32_t byDefault) {
    return std::min({stage, std::max(layout / 3, byDefault), kMaxBindingsOfAKind});
  };
  const WGPULimits defaults = defaultLimits();
  limits.maxSamplersPerShaderStage =
      perStage(std::min(vk.maxPerStageDescriptorSamplers, kMaxSamplers),
               vk.maxDescriptorSetSamplers, defaults.maxSamplersPerShaderStage);
  const struct {
    uint32_t WGPULimits::*limit;
    uint32_t stage;
    uint32_t layout;
  } resources[] = {
      {&WGPULimits::maxSampledTexturesPerShaderStage, vk.maxPerStageDescriptorSampledImages,
       vk.maxDescriptorSetSampledImages},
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
  limits.maxImmediateSize =
      std::min((vk.maxPushConstantsSize - kDepthRangeSize) & ~15U, kMaxImmediateSize);
}

void findBufferLimits(const PhysicalDevice& device, const DriverProperties& properties,
                      WGPULimits& limits) {
  const VkPhysicalDeviceLimits& vk = device.properties.limits;
  // Rounded down so that padding cannot take a buffer past the driver's limit.
  limits.maxBufferSize =
      std::min(properties.v13.maxBufferSize, device.maxAllocationSize) & ~uint64_t{0xFFFF};
  limits.maxUniformBufferBindingSize =
      std::min<uint64_t>(vk.maxUniformBufferRange, limits.maxBufferSize) & ~uint64_t{15};
  limits.maxStorageBufferBindingSize =
      std::min<uint64_t>(vk.maxStorageBufferRange, limits.maxBufferSize) & ~uint64_t{3};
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

Result<> findLimits(const DriverProperties& properties, PhysicalDevice& device) {
  findBindingLimits(device.properties.limits, device.limits);
  findBufferLimits(device, properties, device.limits);
  findRenderLimits(device.properties.limits, device.limits);
  findComputeLimits(device.properties.limits, device.limits);
  for (const Limit& limit : limitTable()) {
    const uint64_t value = limit.get(device.limits);
    REQUIRE(!limit.isBetter(limit.defaultValue, value), "its {} is {}, and WebGPU needs {}",
            limit.name, value, limit.defaultValue);
  }
  return {};
}

}  // namespace

Result<PhysicalDevice> PhysicalDevice::describe(const InstanceFunctions& fn,
                                                VkPhysicalDevice handle) {
  PhysicalDevice device = {.handle = handle};
  fn.GetPhysicalDeviceProperties(handle, &device.properties);
  const uint32_t version = device.properties.apiVersion;
  REQUIRE(version >= VK_API_VERSION_1_3, "its driver has only Vulkan {}.{}",
          VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version));

  TRY_ASSIGN(const auto extensions, enumerate<VkExtensionProperties>(
                                        "vkEnumerateDeviceExtensionProperties",
                                        fn.EnumerateDeviceExtensionProperties, handle, nullptr));
  const bool hasRobustness2 = hasExtension(extensions, VK_EXT_ROBUSTNESS_2_EXTENSION_NAME);
  TRY_ASSIGN(device.driverFeatures, DriverFeatures::query(fn, handle, hasRobustness2));
  device.capabilities = {
      .robustBufferAccess2 = device.driverFeatures.robustness2.robustBufferAccess2 != VK_FALSE,
      .robustImageAccess2 = device.driverFeatures.robustness2.robustImageAccess2 != VK_FALSE,
      .samplerAnisotropy = device.driverFeatures.core.features.samplerAnisotropy != VK_FALSE,
      .memoryBudget = hasExtension(extensions, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME),
      .calibratedTimestamps = hasExtension(extensions, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME),
      .swapchain = hasExtension(extensions, VK_KHR_SWAPCHAIN_EXTENSION_NAME),
      .swapchainMutableFormat =
          hasExtension(extensions, VK_KHR_SWAPCHAIN_MUTABLE_FORMAT_EXTENSION_NAME)};

  VkPhysicalDeviceMemoryProperties2 memory = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2};
  fn.GetPhysicalDeviceMemoryProperties2(handle, &memory);
  device.memory = memory.memoryProperties;

  const DriverProperties properties(fn, handle, hasRobustness2);
  copyProperties(properties, device);
  TRY(chooseQueueFamily(fn, device));
  TRY(chooseDepthStencilFormats(fn, device));
  TRY(findLimits(properties, device));
  device.features = findFeatures(fn, device, properties);
  return device;
}

}  // namespace skua::vk
