// Which of WebGPU's features a driver can offer, and which formats stand for those it lacks.

#include "vulkan/describe.h"
#include "vulkan/enums.h"
#include "vulkan/feature_rows.h"
#include "vulkan/formats.h"
#include "vulkan/limits.h"

namespace skua::vk {

namespace {

VkFormatFeatureFlags formatFeatures(const InstanceFunctions& fn, VkPhysicalDevice device,
                                    VkFormat format) {
  VkFormatProperties properties = {};
  fn.GetPhysicalDeviceFormatProperties(device, format, &properties);
  return properties.optimalTilingFeatures;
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

VkSampleCountFlags framebufferSampleCounts(const PhysicalDevice& device, const Format& format) {
  const VkPhysicalDeviceLimits& limits = device.properties.limits;
  if (format.isColor()) {
    return format.kind == ScalarKind::Float
               ? limits.framebufferColorSampleCounts
               : device.driverProperties.v12.framebufferIntegerColorSampleCounts;
  }
  return (format.hasDepth() ? limits.framebufferDepthSampleCounts : ~0U) &
         (format.hasStencil() ? limits.framebufferStencilSampleCounts : ~0U);
}

// Whether the driver can do all that `feature`, with what it implies, adds to `core`.
bool supportsFormatsOf(const InstanceFunctions& fn, const PhysicalDevice& device,
                       const FormatTable& core, WGPUFeatureName feature) {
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

}  // namespace

// The conditions that the rows of features name after `if`.

bool supportsTimestamps(const PhysicalDevice& device) {
  return device.timestampValidBits != 0 && device.properties.limits.timestampPeriod > 0;
}

bool supportsSubgroups(const PhysicalDevice& device) {
  const DriverProperties& properties = device.driverProperties;
  return !device.workarounds.withholdSubgroups && properties.v13.minSubgroupSize >= 4 &&
         properties.v13.maxSubgroupSize <= 128 &&
         hasAll(properties.v11.subgroupSupportedStages,
                VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_FRAGMENT_BIT) &&
         hasAll(properties.v11.subgroupSupportedOperations,
                VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT |
                    VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT |
                    VK_SUBGROUP_FEATURE_SHUFFLE_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT |
                    VK_SUBGROUP_FEATURE_QUAD_BIT);
}

bool supportsVertexSubgroups(const PhysicalDevice& device) {
  const VkPhysicalDeviceVulkan11Properties& properties = device.driverProperties.v11;
  return hasAll(properties.subgroupSupportedStages, VK_SHADER_STAGE_VERTEX_BIT) &&
         properties.subgroupQuadOperationsInAllStages;
}

// The workaround's stand-ins have one layer.
bool resolvesAnyLayer(const PhysicalDevice& device) {
  return !device.workarounds.resolveLayersByCopy;
}

bool supportsRequiredSubgroupSize(const PhysicalDevice& device) {
  return hasAll(device.driverProperties.v13.requiredSubgroupSizeStages,
                VK_SHADER_STAGE_COMPUTE_BIT);
}

bool supportsSubgroupMatrices(const PhysicalDevice& device) {
  return !device.subgroupMatrixConfigs.empty() &&
         hasAll(device.driverProperties.cooperativeMatrix.cooperativeMatrixSupportedStages,
                VK_SHADER_STAGE_COMPUTE_BIT);
}

bool supportsLongMultiDraws(const PhysicalDevice& device) {
  return device.properties.limits.maxDrawIndirectCount >= kMaxMultiDrawCount;
}

bool supportsStatisticsQueries(const PhysicalDevice& device) {
  return !device.workarounds.withholdPipelineStatistics;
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

void findDriverFormats(const InstanceFunctions& fn, PhysicalDevice& device) {
  for (const Format& format : FormatTable(device, {})) {
    if (format.isCompressed()) continue;
    DriverFormat& driver = device.driverFormats[indexOf(format.format)];
    driver.features = formatFeatures(fn, device.handle, format.vkFormat);
    const VkImageUsageFlags usage =
        toImageUsage(WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_TextureBinding |
                         WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst,
                     format.isColor());
    VkImageFormatProperties properties = {};
    if (fn.GetPhysicalDeviceImageFormatProperties(device.handle, format.vkFormat, VK_IMAGE_TYPE_2D,
                                                  VK_IMAGE_TILING_OPTIMAL, usage, 0,
                                                  &properties) == VK_SUCCESS) {
      driver.sampleCounts = properties.sampleCounts & framebufferSampleCounts(device, format);
    }
  }
}

FeatureSet findFeatures(const InstanceFunctions& fn, const PhysicalDevice& device) {
  FeatureSet supported;
  for (const FeatureRow& row : featureRows()) {
    if (!row.isSupported || row.isSupported(device)) supported.add(row.name);
  }
  const FormatTable core(device, {});
  FeatureSet offered;
  for (const FeatureRow& row : featureRows()) {
    if (supported.has(row.name) && supported.hasAll(row.implies) &&
        supportsFormatsOf(fn, device, core, row.name)) {
      offered.add(row.name);
    }
  }
  return offered;
}

}  // namespace skua::vk
