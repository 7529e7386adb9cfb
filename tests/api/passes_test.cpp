// The rules of render passes: attachments, dynamic state, draws, immediates and encoder states.

#include <cmath>

#include "objects.h"

namespace skua::test {
namespace {

using Color = WGPURenderPassColorAttachment;
using DepthStencil = WGPURenderPassDepthStencilAttachment;
using Attachments = ObjectTest;
using PassState = ObjectTest;
using Encoders = ObjectTest;

constexpr auto kClear = WGPULoadOp_Clear;
constexpr auto kStore = WGPUStoreOp_Store;
constexpr auto kDiscard = WGPUStoreOp_Discard;
constexpr uint32_t kNoSlice = WGPU_DEPTH_SLICE_UNDEFINED;

Color resolved(WGPUTextureView view, WGPUTextureView resolveTarget) {
  return {nullptr, view, kNoSlice, resolveTarget, kClear, kDiscard};
}

// ---- Attachments ----

// For each memory barrier, 'S' if it holds back fragment shaders and otherwise 'a'. 'P' is a pass.
thread_local std::string passesAndBarriers;

void noteBarrier(VkCommandBuffer commands, const VkDependencyInfo* info) {
  if (info->memoryBarrierCount != 0) {
    const bool holdsShaders =
        info->pMemoryBarriers->dstStageMask & VK_PIPELINE_STAGE_2_FRAGMENT_SHADER_BIT;
    passesAndBarriers += holdsShaders ? 'S' : 'a';
  }
  DRIVER_ENTRY(vkCmdPipelineBarrier2)(commands, info);
}

void notePass(VkCommandBuffer commands, const VkRenderingInfo* info) {
  passesAndBarriers += 'P';
  DRIVER_ENTRY(vkCmdBeginRendering)(commands, info);
}

TEST_F(Attachments, AloneHoldBackNoShadersUntilAPassReadsOne) {
  const RenderPipeline adding = renderPipeline(kCoverTarget + R"(
    @group(0) @binding(0) var source: texture_2d<f32>;
    @fragment fn add() -> @location(0) vec4f {
      return textureLoad(source, vec2(0), 0) + vec4f(1, 0, 0, 0) / 255;
    })");
  const TextureView unchanged = newView();
  const TextureView first = newView();
  const TextureView second = newView();
  const auto addOne = [&](const TextureView& from, WGPUTextureView to) {
    pass = beginRenderPass(encoder, {cleared(to)});
    wgpuRenderPassEncoderSetPipeline(pass, adding);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, bindGroup(adding, {from}), 0, nullptr);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    wgpuRenderPassEncoderEnd(pass);
  };
  encoder = createEncoder();
  addOne(unchanged, first);
  addOne(unchanged, second);
  addOne(unchanged, second);
  addOne(first,
         targetView);  // It needs no higher level than the pass before, but its shader waits.
  addOne(unchanged, first);
  addOne(second, first);
  addOne(first, targetView);

  passesAndBarriers.clear();
  CommandBuffer commands;
  {
    const Replacement barriers("vkCmdPipelineBarrier2", noteBarrier);
    const Replacement passes("vkCmdBeginRendering", notePass);
    commands = finish(encoder);
  }
  EXPECT_EQ(passesAndBarriers, "SPPaPSPaPSPSP");
  submit(commands);
  EXPECT_EQ(pixels(), Words(4, 3));
}

TEST_F(Attachments, EachBrokenRuleOfTheColoursIsNamed) {
  const TextureView plain = newView();
  const TextureView other = newView();
  const TextureView sampled = newView({.usage = kSampled});
  const TextureView levels = newView({.mipLevelCount = 2});
  const TextureView layers = newView({.size = {4, 4, 2}});
  const TextureView volume = newView({.dimension = WGPUTextureDimension_3D, .size = {4, 4, 2}});
  const TextureView depth = newView({.format = WGPUTextureFormat_Depth16Unorm});
  const TextureView bgra = newView({.format = WGPUTextureFormat_BGRA8Unorm});
  const TextureView samples = newView({.sampleCount = 4});
  const TextureView moreSamples = newView({.sampleCount = 4});
  const TextureView uints = newView({.format = WGPUTextureFormat_R8Uint});
  const TextureView sints = newView({.format = WGPUTextureFormat_R8Sint});
  const TextureView uintSamples = newView({.format = WGPUTextureFormat_R8Uint, .sampleCount = 4});
  const TextureView transient = newView({.usage = kTransient});
  const TextureView wide[] = {newView({.format = WGPUTextureFormat_RGBA32Float}),
                              newView({.format = WGPUTextureFormat_RGBA32Float})};
  const std::pair<const char*, std::vector<Color>> cases[] = {
      {"there is no attachment", {}},
      {"there is no attachment", {cleared(nullptr)}},
      {"maxColorAttachments 8", std::vector<Color>(9)},
      {"take 33 bytes a sample", {cleared(wide[0]), cleared(wide[1]), cleared(uints)}},
      {"needs the usage RenderAttachment", {cleared(sampled)}},
      {"2 mip levels and 1 layers", {cleared(levels)}},
      {"1 mip levels and 2 layers", {cleared(layers)}},
      {"no colour format", {cleared(depth)}},
      {"needs a depthSlice", {cleared(volume)}},
      {"depthSlice 2 is not among the 2", {{nullptr, volume, 2, nullptr, kClear, kStore}}},
      {"is not 3D", {{nullptr, plain, 0, nullptr, kClear, kStore}}},
      {"load operation is Undefined", {{.view = plain, .depthSlice = kNoSlice, .storeOp = kStore}}},
      {"store operation is Undefined", {{.view = plain, .depthSlice = kNoSlice, .loadOp = kClear}}},
      {"component nan", {cleared(plain, {0, NAN})}},
      {"which is no u32", {cleared(uints, {-1})}},
      {"which is no i32", {cleared(sints, {0x1p31})}},
      {"is 4x1, but the attachments before it are 4x4", {cleared(plain), cleared(targetView)}},
      {"has the sampleCount 4, but", {cleared(plain), cleared(samples)}},
      {"colorAttachments[2]", {cleared(plain), cleared(other), cleared(plain)}},
      {"is not multisampled", {resolved(plain, other)}},
      {"cannot be multisampled, 3D or transient", {resolved(samples, moreSamples)}},
      {"cannot be multisampled, 3D or transient", {resolved(samples, volume)}},
      {"cannot be multisampled, 3D or transient", {resolved(samples, transient)}},
      {"its resolveTarget has BGRA8Unorm", {resolved(samples, bgra)}},
      {"R8Uint cannot be resolved", {resolved(uintSamples, uints)}},
      {"is 4x1, but", {resolved(samples, targetView)}},
      {"is the same part of", {resolved(samples, plain), resolved(moreSamples, plain)}},
      {"must be cleared and discarded", {cleared(transient)}},
      {"must be cleared and discarded",
       {{nullptr, transient, kNoSlice, nullptr, WGPULoadOp_Load, kDiscard}}},
  };
  for (const auto& [error, colors] : cases) EXPECT_INVALID(error, begin(colors); end());
}

TEST_F(Attachments, EachBrokenRuleOfDepthAndStencilIsNamed) {
  const Texture combined = newTexture({.format = WGPUTextureFormat_Depth24PlusStencil8});
  const TextureView both = viewOf(combined);
  const TextureView half = newView(combined, {.aspect = WGPUTextureAspect_DepthOnly});
  const TextureView depth = newView({.format = WGPUTextureFormat_Depth16Unorm});
  const TextureView stencil = newView({.format = WGPUTextureFormat_Stencil8});
  const std::pair<const char*, DepthStencil> cases[] = {
      {"view is null", {}},
      {"neither depth nor stencil", {nullptr, targetView}},
      {"must have every aspect", {nullptr, half, kClear, kStore}},
      {"depthClearValue is 1.5", {nullptr, depth, kClear, kStore, 1.5}},
      {"depthClearValue is nan",
       {nullptr, depth, kClear, kStore, WGPU_DEPTH_CLEAR_VALUE_UNDEFINED}},
      {"depth: the load operation is Undefined", {nullptr, depth}},
      {"stencil: the load operation is Undefined", {nullptr, both, kClear, kStore}},
      {"since it is read-only", {nullptr, depth, kClear, kStore, 0, true}},
      {"no such aspect", {nullptr, stencil, kClear, kStore, 0, false, kClear, kStore}},
  };
  for (const auto& [error, attachment] : cases)
    EXPECT_INVALID(error, begin({}, &attachment); end());
}

TEST_F(Attachments, TransientOnesServeTheDepthTestAndAResolve) {
  constexpr auto kFormat = WGPUTextureFormat_Depth24Plus;
  const TextureView samples = newView({.usage = kTransient, .size = {4, 1, 1}, .sampleCount = 4});
  const TextureView depths =
      newView({.usage = kTransient, .size = {4, 1, 1}, .format = kFormat, .sampleCount = 4});
  const WGPUDepthStencilState less{.format = kFormat,
                                   .depthWriteEnabled = WGPUOptionalBool_True,
                                   .depthCompare = WGPUCompareFunction_Less};
  const RenderPipeline pipeline =
      renderPipeline(kPaintWhite, {.depthStencil = &less, .multisample = {nullptr, 4, UINT32_MAX}});
  for (const float depth : {1.0F, 0.25F, 0.75F}) {
    const DepthStencil attachment{nullptr, depths, kClear, kDiscard, depth};
    begin({resolved(samples, targetView)}, &attachment);
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    end();
    EXPECT_EQ(pixels(), Words(4, depth > 0.5 ? kWhite : 0)) << depth;
  }
}

TEST_F(Attachments, TwoSlicesOfOneVolumeAreTwoAttachments) {
  const Texture volume = newTexture({.dimension = WGPUTextureDimension_3D, .size = {1, 1, 3}});
  const TextureView view = viewOf(volume);
  begin({{nullptr, view, 2, nullptr, kClear, kStore, {1, 0, 0, 0}},
         {nullptr, view, 0, nullptr, kClear, kStore, {0, 1, 0, 0}}});
  end();
  EXPECT_EQ(as<uint32_t>(readTexture(volume)), (Words{0xFF00, 0, 0xFF}));
}

// ---- State and draws ----

TEST_F(PassState, ViewportScissorAndBlendConstantKeepWithinTheirRanges) {
  const std::pair<const char*, VkViewport> viewports[] = {
      {"the size -1x1", {0, 0, -1, 1, 0, 1}},
      {"maxTextureDimension2D 8192", {0, 0, 1, 8193, 0, 1}},
      {"reaches outside", {-16385, 0, 1, 1, 0, 1}},
      {"reaches outside", {0, 16383, 1, 1, 0, 1}},
      {"reaches outside", {NAN, 0, 1, 1, 0, 1}},
      {"must be in order", {0, 0, 1, 1, 0.75, 0.25}},
      {"maxDepth 2", {0, 0, 1, 1, 0, 2}}};
  for (const auto& [error, v] : viewports) {
    EXPECT_INVALID_IN_PASS(error, wgpuRenderPassEncoderSetViewport(
                                      pass, v.x, v.y, v.width, v.height, v.minDepth, v.maxDepth));
  }
  EXPECT_INVALID_IN_PASS("which are 4x1", wgpuRenderPassEncoderSetScissorRect(pass, 1, 0, 4, 1));
  EXPECT_INVALID_IN_PASS("which are 4x1",
                         wgpuRenderPassEncoderSetScissorRect(pass, 0, UINT32_MAX, 1, 2));
  const WGPUColor infinite{0, 0, INFINITY, 0};
  EXPECT_INVALID_IN_PASS("component inf", wgpuRenderPassEncoderSetBlendConstant(pass, &infinite));
  EXPECT_INVALID_IN_PASS("color is null", wgpuRenderPassEncoderSetBlendConstant(pass, nullptr));
}

TEST_F(PassState, APipelineMustSuitTheAttachments) {
  constexpr auto kFormat = WGPUTextureFormat_Depth24PlusStencil8;
  WGPUDepthStencilState state = WGPU_DEPTH_STENCIL_STATE_INIT;
  state.format = kFormat;
  state.depthCompare = WGPUCompareFunction_Always;
  state.depthWriteEnabled = WGPUOptionalBool_True;
  const RenderPipeline writesDepth = renderPipeline(kPaintWhite, {.depthStencil = &state});
  state.depthWriteEnabled = WGPUOptionalBool_False;
  state.stencilBack.passOp = WGPUStencilOperation_Invert;
  const RenderPipeline writesStencil = renderPipeline(kPaintWhite, {.depthStencil = &state});

  EXPECT_INVALID_IN_PASS("(colour [RGBA8Unorm], depth-stencil Depth24PlusStencil8, sample count 1)",
                         wgpuRenderPassEncoderSetPipeline(pass, writesDepth));
  const TextureView view = newView({.size = {4, 1, 1}, .format = kFormat});
  const DepthStencil readOnly{.view = view, .depthReadOnly = true, .stencilReadOnly = true};
  const auto setIn = [&](const std::vector<Color>& colors, WGPURenderPipeline pipeline) {
    begin(colors, &readOnly);
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    end();
  };
  EXPECT_INVALID("but depthReadOnly is set", setIn({cleared(targetView)}, writesDepth));
  EXPECT_INVALID("but stencilReadOnly is set", setIn({cleared(targetView)}, writesStencil));
  EXPECT_INVALID("colour [none, RGBA8Unorm]", setIn({{}, cleared(targetView)}, writesDepth));
}

// A pipeline that reads eight bytes for each vertex from slot 0, and for each instance from slot 1.
class Draws : public ObjectTest {
 protected:
  RenderPipeline create(const WGPUPrimitiveState& primitive) const {
    const WGPUVertexAttribute attributes[] = {{nullptr, WGPUVertexFormat_Float32, 0, 0},
                                              {nullptr, WGPUVertexFormat_Float32, 0, 1}};
    return renderPipeline(
        kPaintWhite, {.buffers = {{nullptr, WGPUVertexStepMode_Vertex, 8, 1, &attributes[0]},
                                  {nullptr, WGPUVertexStepMode_Instance, 8, 1, &attributes[1]}},
                      .primitive = primitive});
  }

  // Binds just enough for three vertices, two instances and three indices.
  void bind() {
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    setVertices(0, buffer, 0, 20);
    setVertices(1, buffer, 0, 12);
    setIndices(WGPUIndexFormat_Uint16, 0, 6);
  }
  void setVertices(uint32_t slot, WGPUBuffer from, uint64_t offset, uint64_t size) {
    wgpuRenderPassEncoderSetVertexBuffer(pass, slot, from, offset, size);
  }
  void setIndices(WGPUIndexFormat format, uint64_t offset, uint64_t size) {
    wgpuRenderPassEncoderSetIndexBuffer(pass, buffer, format, offset, size);
  }

  const RenderPipeline pipeline = create({});
  const Buffer buffer = bufferWith<uint16_t>(
      {0, 1, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0},
      WGPUBufferUsage_Vertex | WGPUBufferUsage_Index | WGPUBufferUsage_Indirect);
  const Buffer unsuited = createBuffer(32);
};

TEST_F(Draws, BuffersMustBeAlignedLargeEnoughAndOfTheRightUsage) {
  EXPECT_INVALID_IN_PASS("maxVertexBuffers 8", setVertices(8, buffer, 0, 4));
  EXPECT_INVALID_IN_PASS("offset 2 is no multiple of 4", setVertices(0, buffer, 2, 4));
  EXPECT_INVALID_IN_PASS("24 bytes at offset 4", setVertices(0, buffer, 4, 24));
  EXPECT_INVALID_IN_PASS("needs the usage Vertex", setVertices(0, unsuited, 0, 4));
  EXPECT_INVALID_IN_PASS("with no buffer", setVertices(0, nullptr, 4, 0));
  EXPECT_INVALID_IN_PASS("not Uint16 or Uint32", setIndices(WGPUIndexFormat_Undefined, 0, 4));
  EXPECT_INVALID_IN_PASS("the index size 4", setIndices(WGPUIndexFormat_Uint32, 2, 4));
  EXPECT_INVALID_IN_PASS("24 bytes at offset 2", setIndices(WGPUIndexFormat_Uint16, 2, 24));
  EXPECT_INVALID_IN_PASS(
      "needs the usage Index",
      wgpuRenderPassEncoderSetIndexBuffer(pass, unsuited, WGPUIndexFormat_Uint16, 0, 4));
}

TEST_F(Draws, MayReadToTheEndOfWhatIsBoundAndNoFurther) {
  for (const bool indexed : {false, true}) {
    begin();
    bind();
    indexed ? wgpuRenderPassEncoderDrawIndexed(pass, 3, 1, 0, 0, 1)
            : wgpuRenderPassEncoderDraw(pass, 3, 2, 0, 0);
    end();
    EXPECT_EQ(pixels(), Words(4, kWhite));
  }
  EXPECT_INVALID_IN_PASS("28 bytes of vertex buffer slot 0", bind();
                         wgpuRenderPassEncoderDraw(pass, 3, 1, 1, 0));
  EXPECT_INVALID_IN_PASS("20 bytes of vertex buffer slot 1", bind();
                         wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 2));
  EXPECT_INVALID_IN_PASS("vertex buffer slot 1", bind();
                         wgpuRenderPassEncoderDrawIndexed(pass, 3, 2, 0, 0, UINT32_MAX));
  EXPECT_INVALID_IN_PASS("3 indices from 1 are not among the 3", bind();
                         wgpuRenderPassEncoderDrawIndexed(pass, 3, 1, 1, 0, 0));
}

TEST_F(Draws, NeedAPipelineItsBuffersAndAMatchingIndexFormat) {
  const RenderPipeline strip = create({.topology = WGPUPrimitiveTopology_TriangleStrip,
                                       .stripIndexFormat = WGPUIndexFormat_Uint32});
  const RenderPipeline bare = renderPipeline(kPaintWhite);
  EXPECT_INVALID_IN_PASS("no pipeline is set", wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0));
  EXPECT_INVALID_IN_PASS("needs a vertex buffer in slot 1", bind(); setVertices(1, nullptr, 0, 0);
                         wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0));
  EXPECT_INVALID_IN_PASS("no index buffer is set", wgpuRenderPassEncoderSetPipeline(pass, bare);
                         wgpuRenderPassEncoderDrawIndexedIndirect(pass, buffer, 0));
  EXPECT_INVALID_IN_PASS("index format is Uint16, but the stripIndexFormat", bind();
                         wgpuRenderPassEncoderSetPipeline(pass, strip);
                         wgpuRenderPassEncoderDrawIndexed(pass, 3, 1, 0, 0, 0));
}

TEST_F(Draws, IndirectArgumentsMustLieInASuitableBuffer) {
  EXPECT_INVALID_IN_PASS("needs the usage Indirect", bind();
                         wgpuRenderPassEncoderDrawIndirect(pass, unsuited, 0));
  EXPECT_INVALID_IN_PASS("indirectOffset 2", bind();
                         wgpuRenderPassEncoderDrawIndirect(pass, buffer, 2));
  EXPECT_INVALID_IN_PASS("16 bytes at offset 12", bind();
                         wgpuRenderPassEncoderDrawIndirect(pass, buffer, 12));
  EXPECT_INVALID_IN_PASS("20 bytes at offset 8", bind();
                         wgpuRenderPassEncoderDrawIndexedIndirect(pass, buffer, 8));

  const ComputePipeline idle = computePipeline("@compute @workgroup_size(1) fn main() {}");
  const auto dispatchFrom = [&](WGPUBuffer arguments, uint64_t offset) {
    encoder = createEncoder();
    const ComputePassEncoder compute = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
    wgpuComputePassEncoderSetPipeline(compute, idle);
    wgpuComputePassEncoderDispatchWorkgroupsIndirect(compute, arguments, offset);
    wgpuComputePassEncoderEnd(compute);
    submit(encoder);
  };
  dispatchFrom(buffer, 12);
  EXPECT_INVALID("12 bytes at offset 16", dispatchFrom(buffer, 16));
  EXPECT_INVALID("needs the usage Indirect", dispatchFrom(unsuited, 0));
  EXPECT_INVALID("indirectBuffer is null", dispatchFrom(nullptr, 0));
}

TEST_F(PassState, ImmediatesFillTheirWholeRangeInPiecesAndOutlastAPipeline) {
  const auto reading = [&](const std::string& member) {
    return renderPipeline(kCoverTarget + R"(
      struct Data { first: u32, middle: vec4u, later: vec4u, x: u32, y: u32, z: u32, last: u32 }
      var<immediate> data: Data;
      @fragment fn f() -> @location(0) vec4f { return unpack4x8unorm(data.)" +
                          member + "); }");
  };
  const Words data = sequence(16, 100);
  const auto set = [&](uint32_t offset, size_t size) {
    wgpuRenderPassEncoderSetImmediates(pass, offset, data.data(), size);
  };
  const RenderPipeline pipelines[] = {reading("first"), reading("middle.y"), reading("last")};
  begin();
  set(16, 48);
  set(0, 4);
  set(64, 0);
  for (uint32_t x = 0; x < 3; ++x) {
    wgpuRenderPassEncoderSetPipeline(pass, pipelines[x]);
    wgpuRenderPassEncoderSetScissorRect(pass, x, 0, 1, 1);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
  }
  end();
  EXPECT_EQ(pixels(), (Words{100, 101, 111, 0}));

  EXPECT_INVALID_IN_PASS("must be multiples of 4", set(2, 4));
  EXPECT_INVALID_IN_PASS("must be multiples of 4", set(0, 6));
  EXPECT_INVALID_IN_PASS("maxImmediateSize 64", set(60, 8));
  EXPECT_INVALID_IN_PASS("data is null", wgpuRenderPassEncoderSetImmediates(pass, 0, nullptr, 4));
  EXPECT_INVALID_IN_PASS("at offset 60, which has not been set", set(0, 60);
                         wgpuRenderPassEncoderSetPipeline(pass, pipelines[2]);
                         wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0));
}

// ---- Encoder states ----

TEST_F(Encoders, AnOpenPassLocksItsEncoder) {
  EXPECT_INVALID_IN_PASS("locked until its open pass ends",
                         wgpuCommandEncoderInsertDebugMarker(encoder, view("early")));
  begin();
  EXPECT_INVALID("has a pass that has not ended", finish(encoder));
  EXPECT_INVALID("is not the open pass", wgpuRenderPassEncoderEnd(pass));
}

TEST_F(Encoders, ACallAfterTheEndIsAnErrorAtOnceAndSpoilsNothing) {
  begin({cleared(targetView, {1, 1, 1, 1})});
  wgpuRenderPassEncoderEnd(pass);
  EXPECT_INVALID("render pass has ended", wgpuRenderPassEncoderSetStencilReference(pass, 1));
  EXPECT_INVALID("has ended already", wgpuRenderPassEncoderEnd(pass));
  const CommandBuffer commands = finish(encoder);
  EXPECT_INVALID("command encoder has ended", wgpuCommandEncoderPopDebugGroup(encoder));
  EXPECT_INVALID("command encoder has ended", beginRenderPass(encoder, {cleared(targetView)}));
  EXPECT_INVALID("has ended already", finish(encoder));
  submit(commands);
  EXPECT_EQ(pixels(), Words(4, kWhite));
}

TEST_F(Encoders, DebugGroupsMustBalanceWithinEachEncoder) {
  EXPECT_INVALID_IN_PASS("1 debug groups that were not popped",
                         wgpuRenderPassEncoderPushDebugGroup(pass, view("open")));
  encoder = createEncoder();
  wgpuCommandEncoderPushDebugGroup(encoder, view("outer"));
  pass = beginRenderPass(encoder, {cleared(targetView)});
  wgpuRenderPassEncoderPopDebugGroup(pass);
  EXPECT_INVALID("no debug group to pop", end());
}

// The validation layer warns of such an output, if it reaches Vulkan.
TEST_F(ObjectTest, AnOutputWithNoTargetIsLeftOut) {
  begin();
  wgpuRenderPassEncoderSetPipeline(pass, renderPipeline(kCoverTarget + R"(
    struct Out { @location(3) unused: vec4f, @location(0) color: vec4f }
    @fragment fn paint() -> Out { return Out(vec4f(), vec4f(1)); })"));
  wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
  end();
  EXPECT_EQ(pixels(), Words(4, kWhite));
}

TEST_F(AllFeaturesObjectTest, TheLastImmediateAndTheDepthRangeDoNotOverlap) {
  WGPULimits limits = WGPU_LIMITS_INIT;
  wgpuDeviceGetLimits(device, &limits);
  const uint32_t size = limits.maxImmediateSize;
  ASSERT_GT(size, 64U);
  const WGPUDepthStencilState state{.format = WGPUTextureFormat_Depth32Float,
                                    .depthWriteEnabled = WGPUOptionalBool_True,
                                    .depthCompare = WGPUCompareFunction_Always};
  const RenderPipeline pipeline = renderPipeline(kCoverTarget + R"(
    struct Data { @size()" + std::to_string(size - 4) +
                                                     R"() first: u32, last: u32 }
    struct Out { @location(0) color: vec4f, @builtin(frag_depth) depth: f32 }
    var<immediate> data: Data;
    @fragment fn paint() -> Out { return Out(unpack4x8unorm(data.last), 1); })",
                                                 {.depthStencil = &state});
  const Texture depth =
      newTexture({.usage = WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc,
                  .size = {4, 1, 1},
                  .format = state.format});
  const TextureView depthView = viewOf(depth);
  const WGPURenderPassDepthStencilAttachment attachment{
      .view = depthView, .depthLoadOp = WGPULoadOp_Clear, .depthStoreOp = WGPUStoreOp_Store};
  begin({cleared(targetView)}, &attachment);
  wgpuRenderPassEncoderSetViewport(pass, 0, 0, 4, 1, 0, 0.5);
  wgpuRenderPassEncoderSetPipeline(pass, pipeline);
  wgpuRenderPassEncoderSetImmediates(pass, 0, sequence(size / 4, 1).data(), size);
  wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
  end();
  EXPECT_EQ(pixels(), Words(4, size / 4));
  EXPECT_EQ(as<float>(readTexture(depth)), std::vector<float>(4, 0.5));
}

}  // namespace
}  // namespace skua::test
