#include "pipelines/render_state.h"

#include <algorithm>
#include <cmath>

#include "base/api.h"
#include "base/math.h"
#include "device/cache.h"
#include "device/device.h"
#include "device/format_abilities.h"
#include "device/requirements.h"
#include "pipelines/attachment_layout.h"
#include "pipelines/stage_interface.h"
#include "vulkan/enums.h"
#include "vulkan/formats.h"

namespace skua {

namespace {

using wgsl::BuiltinValue;
using wgsl::EntryPoint;
using wgsl::StageVariable;

vk::ScalarKind kindOf(const StageVariable& variable) {
  if (isSigned(variable.scalar)) return vk::ScalarKind::Sint;
  if (isUnsigned(variable.scalar)) return vk::ScalarKind::Uint;
  return vk::ScalarKind::Float;
}

const char* numbersText(vk::ScalarKind kind) {
  if (kind == vk::ScalarKind::Float) return "floats";
  return kind == vk::ScalarKind::Sint ? "signed integers" : "unsigned integers";
}

WGPUPrimitiveTopology topologyOf(const WGPUPrimitiveState& primitive) {
  return orDefault(primitive.topology, WGPUPrimitiveTopology_TriangleList);
}

// ---- WebGPU, "Vertex State" ----

Result<> validateAttribute(const Device& device, const WGPUVertexAttribute& attribute,
                           uint64_t stride) {
  const WGPULimits& limits = device.limits();
  TRY(validateChain(attribute));
  REQUIRE_KNOWN(attribute.format);
  const vk::VertexFormat* format = vk::findVertexFormat(attribute.format);
  const uint64_t room = stride != 0 ? stride : limits.maxVertexBufferArrayStride;
  REQUIRE(fitsIn(attribute.offset, format->bytes, room),
          "a {} ({} bytes) at offset {} ends past {}; an attribute's offset is within one element, "
          "and setVertexBuffer takes the offset of the first",
          attribute.format, format->bytes, attribute.offset,
          stride != 0 ? skua::format("arrayStride {}", stride)
                      : toText(NamedLimit(device, &WGPULimits::maxVertexBufferArrayStride)));
  const uint32_t alignment = std::min<uint32_t>(format->bytes, 4);
  REQUIRE(attribute.offset % alignment == 0, "offset {} is not a multiple of {}, as a {} needs",
          attribute.offset, alignment, attribute.format);
  REQUIRE(attribute.shaderLocation < limits.maxVertexAttributes,
          "shaderLocation {} is not below {}", attribute.shaderLocation,
          NamedLimit(device, &WGPULimits::maxVertexAttributes));
  return {};
}

// `locations` has a bit for each shader location that has an attribute so far.
Result<> addVertexBuffer(const Device& device, const WGPUVertexBufferLayout& layout, uint32_t slot,
                         const EntryPoint& shader, uint32_t& locations, RenderState& state) {
  const WGPULimits& limits = device.limits();
  // No struct extends this one, and Dear ImGui leaves its nextInChain uninitialised: never read it.
  REQUIRE_KNOWN(layout.stepMode);
  REQUIRE(layout.arrayStride <= limits.maxVertexBufferArrayStride, "arrayStride {} exceeds {}",
          layout.arrayStride, NamedLimit(device, &WGPULimits::maxVertexBufferArrayStride));
  REQUIRE(layout.arrayStride % 4 == 0, "arrayStride {} is not a multiple of 4", layout.arrayStride);
  REQUIRE(layout.attributeCount <= limits.maxVertexAttributes, "{} attributes exceed {}",
          layout.attributeCount, NamedLimit(device, &WGPULimits::maxVertexAttributes));
  REQUIRE_ARRAY(layout.attributes, layout.attributeCount);

  const uint32_t attributesBefore = state.attributeCount;
  for (size_t i = 0; i < layout.attributeCount; ++i) {
    const WGPUVertexAttribute& attribute = layout.attributes[i];
    TRY_WITHIN(validateAttribute(device, attribute, layout.arrayStride), "attributes[{}]", i);
    const uint32_t location = attribute.shaderLocation;
    // Distinct locations below maxVertexAttributes also keep the total within that limit.
    REQUIRE((locations >> location & 1) == 0, "attributes[{}]: shaderLocation {} is used twice", i,
            location);
    locations |= 1U << location;

    const StageVariable* input = findLocation(shader.inputs, location);
    if (!input) continue;
    const vk::VertexFormat& format = *vk::findVertexFormat(attribute.format);
    REQUIRE(format.kind == kindOf(*input),
            "attributes[{}]: a {} cannot feed the shader's '{}', of type {}, at @location({}), "
            "since the format gives {}",
            i, attribute.format, input->name, typeText(*input), location, numbersText(format.kind));
    state.attributes[state.attributeCount++] = {location, slot, format.vkFormat,
                                                static_cast<uint32_t>(attribute.offset)};
  }
  if (state.attributeCount != attributesBefore) {
    const bool perInstance = layout.stepMode == WGPUVertexStepMode_Instance;
    state.bindings[state.bindingCount++] = {
        slot, static_cast<uint32_t>(layout.arrayStride),
        perInstance ? VK_VERTEX_INPUT_RATE_INSTANCE : VK_VERTEX_INPUT_RATE_VERTEX};
  }
  return {};
}

Result<> addVertexState(const Device& device, const WGPUVertexState& vertex,
                        const EntryPoint& shader, RenderState& state) {
  const WGPULimits& limits = device.limits();
  REQUIRE(vertex.bufferCount <= limits.maxVertexBuffers, "{} buffers exceed {}", vertex.bufferCount,
          NamedLimit(device, &WGPULimits::maxVertexBuffers));
  REQUIRE_ARRAY(vertex.buffers, vertex.bufferCount);
  uint32_t locations = 0;
  for (uint32_t slot = 0; slot < vertex.bufferCount; ++slot) {
    if (isHole(vertex.buffers[slot])) continue;
    TRY_WITHIN(addVertexBuffer(device, vertex.buffers[slot], slot, shader, locations, state),
               "buffers[{}]", slot);
  }
  for (const StageVariable& input : shader.inputs) {
    REQUIRE(input.location < kMaxVertexAttributes && (locations >> input.location & 1) != 0,
            "no attribute feeds the shader's '{}' at @location({})", input.name, input.location);
  }
  return {};
}

// ---- WebGPU, "Primitive State" and "Multisample State" ----

Result<> addPolygonState(const Device& device, const WGPUSkuaPolygonState& polygon,
                         RenderState& state) {
  REQUIRE(isKnown(polygon.mode), "the polygon mode has the unknown value {:#x}",
          static_cast<uint32_t>(polygon.mode));
  REQUIRE_FEATURE(device, polygon.mode != WGPUSkuaPolygonMode_Fill, SkuaPolygonModes,
                  "polygons that are not filled need");
  state.polygonMode = static_cast<VkPolygonMode>(polygon.mode - WGPUSkuaPolygonMode_Fill);
  return {};
}

// `state` must have its topology and its polygon mode already.
Result<> addConservativeState(const Device& device, WGPUPrimitiveTopology topology,
                              RenderState& state) {
  REQUIRE_FEATURE(device, true, SkuaConservativeRasterization, "conservative rasterisation needs");
  REQUIRE(state.topology >= VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
          "conservative rasterisation is for triangles, but the topology is {}", topology);
  REQUIRE(state.polygonMode == VK_POLYGON_MODE_FILL,
          "conservative rasterisation needs the polygon mode {}", WGPUSkuaPolygonMode_Fill);
  state.conservative = VK_TRUE;
  return {};
}

Result<> addPrimitiveState(const Device& device, const WGPUPrimitiveState& primitive,
                           RenderState& state) {
  TRY(validateChain(primitive));
  if (const auto* polygon = findInChain<WGPUSkuaPolygonState>(primitive)) {
    TRY(addPolygonState(device, *polygon, state));
  }
  REQUIRE_KNOWN(primitive.topology);
  REQUIRE_KNOWN(primitive.stripIndexFormat);
  REQUIRE_KNOWN(primitive.frontFace);
  REQUIRE_KNOWN(primitive.cullMode);
  const bool isStrip = primitive.topology == WGPUPrimitiveTopology_LineStrip ||
                       primitive.topology == WGPUPrimitiveTopology_TriangleStrip;
  REQUIRE(isStrip || primitive.stripIndexFormat == WGPUIndexFormat_Undefined,
          "stripIndexFormat is {}, but the topology is not a strip: it is {}",
          primitive.stripIndexFormat, topologyOf(primitive));
  REQUIRE_FEATURE(device, primitive.unclippedDepth, DepthClipControl, "unclippedDepth needs");

  state.topology = vk::toVulkan(primitive.topology);
  state.primitiveRestart = isStrip;
  state.frontFace = vk::toVulkan(primitive.frontFace);
  state.cullMode = vk::toVulkan(primitive.cullMode);
  state.unclippedDepth = primitive.unclippedDepth != 0;

  const auto* conservative = findInChain<WGPUSkuaConservativeRasterizationState>(primitive);
  if (conservative && conservative->enabled) {
    TRY(addConservativeState(device, topologyOf(primitive), state));
  }
  return {};
}

Result<> addMultisampleState(const Device& device, const WGPUMultisampleState& multisample,
                             RenderState& state) {
  TRY(validateChain(multisample));
  TRY(validateSampleCount(device, multisample.count, "count"));
  REQUIRE(!multisample.alphaToCoverageEnabled || multisample.count > 1,
          "alphaToCoverageEnabled needs a count above 1, and count is 1");
  state.samples = static_cast<VkSampleCountFlagBits>(multisample.count);
  state.sampleMask = multisample.mask & ((1U << multisample.count) - 1);
  state.alphaToCoverage = multisample.alphaToCoverageEnabled != 0;
  return {};
}

// ---- WebGPU, "Depth/Stencil State" ----

Result<> describeStencilFace(const WGPUStencilFaceState& face, VkStencilOpState& out) {
  REQUIRE_KNOWN(face.compare);
  REQUIRE_KNOWN(face.failOp);
  REQUIRE_KNOWN(face.depthFailOp);
  REQUIRE_KNOWN(face.passOp);
  out = {.failOp = vk::toVulkan(face.failOp),
         .passOp = vk::toVulkan(face.passOp),
         .depthFailOp = vk::toVulkan(face.depthFailOp),
         .compareOp = vk::toVulkan(face.compare)};
  return {};
}

bool modifies(const VkStencilOpState& face) {
  return face.failOp != VK_STENCIL_OP_KEEP || face.passOp != VK_STENCIL_OP_KEEP ||
         face.depthFailOp != VK_STENCIL_OP_KEEP;
}

Result<> addStencilState(const WGPUDepthStencilState& desc, const vk::Format& format,
                         RenderState& state) {
  VkStencilOpState& front = state.stencilFront;
  VkStencilOpState& back = state.stencilBack;
  TRY_WITHIN(describeStencilFace(desc.stencilFront, front), "stencilFront");
  TRY_WITHIN(describeStencilFace(desc.stencilBack, back), "stencilBack");
  state.stencilTest = modifies(front) || modifies(back) ||
                      front.compareOp != VK_COMPARE_OP_ALWAYS ||
                      back.compareOp != VK_COMPARE_OP_ALWAYS;
  REQUIRE(!state.stencilTest || format.hasStencil(),
          "stencilFront or stencilBack is not the default, but {} has no stencil", desc.format);

  const bool writes = (state.cullMode != VK_CULL_MODE_FRONT_BIT && modifies(front)) ||
                      (state.cullMode != VK_CULL_MODE_BACK_BIT && modifies(back));
  front.compareMask = back.compareMask = desc.stencilReadMask;
  front.writeMask = back.writeMask = writes ? desc.stencilWriteMask : 0;
  if (format.hasStencil()) state.stencilFormat = format.vkFormat;
  return {};
}

// `state` must have its stencil state already.
Result<> addDepthState(const WGPUDepthStencilState& desc, const vk::Format& format,
                       RenderState& state) {
  REQUIRE_KNOWN(desc.depthWriteEnabled);
  REQUIRE_KNOWN(desc.depthCompare);
  state.depthWrite = desc.depthWriteEnabled == WGPUOptionalBool_True;
  state.depthCompare = vk::toVulkan(desc.depthCompare);
  if (!format.hasDepth()) {
    REQUIRE(!state.depthWrite, "depthWriteEnabled is true, but {} has no depth", desc.format);
    REQUIRE(state.depthCompare == VK_COMPARE_OP_ALWAYS, "depthCompare is {}, but {} has no depth",
            desc.depthCompare, desc.format);
    return {};
  }
  REQUIRE(desc.depthWriteEnabled != WGPUOptionalBool_Undefined,
          "depthWriteEnabled must be set, since {} has depth", desc.format);
  if (desc.depthCompare == WGPUCompareFunction_Undefined) {
    REQUIRE(!state.depthWrite, "depthCompare must be set, since depthWriteEnabled is true");
    REQUIRE(state.stencilFront.depthFailOp == VK_STENCIL_OP_KEEP &&
                state.stencilBack.depthFailOp == VK_STENCIL_OP_KEEP,
            "depthCompare must be set, since a depthFailOp is not {}", WGPUStencilOperation_Keep);
  }
  state.depthFormat = format.vkFormat;
  return {};
}

// `state` must have its primitive state already.
Result<> addDepthStencilState(const Device& device, const WGPUDepthStencilState& desc,
                              WGPUPrimitiveTopology topology, RenderState& state) {
  TRY(validateChain(desc));
  TRY_ASSIGN(const vk::Format* format, device.findFormat(desc.format));
  REQUIRE(!format->isColor(), "format {} has neither depth nor stencil", desc.format);
  TRY(addStencilState(desc, *format, state));
  TRY(addDepthState(desc, *format, state));

  REQUIRE(std::isfinite(desc.depthBiasSlopeScale), "depthBiasSlopeScale is {}",
          desc.depthBiasSlopeScale);
  REQUIRE(std::isfinite(desc.depthBiasClamp), "depthBiasClamp is {}", desc.depthBiasClamp);
  REQUIRE(state.topology >= VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST ||
              (desc.depthBias == 0 && desc.depthBiasSlopeScale == 0 && desc.depthBiasClamp == 0),
          "depthBias, depthBiasSlopeScale and depthBiasClamp must be 0 for points and lines, but "
          "they are {}, {} and {}, and the topology is {}",
          desc.depthBias, desc.depthBiasSlopeScale, desc.depthBiasClamp, topology);
  state.depthBias = static_cast<float>(desc.depthBias);
  state.depthBiasSlopeScale = desc.depthBiasSlopeScale;
  state.depthBiasClamp = desc.depthBiasClamp;
  return {};
}

// ---- WebGPU, "Fragment State" ----

bool usesSecondSource(WGPUBlendFactor factor) { return factor >= WGPUBlendFactor_Src1; }

bool usesSecondSource(const WGPUBlendComponent& component) {
  return usesSecondSource(component.srcFactor) || usesSecondSource(component.dstFactor);
}

bool usesSourceAlpha(WGPUBlendFactor factor) {
  return factor == WGPUBlendFactor_SrcAlpha || factor == WGPUBlendFactor_OneMinusSrcAlpha ||
         factor == WGPUBlendFactor_SrcAlphaSaturated || factor == WGPUBlendFactor_Src1Alpha ||
         factor == WGPUBlendFactor_OneMinusSrc1Alpha;
}

Result<> describeBlend(const Device& device, const WGPUBlendComponent& component,
                       VkBlendOp& operation, VkBlendFactor& source, VkBlendFactor& destination) {
  REQUIRE_KNOWN(component.operation);
  REQUIRE_KNOWN(component.srcFactor);
  REQUIRE_KNOWN(component.dstFactor);
  operation = vk::toVulkan(component.operation);
  source = component.srcFactor ? vk::toVulkan(component.srcFactor) : VK_BLEND_FACTOR_ONE;
  destination = component.dstFactor ? vk::toVulkan(component.dstFactor) : VK_BLEND_FACTOR_ZERO;
  if (operation == VK_BLEND_OP_MIN || operation == VK_BLEND_OP_MAX) {
    REQUIRE(source == VK_BLEND_FACTOR_ONE && destination == VK_BLEND_FACTOR_ONE,
            "operation {} needs both factors to be {}, but srcFactor is {} and dstFactor is {}",
            component.operation, WGPUBlendFactor_One,
            orDefault(component.srcFactor, WGPUBlendFactor_One),
            orDefault(component.dstFactor, WGPUBlendFactor_Zero));
  }
  REQUIRE_FEATURE(device, usesSecondSource(component), DualSourceBlending,
                  "a factor of the second source needs");
  return {};
}

Result<> validateOutput(const WGPUColorTargetState& target, const vk::Format& format,
                        const StageVariable* output) {
  if (!output) {
    REQUIRE(target.writeMask == 0,
            "the shader has no output for it, so its writeMask must be {}, not {}",
            colorWriteMaskText(WGPUColorWriteMask_None), colorWriteMaskText(target.writeMask));
    return {};
  }
  REQUIRE(
      kindOf(*output) == format.kind && output->components >= format.components,
      "the shader's output, of type {}, does not suit format {}, which takes {} in {} components",
      typeText(*output), target.format, numbersText(format.kind), format.components);
  const bool needsAlpha = target.blend && (usesSourceAlpha(target.blend->color.srcFactor) ||
                                           usesSourceAlpha(target.blend->color.dstFactor));
  REQUIRE(!needsAlpha || output->components == 4,
          "blending reads the source's alpha, but the shader's output is a {}; blend.color has the "
          "srcFactor {} and the dstFactor {}",
          typeText(*output), target.blend->color.srcFactor, target.blend->color.dstFactor);
  return {};
}

Result<> addColorTarget(const Device& device, const WGPUFragmentState& fragment, uint32_t index,
                        const EntryPoint& shader, RenderState& state) {
  const WGPUColorTargetState& target = fragment.targets[index];
  TRY(validateChain(target));
  TRY_ASSIGN(const vk::Format* format, device.findFormat(target.format));
  REQUIRE(isColorTarget(*format), "format {} cannot be a color attachment{}", target.format,
          withoutFeature(device, target.format, isColorTarget));
  REQUIRE(!(target.writeMask & ~kAllColorWriteMask), "writeMask {:#x} has unknown bits",
          target.writeMask);

  VkPipelineColorBlendAttachmentState& out = state.blends[index];
  if (const WGPUBlendState* blend = target.blend) {
    REQUIRE(format->blendable, "blend is set, but format {} is not blendable{}", target.format,
            withoutFeature(device, target.format, &vk::Format::blendable));
    TRY_WITHIN(describeBlend(device, blend->color, out.colorBlendOp, out.srcColorBlendFactor,
                             out.dstColorBlendFactor),
               "blend.color");
    TRY_WITHIN(describeBlend(device, blend->alpha, out.alphaBlendOp, out.srcAlphaBlendFactor,
                             out.dstAlphaBlendFactor),
               "blend.alpha");
    out.blendEnable = VK_TRUE;
    if (usesSecondSource(blend->color) || usesSecondSource(blend->alpha)) {
      REQUIRE(fragment.targetCount == 1, "dual-source blending allows one target, not {}",
              fragment.targetCount);
      REQUIRE(!shader.outputs.empty() && shader.outputs[0].blendSource,
              "dual-source blending needs shader outputs with @blend_src");
    }
  }
  TRY(validateOutput(target, *format, findLocation(shader.outputs, index)));

  out.colorWriteMask = static_cast<VkColorComponentFlags>(target.writeMask);  // The same bits.
  if (target.writeMask == 0) out = {};  // The shader will have no output for it to blend.
  state.colorFormats[index] = format->vkFormat;
  state.colorCount = index + 1;
  return {};
}

// `state` must have its depth and multisample state already.
Result<> addFragmentState(const Device& device, const WGPUFragmentState& fragment,
                          const EntryPoint& shader, RenderState& state) {
  const WGPULimits& limits = device.limits();
  REQUIRE(fragment.targetCount <= limits.maxColorAttachments, "{} targets exceed {}",
          fragment.targetCount, NamedLimit(device, &WGPULimits::maxColorAttachments));
  REQUIRE_ARRAY(fragment.targets, fragment.targetCount);
  for (const StageVariable& output : shader.outputs) {
    REQUIRE(output.location < limits.maxColorAttachments,
            "the shader's output at @location({}) is not below {}", output.location,
            NamedLimit(device, &WGPULimits::maxColorAttachments));
  }

  uint32_t bytes = 0;
  ColorFormats formats = {};
  for (uint32_t i = 0; i < fragment.targetCount; ++i) {
    if (fragment.targets[i].format == WGPUTextureFormat_Undefined) continue;
    TRY_WITHIN(addColorTarget(device, fragment, i, shader, state), "targets[{}]", i);
    formats[i] = fragment.targets[i].format;
    bytes = vk::addRenderTargetCost(bytes, device.formats()[formats[i]]);
  }
  REQUIRE(bytes <= limits.maxColorAttachmentBytesPerSample,
          "the targets take {} bytes per sample, which exceeds {}; their formats are {}", bytes,
          NamedLimit(device, &WGPULimits::maxColorAttachmentBytesPerSample), formatsText(formats));

  REQUIRE(!shader.builtinOutputs.has(BuiltinValue::SampleMask) || !state.alphaToCoverage,
          "the shader writes sample_mask, so alphaToCoverageEnabled must be false");
  REQUIRE(!shader.builtinOutputs.has(BuiltinValue::FragDepth) || state.depthFormat,
          "the shader writes frag_depth, but there is no depth attachment: depthStencil needs a "
          "format with depth");
  return {};
}

}  // namespace

void appendStateToKey(std::string& key, const std::optional<RenderState>& state) {
  enum class Form : char { None, Short, Whole };
  if (!state) return appendToKey(key, Form::None);
  constexpr size_t kShortSize = offsetof(RenderState, conservative);
  const std::string_view bytes(reinterpret_cast<const char*>(&*state), sizeof *state);
  const bool isShort = bytes.find_first_not_of('\0', kShortSize) == std::string_view::npos;
  appendToKey(key, isShort ? Form::Short : Form::Whole);
  key += isShort ? bytes.substr(0, kShortSize) : bytes;
}

// WebGPU, "Render Pipeline Creation", "validating GPURenderPipelineDescriptor".
Result<RenderState> describeRenderState(const Device& device,
                                        const WGPURenderPipelineDescriptor& desc,
                                        const EntryPoint& vertex, const EntryPoint* fragment) {
  RenderState state;
  TRY_WITHIN(addVertexState(device, desc.vertex, vertex, state), "vertex");
  TRY_WITHIN(addPrimitiveState(device, desc.primitive, state), "primitive");
  if (desc.depthStencil) {
    TRY_WITHIN(addDepthStencilState(device, *desc.depthStencil, topologyOf(desc.primitive), state),
               "depthStencil");
  }
  TRY_WITHIN(addMultisampleState(device, desc.multisample, state), "multisample");
  TRY_ASSIGN(state.viewMask, viewMaskOf(device, findInChain<WGPUSkuaMultiviewState>(desc)));
  if (fragment) TRY_WITHIN(addFragmentState(device, *desc.fragment, *fragment, state), "fragment");

  if (state.alphaToCoverage) {
    REQUIRE(state.colorFormats[0], "alphaToCoverageEnabled needs fragment.targets[0]");
    const vk::Format& format = device.formats()[desc.fragment->targets[0].format];
    REQUIRE(format.blendable && format.components == 4,
            "alphaToCoverageEnabled needs fragment.targets[0] to be blendable and have alpha, and "
            "it is {}",
            format.format);
  }
  REQUIRE(state.colorCount != 0 || desc.depthStencil,
          "there is neither a color target nor a depthStencil state");
  const bool drawsPoints = state.topology == VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
  TRY(validateInterStage(device, vertex, fragment, drawsPoints));
  return state;
}

}  // namespace skua
