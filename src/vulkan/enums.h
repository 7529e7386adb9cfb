// WebGPU's small enums as Vulkan's. Every argument must be a valid value of its enum;
// Undefined gives the default that the specification has for it.

#pragma once

#include <skua/skua.h>
#include <vulkan/vulkan_core.h>

namespace skua::vk {

VkSamplerAddressMode toVulkan(WGPUAddressMode mode);
VkBlendOp toVulkan(WGPUBlendOperation operation);
VkCompareOp toVulkan(WGPUCompareFunction function);  // Undefined is Always.
VkComponentSwizzle toVulkan(WGPUComponentSwizzle swizzle);
VkCullModeFlags toVulkan(WGPUCullMode mode);
VkFilter toVulkan(WGPUFilterMode mode);
VkFrontFace toVulkan(WGPUFrontFace face);  // For a viewport of negative height.
VkIndexType toVulkan(WGPUIndexFormat format);
VkSamplerMipmapMode toVulkan(WGPUMipmapFilterMode mode);
VkPrimitiveTopology toVulkan(WGPUPrimitiveTopology topology);
VkStencilOp toVulkan(WGPUStencilOperation operation);
VkImageType toVulkan(WGPUTextureDimension dimension);
VkImageViewType toVulkan(WGPUTextureViewDimension dimension);

// The default differs between source and destination, so `factor` must not be Undefined.
VkBlendFactor toVulkan(WGPUBlendFactor factor);

VkShaderStageFlags toShaderStages(WGPUShaderStage stages);
VkImageUsageFlags toImageUsage(WGPUTextureUsage usage, bool isColor);

}  // namespace skua::vk
