#include "vulkan/enums.h"

namespace skua::vk {

// Each table is indexed by the WebGPU value, and so starts with the entry for Undefined.

VkSamplerAddressMode toVulkan(WGPUAddressMode mode) {
  if (mode == WGPUAddressMode_SkuaClampToBorder) return VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
  static constexpr VkSamplerAddressMode kTable[] = {
      VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
      VK_SAMPLER_ADDRESS_MODE_REPEAT, VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT};
  return kTable[mode];
}

VkBlendOp toVulkan(WGPUBlendOperation operation) {
  static constexpr VkBlendOp kTable[] = {VK_BLEND_OP_ADD,      VK_BLEND_OP_ADD,
                                         VK_BLEND_OP_SUBTRACT, VK_BLEND_OP_REVERSE_SUBTRACT,
                                         VK_BLEND_OP_MIN,      VK_BLEND_OP_MAX};
  return kTable[operation];
}

VkBlendFactor toVulkan(WGPUBlendFactor factor) {
  static constexpr VkBlendFactor kTable[] = {VK_BLEND_FACTOR_MAX_ENUM,
                                             VK_BLEND_FACTOR_ZERO,
                                             VK_BLEND_FACTOR_ONE,
                                             VK_BLEND_FACTOR_SRC_COLOR,
                                             VK_BLEND_FACTOR_ONE_MINUS_SRC_COLOR,
                                             VK_BLEND_FACTOR_SRC_ALPHA,
                                             VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
                                             VK_BLEND_FACTOR_DST_COLOR,
                                             VK_BLEND_FACTOR_ONE_MINUS_DST_COLOR,
                                             VK_BLEND_FACTOR_DST_ALPHA,
                                             VK_BLEND_FACTOR_ONE_MINUS_DST_ALPHA,
                                             VK_BLEND_FACTOR_SRC_ALPHA_SATURATE,
                                             VK_BLEND_FACTOR_CONSTANT_COLOR,
                                             VK_BLEND_FACTOR_ONE_MINUS_CONSTANT_COLOR,
                                             VK_BLEND_FACTOR_SRC1_COLOR,
                                             VK_BLEND_FACTOR_ONE_MINUS_SRC1_COLOR,
                                             VK_BLEND_FACTOR_SRC1_ALPHA,
                                             VK_BLEND_FACTOR_ONE_MINUS_SRC1_ALPHA};
  return kTable[factor];
}

VkCompareOp toVulkan(WGPUCompareFunction function) {
  static constexpr VkCompareOp kTable[] = {
      VK_COMPARE_OP_ALWAYS,        VK_COMPARE_OP_NEVER,
      VK_COMPARE_OP_LESS,          VK_COMPARE_OP_EQUAL,
      VK_COMPARE_OP_LESS_OR_EQUAL, VK_COMPARE_OP_GREATER,
      VK_COMPARE_OP_NOT_EQUAL,     VK_COMPARE_OP_GREATER_OR_EQUAL,
      VK_COMPARE_OP_ALWAYS};
  return kTable[function];
}

VkComponentSwizzle toVulkan(WGPUComponentSwizzle swizzle) {
  static constexpr VkComponentSwizzle kTable[] = {
      VK_COMPONENT_SWIZZLE_IDENTITY, VK_COMPONENT_SWIZZLE_ZERO, VK_COMPONENT_SWIZZLE_ONE,
      VK_COMPONENT_SWIZZLE_R,        VK_COMPONENT_SWIZZLE_G,    VK_COMPONENT_SWIZZLE_B,
      VK_COMPONENT_SWIZZLE_A};
  return kTable[swizzle];
}

VkCullModeFlags toVulkan(WGPUCullMode mode) {
  static constexpr VkCullModeFlags kTable[] = {VK_CULL_MODE_NONE, VK_CULL_MODE_NONE,
                                               VK_CULL_MODE_FRONT_BIT, VK_CULL_MODE_BACK_BIT};
  return kTable[mode];
}

VkFilter toVulkan(WGPUFilterMode mode) {
  return mode == WGPUFilterMode_Linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
}

VkFrontFace toVulkan(WGPUFrontFace face) {
  return face == WGPUFrontFace_CW ? VK_FRONT_FACE_CLOCKWISE : VK_FRONT_FACE_COUNTER_CLOCKWISE;
}

VkIndexType toVulkan(WGPUIndexFormat format) {
  return format == WGPUIndexFormat_Uint16 ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32;
}

VkSamplerMipmapMode toVulkan(WGPUMipmapFilterMode mode) {
  return mode == WGPUMipmapFilterMode_Linear ? VK_SAMPLER_MIPMAP_MODE_LINEAR
                                             : VK_SAMPLER_MIPMAP_MODE_NEAREST;
}

VkPrimitiveTopology toVulkan(WGPUPrimitiveTopology topology) {
  static constexpr VkPrimitiveTopology kTable[] = {
      VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, VK_PRIMITIVE_TOPOLOGY_POINT_LIST,
      VK_PRIMITIVE_TOPOLOGY_LINE_LIST,     VK_PRIMITIVE_TOPOLOGY_LINE_STRIP,
      VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP};
  return kTable[topology];
}

VkStencilOp toVulkan(WGPUStencilOperation operation) {
  static constexpr VkStencilOp kTable[] = {VK_STENCIL_OP_KEEP,
                                           VK_STENCIL_OP_KEEP,
                                           VK_STENCIL_OP_ZERO,
                                           VK_STENCIL_OP_REPLACE,
                                           VK_STENCIL_OP_INVERT,
                                           VK_STENCIL_OP_INCREMENT_AND_CLAMP,
                                           VK_STENCIL_OP_DECREMENT_AND_CLAMP,
                                           VK_STENCIL_OP_INCREMENT_AND_WRAP,
                                           VK_STENCIL_OP_DECREMENT_AND_WRAP};
  return kTable[operation];
}

VkImageType toVulkan(WGPUTextureDimension dimension) {
  static constexpr VkImageType kTable[] = {VK_IMAGE_TYPE_2D, VK_IMAGE_TYPE_1D, VK_IMAGE_TYPE_2D,
                                           VK_IMAGE_TYPE_3D};
  return kTable[dimension];
}

VkImageViewType toVulkan(WGPUTextureViewDimension dimension) {
  static constexpr VkImageViewType kTable[] = {
      VK_IMAGE_VIEW_TYPE_2D,       VK_IMAGE_VIEW_TYPE_1D,   VK_IMAGE_VIEW_TYPE_2D,
      VK_IMAGE_VIEW_TYPE_2D_ARRAY, VK_IMAGE_VIEW_TYPE_CUBE, VK_IMAGE_VIEW_TYPE_CUBE_ARRAY,
      VK_IMAGE_VIEW_TYPE_3D};
  return kTable[dimension];
}

VkShaderStageFlags toShaderStages(WGPUShaderStage stages) {
  VkShaderStageFlags flags = 0;
  if (stages & WGPUShaderStage_Vertex) flags |= VK_SHADER_STAGE_VERTEX_BIT;
  if (stages & WGPUShaderStage_Fragment) flags |= VK_SHADER_STAGE_FRAGMENT_BIT;
  if (stages & WGPUShaderStage_Compute) flags |= VK_SHADER_STAGE_COMPUTE_BIT;
  return flags;
}

VkImageUsageFlags toImageUsage(WGPUTextureUsage usage, bool isColor) {
  VkImageUsageFlags flags = 0;
  if (usage & WGPUTextureUsage_CopySrc) flags |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
  if (usage & WGPUTextureUsage_CopyDst) flags |= VK_IMAGE_USAGE_TRANSFER_DST_BIT;
  if (usage & WGPUTextureUsage_TextureBinding) flags |= VK_IMAGE_USAGE_SAMPLED_BIT;
  if (usage & WGPUTextureUsage_StorageBinding) flags |= VK_IMAGE_USAGE_STORAGE_BIT;
  if (usage & WGPUTextureUsage_RenderAttachment) {
    flags |=
        isColor ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
  }
  return flags;
}

}  // namespace skua::vk
