// The fixed-function state of a render pipeline: the specification's rules for it, and its
// translation to Vulkan.

#pragma once

#include <vulkan/vulkan_core.h>
#include <webgpu/webgpu.h>

#include <array>
#include <optional>
#include <string>

#include "base/result.h"
#include "vulkan/limits.h"
#include "wgsl/wgsl.h"

namespace skua {

class Device;

// Holds no pointers and has no padding, so equal bytes mean equal state.
struct RenderState {
  // Only the buffers and attributes that the vertex shader reads.
  uint32_t bindingCount = 0;
  uint32_t attributeCount = 0;
  std::array<VkVertexInputBindingDescription, kMaxVertexBuffers> bindings = {};
  std::array<VkVertexInputAttributeDescription, kMaxVertexAttributes> attributes = {};

  VkPrimitiveTopology topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
  VkBool32 primitiveRestart = VK_FALSE;
  VkFrontFace frontFace = VK_FRONT_FACE_COUNTER_CLOCKWISE;
  VkCullModeFlags cullMode = VK_CULL_MODE_NONE;
  VkPolygonMode polygonMode = VK_POLYGON_MODE_FILL;
  VkBool32 unclippedDepth = VK_FALSE;

  VkFormat depthFormat = VK_FORMAT_UNDEFINED;
  VkFormat stencilFormat = VK_FORMAT_UNDEFINED;
  VkBool32 depthWrite = VK_FALSE;
  VkCompareOp depthCompare = VK_COMPARE_OP_ALWAYS;
  VkBool32 stencilTest = VK_FALSE;
  VkStencilOpState stencilFront = {};  // Both write masks are 0 unless something is written.
  VkStencilOpState stencilBack = {};
  float depthBias = 0;
  float depthBiasSlopeScale = 0;
  float depthBiasClamp = 0;

  VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
  VkSampleMask sampleMask = 0;
  VkBool32 alphaToCoverage = VK_FALSE;

  uint32_t colorCount = 0;  // Up to the last target that is not a hole.
  std::array<VkFormat, kMaxColorAttachments> colorFormats = {};
  std::array<VkPipelineColorBlendAttachmentState, kMaxColorAttachments> blends = {};

  // Stored pipelines are found by the bytes above, so a new member goes here, and is 0 by default.
  VkBool32 conservative = VK_FALSE;
  uint32_t viewMask = 0;
};

// Appends the state to the key of a pipeline. A compute pipeline has none.
void appendStateToKey(std::string& key, const std::optional<RenderState>& state);

// Validates everything in `descriptor` but its shader stages and layout.
// `fragment` is null if the descriptor has no fragment state.
Result<RenderState> describeRenderState(const Device& device,
                                        const WGPURenderPipelineDescriptor& descriptor,
                                        const wgsl::EntryPoint& vertex,
                                        const wgsl::EntryPoint* fragment);

// Whether a slot of WGPUVertexState::buffers is unused.
inline bool isHole(const WGPUVertexBufferLayout& layout) {
  return layout.stepMode == WGPUVertexStepMode_Undefined && layout.attributeCount == 0;
}

}  // namespace skua
