// A render pipeline's fixed-function state: which descriptors are refused, and what each part does
// to the pixels.

#include <cmath>
#include <cstring>

#include "support/gpu.h"

namespace skua::test {
namespace {

constexpr WGPUTextureFormat kDepthStencil = WGPUTextureFormat_Depth24PlusStencil8;

// A valid descriptor, in parts that a test can change.
struct Parts {
  RenderState state() const {
    RenderState state = {.targets = {target},
                         .buffers = {buffer},
                         .primitive = primitive,
                         .multisample = multisample};
    state.targets.resize(targetCount, target);
    state.depthStencil = depth.format ? &depth : nullptr;
    return state;
  }

  // Draws one counter-clockwise triangle over the whole target.
  std::string wgsl() const {
    return enable + "struct Out { @builtin(position) position: vec4f, " + varying + " }" +
           "@vertex fn v(@builtin(vertex_index) i: u32, @location(0) color: vec4f) -> Out {" +
           "  return Out(vec4f(f32(i % 2) * 4 - 1, f32(i / 2) * 4 - 1, " + z + ", 1), color); }" +
           "@fragment fn f(" + input + ") -> " + output + " { return " + result + "; }" + extra;
  }

  std::string enable;
  std::string z = "0.5";
  std::string varying = "@location(0) color: vec4f";
  std::string input = "@location(0) color: vec4f";
  std::string output = "@location(0) vec4f";
  std::string result = "color";
  std::string extra;

  WGPUVertexAttribute attributes[2] = {{.format = WGPUVertexFormat_Unorm8x4},
                                       {.format = WGPUVertexFormat_Uint8, .shaderLocation = 1}};
  WGPUVertexBufferLayout buffer = {.attributeCount = 2, .attributes = attributes};
  WGPUBlendState blend = WGPU_BLEND_STATE_INIT;
  WGPUColorTargetState target = {
      .format = WGPUTextureFormat_RGBA8Unorm, .blend = &blend, .writeMask = WGPUColorWriteMask_All};
  size_t targetCount = 1;
  WGPUPrimitiveState primitive = WGPU_PRIMITIVE_STATE_INIT;
  WGPUMultisampleState multisample = WGPU_MULTISAMPLE_STATE_INIT;
  WGPUDepthStencilState depth = {.format = kDepthStencil,
                                 .depthWriteEnabled = WGPUOptionalBool_False,
                                 .stencilReadMask = 0xFF,
                                 .stencilWriteMask = 0xFF};
};

using Change = void (*)(Parts&);
#define CHANGE(...) [](Parts& p) { __VA_ARGS__; }

void writeDepth(Parts& parts, const std::string& depth) {
  parts.extra = "struct Result { @location(0) color: vec4f, @builtin(frag_depth) depth: f32 }";
  parts.output = "Result";
  parts.result = "Result(color, " + depth + ")";
}

using RenderRules = GpuTest;

TEST_F(RenderRules, AVertexBufferLayoutsChainMayBeUninitialised) {
  Parts parts;
  std::memset(static_cast<void*>(&parts.buffer.nextInChain), 0xAB, sizeof(void*));
  wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
  renderPipeline(parts.wgsl(), parts.state());
  EXPECT_EQ(popError(), "");
}

TEST_F(RenderRules, EachBrokenRuleIsNamed) {
  const std::pair<const char*, Change> cases[] = {
      {"arrayStride 6 is not a multiple of 4", CHANGE(p.buffer.arrayStride = 6)},
      {"maxVertexBufferArrayStride 2048", CHANGE(p.buffer.arrayStride = 2052)},
      {"ends past arrayStride 4", CHANGE(p.buffer.arrayStride = 4, p.attributes[1].offset = 4)},
      {"ends past maxVertexBufferArrayStride", CHANGE(p.attributes[1].offset = UINT64_MAX)},
      {"offset 2 is not a multiple of 4", CHANGE(p.attributes[0].offset = 2)},
      {"maxVertexAttributes 16", CHANGE(p.attributes[1].shaderLocation = 16)},
      {"shaderLocation 0 is used twice", CHANGE(p.attributes[1].shaderLocation = 0)},
      {"no attribute feeds the shader's 'color'", CHANGE(p.buffer.attributeCount = 0)},
      {"Sint8x4 cannot feed", CHANGE(p.attributes[0].format = WGPUVertexFormat_Sint8x4)},
      {"unknown value", CHANGE(p.attributes[0].format = WGPUVertexFormat{})},
      {"unknown value", CHANGE(p.primitive.cullMode = static_cast<WGPUCullMode>(77))},
      {"not a strip", CHANGE(p.primitive.stripIndexFormat = WGPUIndexFormat_Uint16)},
      {"DepthClipControl", CHANGE(p.primitive.unclippedDepth = true)},
      {"count is 2", CHANGE(p.multisample.count = 2)},
      {"count above 1", CHANGE(p.multisample.alphaToCoverageEnabled = true)},
      {"have alpha", CHANGE(p.multisample = {nullptr, 4, ~0U, true},
                            p.target.format = WGPUTextureFormat_R8Unorm)},
      {"neither depth nor stencil", CHANGE(p.depth.format = WGPUTextureFormat_R8Unorm)},
      {"Depth32FloatStencil8", CHANGE(p.depth.format = WGPUTextureFormat_Depth32FloatStencil8)},
      {"depthWriteEnabled must be set",
       CHANGE(p.depth.depthWriteEnabled = WGPUOptionalBool_Undefined)},
      {"depthCompare must be set", CHANGE(p.depth.depthWriteEnabled = WGPUOptionalBool_True)},
      {"a depthFailOp", CHANGE(p.depth.stencilBack.depthFailOp = WGPUStencilOperation_Zero)},
      {"has no depth", CHANGE(p.depth.format = WGPUTextureFormat_Stencil8,
                              p.depth.depthCompare = WGPUCompareFunction_Less)},
      {"has no stencil", CHANGE(p.depth.format = WGPUTextureFormat_Depth16Unorm,
                                p.depth.stencilFront.passOp = WGPUStencilOperation_Zero)},
      {"depthBiasClamp is nan", CHANGE(p.depth.depthBiasClamp = NAN)},
      {"points and lines",
       CHANGE(p.depth.depthBias = 1, p.primitive.topology = WGPUPrimitiveTopology_LineList)},
      {"maxColorAttachments 8", CHANGE(p.targetCount = 9)},
      {"40 bytes per sample", CHANGE(p.targetCount = 5, p.target.writeMask = 0)},
      {"targets[1]: the shader has no output", CHANGE(p.targetCount = 2)},
      {"cannot be a color attachment", CHANGE(p.target.format = WGPUTextureFormat_RGBA8Snorm)},
      {"not blendable", CHANGE(p.target.format = WGPUTextureFormat_R32Float)},
      {"unknown bits", CHANGE(p.target.writeMask = 16)},
      {"both factors to be One", CHANGE(p.blend.alpha.operation = WGPUBlendOperation_Max)},
      {"DualSourceBlending", CHANGE(p.blend.color.dstFactor = WGPUBlendFactor_Src1)},
      {"vec3<f32>, does not suit", CHANGE(p.output = "@location(0) vec3f", p.result = "color.rgb")},
      {"vec4<u32>, does not suit", CHANGE(p.output = "@location(0) vec4u", p.result = "vec4u()")},
      {"source's alpha", CHANGE(p.output = "@location(0) f32", p.result = "1",
                                p.target.format = WGPUTextureFormat_R8Unorm,
                                p.blend.color.srcFactor = WGPUBlendFactor_SrcAlpha)},
      {"writes frag_depth", CHANGE(writeDepth(p, "0"), p.depth.format = {})},
      {"neither a color target", CHANGE(p.target.format = {}, p.depth.format = {})},
      {"does not write", CHANGE(p.input = "@location(1) color: vec4f")},
      {"allows up to 15", CHANGE(p.varying = "@location(16) color: vec4f")},
      {"vec2<f32> in the fragment shader",
       CHANGE(p.input = "@location(0) color: vec2f", p.result = "color.xyxy")},
      {"@interpolate(linear, center)",
       CHANGE(p.input = "@location(0) @interpolate(linear) color: vec4f")},
  };
  const Parts valid;
  renderPipeline(valid.wgsl(), valid.state());
  for (const auto& [error, change] : cases) {
    Parts parts;
    change(parts);
    EXPECT_INVALID(error, renderPipeline(parts.wgsl(), parts.state()));
  }
}

class RenderEffects : public AllFeaturesTest {
 protected:
  static constexpr uint32_t kSource = 0xFF302010;
  static constexpr uint32_t kBackground = 0x00000033;

  // One pixel, after a draw over kBackground, a depth of 0.4 and a stencil value of 3.
  uint32_t draw(const Parts& parts) {
    const uint32_t samples = parts.multisample.count;
    const Texture target = createTexture({1, 1, 1});
    const TextureView resolved = viewOf(target);
    const TextureView color =
        samples == 1 ? resolved
                     : viewOf(createTexture({1, 1, 1}, parts.target.format,
                                            WGPUTextureUsage_RenderAttachment, 1, samples));
    const TextureView depth = viewOf(
        createTexture({1, 1, 1}, kDepthStencil, WGPUTextureUsage_RenderAttachment, 1, samples));
    WGPURenderPassColorAttachment attachment = cleared(color, {0.2, 0, 0, 0});
    if (samples > 1) attachment.resolveTarget = resolved;
    const WGPURenderPassDepthStencilAttachment depthAttachment = {
        .view = depth,
        .depthLoadOp = WGPULoadOp_Clear,
        .depthStoreOp = WGPUStoreOp_Store,
        .depthClearValue = 0.4F,
        .stencilLoadOp = WGPULoadOp_Clear,
        .stencilStoreOp = WGPUStoreOp_Store,
        .stencilClearValue = 3};

    const CommandEncoder encoder = createEncoder();
    const RenderPassEncoder pass = beginRenderPass(encoder, {attachment}, &depthAttachment);
    wgpuRenderPassEncoderSetPipeline(pass, renderPipeline(parts.wgsl(), parts.state()));
    wgpuRenderPassEncoderSetVertexBuffer(
        pass, 0, bufferWith({kSource}, WGPUBufferUsage_Vertex | WGPUBufferUsage_CopyDst), 0, 4);
    wgpuRenderPassEncoderSetViewport(pass, 0, 0, 1, 1, 0.25F, 0.75F);
    wgpuRenderPassEncoderSetStencilReference(pass, 7);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    wgpuRenderPassEncoderEnd(pass);
    submit(encoder);
    return as<uint32_t>(readTexture(target))[0];
  }
};

TEST_F(RenderEffects, EachPartOfTheStateReachesThePixel) {
  const struct {
    const char* name;
    uint32_t pixel;
    Change change;
  } cases[] = {
      {"plain", kSource, CHANGE(p.target.blend = nullptr)},
      {"BGRA attribute", 0xFF102030,
       CHANGE(p.attributes[0].format = WGPUVertexFormat_Unorm8x4BGRA)},
      {"two-component attribute", 0xFF002010,
       CHANGE(p.attributes[0].format = WGPUVertexFormat_Unorm8x2)},
      {"cull back", kSource, CHANGE(p.primitive.cullMode = WGPUCullMode_Back)},
      {"cull front", kBackground, CHANGE(p.primitive.cullMode = WGPUCullMode_Front)},
      {"clockwise", kBackground,
       CHANGE(p.primitive.cullMode = WGPUCullMode_Back, p.primitive.frontFace = WGPUFrontFace_CW)},
      {"points miss the pixel", kBackground,
       CHANGE(p.primitive.topology = WGPUPrimitiveTopology_PointList, p.z = "2")},
      {"clipped", kBackground, CHANGE(p.z = "2")},
      {"unclipped", kSource, CHANGE(p.z = "2", p.primitive.unclippedDepth = true)},
      {"write mask", 0x00002033, CHANGE(p.target.writeMask = WGPUColorWriteMask_Green)},
      {"add", 0xFF302043, CHANGE(p.blend.color.dstFactor = WGPUBlendFactor_One)},
      {"reverse subtract", 0xFF000023,
       CHANGE(p.blend.color = {WGPUBlendOperation_ReverseSubtract, WGPUBlendFactor_One,
                               WGPUBlendFactor_One})},
      {"depth fails", kBackground, CHANGE(p.depth.depthCompare = WGPUCompareFunction_Less)},
      {"depth passes", kSource, CHANGE(p.depth.depthCompare = WGPUCompareFunction_Greater)},
      {"depth bias", kSource,
       CHANGE(p.depth.depthCompare = WGPUCompareFunction_Less, p.depth.depthBias = -(1 << 22))},
      {"frag_depth", kSource,
       CHANGE(p.depth.depthCompare = WGPUCompareFunction_Less, writeDepth(p, "0.3"))},
      {"stencil fails", kBackground,
       CHANGE(p.depth.stencilFront.compare = WGPUCompareFunction_Equal)},
      {"stencil read mask", kSource,
       CHANGE(p.depth.stencilFront.compare = WGPUCompareFunction_Equal,
              p.depth.stencilReadMask = 3)},
      {"back stencil", kSource, CHANGE(p.depth.stencilBack.compare = WGPUCompareFunction_Never)},
      {"four samples", kSource, CHANGE(p.multisample.count = 4)},
      {"sample mask", kBackground, CHANGE(p.multisample = {nullptr, 4, 0xF0, false})},
      {"alpha to coverage", kBackground,
       CHANGE(p.multisample = {nullptr, 4, ~0U, true}, p.result = "vec4f(color.rgb, 0)")},
      {"dual source", 0xFF002000,
       CHANGE(p.enable = "enable dual_source_blending;", p.output = "Two",
              p.result = "Two(color, vec4f(0, 1, 0, 1))",
              p.extra = "struct Two { @location(0) @blend_src(0) a: vec4f, @location(0) "
                        "@blend_src(1) b: vec4f }",
              p.blend.color.srcFactor = WGPUBlendFactor_Src1)},
  };
  for (const auto& [name, pixel, change] : cases) {
    Parts parts;
    change(parts);
    EXPECT_EQ(draw(parts), pixel) << name;
  }
}

}  // namespace
}  // namespace skua::test
