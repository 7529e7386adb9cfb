// Multiview, the adapter's own abilities of formats, and mappable buffers of any usage.

#include <span>

#include "extras.h"
#include "support/driver.h"

namespace skua::test {
namespace {

WGPUSkuaMultiviewState views(uint32_t mask) {
  return {{nullptr, WGPUSType_SkuaMultiviewState}, mask};
}

// View n covers the first n + 1 pixels of a row of four with 10 + n.
const std::string kByView = R"(
  @vertex fn place(@builtin(vertex_index) i: u32, @builtin(view_index) view: u32)
      -> @builtin(position) vec4f {
    return vec4f(f32(view + 1) / 2 - 1 - f32(i & 1) * 8, f32(i >> 1) * 8 - 1, 0.5, 1);
  }
  @fragment fn f(@builtin(view_index) view: u32) -> @location(0) u32 { return 10 + view; })";
const Words kThreeViews = {10, 0, 0, 0, 11, 11, 0, 0, 12, 12, 12, 0};

class Multiview : public Extras {
 protected:
  void SetUp() override {
    SKIP_WITHOUT(SkuaMultiview);
    pipeline = renderPipeline(kByView, onto());
    color = cleared(view);
  }

  template <typename Draw>
  void run(uint32_t mask, Draw draw) {
    WGPUSkuaMultiviewState state = views(mask);
    const WGPURenderPassDescriptor desc{&state.chain, {}, 1, &color, depth, queries};
    const CommandEncoder encoder = createEncoder();
    const RenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(encoder, &desc);
    wgpuRenderPassEncoderPushDebugGroup(pass, test::view("views"));
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    draw(pass.get());
    wgpuRenderPassEncoderPopDebugGroup(pass);
    wgpuRenderPassEncoderEnd(pass);
    submit(encoder);
  }

  Words layers() const { return as<uint32_t>(readTexture(target)); }

  RenderBundle bundleFor(uint32_t mask, uint32_t drawCount) const {
    WGPUSkuaMultiviewState state = views(mask);
    const WGPURenderBundleEncoderDescriptor desc{&state.chain, {}, 1, &kUint, {}, 1};
    const RenderBundleEncoder encoder = wgpuDeviceCreateRenderBundleEncoder(device, &desc);
    wgpuRenderBundleEncoderSetPipeline(encoder, pipeline);
    for (uint32_t i = 0; i < drawCount; ++i) wgpuRenderBundleEncoderDraw(encoder, 3, 1, 0, 0);
    return wgpuRenderBundleEncoderFinish(encoder, nullptr);
  }

  const Texture target = createTexture({4, 1, 3}, kUint);
  const TextureView view = viewOf(target);
  WGPURenderPassColorAttachment color = {};
  const WGPURenderPassDepthStencilAttachment* depth = nullptr;
  QuerySet queries;
  RenderPipeline pipeline;
};

TEST_F(Multiview, APassDrawsToEachLayerAndItsPipelineStillServesOtherPasses) {
  run(0, vertices(3));
  EXPECT_EQ(layers(), kThreeViews);
  EXPECT_EQ(paint(pipeline, vertices(3)), (Words{10, 0, 0, 0}));
}

TEST_F(Multiview, LayersOutsideTheMaskAreZeroAtFirstAndAreThenLeftAlone) {
  color.clearValue.r = 5;
  run(0b101, vertices(3));
  EXPECT_EQ(layers(), (Words{10, 5, 5, 5, 0, 0, 0, 0, 12, 12, 12, 5}));
  color.storeOp = WGPUStoreOp_Discard;
  run(0b011, vertices(3));
  EXPECT_EQ(layers(), (Words{0, 0, 0, 0, 0, 0, 0, 0, 12, 12, 12, 5}));
}

TEST_F(Multiview, APipelineWithAMaskIsOnlyForThatMask) {
  WGPUSkuaMultiviewState state = views(0b111);
  const ShaderModule module = createShader(kByView);
  const WGPUColorTargetState format = onto().targets[0];
  WGPUFragmentState fragment = WGPU_FRAGMENT_STATE_INIT;
  WGPURenderPipelineDescriptor desc = WGPU_RENDER_PIPELINE_DESCRIPTOR_INIT;
  desc.vertex.module = fragment.module = module;
  fragment.targetCount = 1;
  fragment.targets = &format;
  desc.nextInChain = &state.chain;
  desc.fragment = &fragment;
  pipeline = wgpuDeviceCreateRenderPipeline(device, &desc);
  const uint64_t compiles = callCount("vkCreateGraphicsPipelines");
  run(0, vertices(3));
  EXPECT_EQ(layers(), kThreeViews);
  EXPECT_EQ(callCount("vkCreateGraphicsPipelines"), compiles);

  const CommandEncoder encoder = createEncoder();
  const RenderPassEncoder pass =
      beginRenderPass(encoder, {cleared(viewOf(createTexture({4, 1, 2}, kUint)))});
  wgpuRenderPassEncoderSetPipeline(pass, pipeline);
  wgpuRenderPassEncoderEnd(pass);
  EXPECT_INVALID("the view mask is 0x7", finish(encoder));
}

TEST_F(Multiview, BundlesDrawToEachViewAlsoAsSecondaries) {
  for (const uint32_t drawCount : {1, 200}) {
    const RenderBundle bundle = bundleFor(0b111, drawCount);
    WGPURenderBundle handle = bundle;
    for (int i = 0; i < 3; ++i) {
      const CommandEncoder encoder = createEncoder();
      const RenderPassEncoder pass = beginRenderPass(encoder, {color});
      wgpuRenderPassEncoderExecuteBundles(pass, 1, &handle);
      wgpuRenderPassEncoderEnd(pass);
      submit(encoder);
      EXPECT_EQ(layers(), kThreeViews);
    }
  }
}

TEST_F(Multiview, AQueryTakesAnIndexForEachView) {
  const WGPUQuerySetDescriptor desc{.type = WGPUQueryType_Occlusion, .count = 7};
  queries = wgpuDeviceCreateQuerySet(device, &desc);
  for (int i = 0; i < 2; ++i) {
    run(0, [](WGPURenderPassEncoder pass) {
      wgpuRenderPassEncoderBeginOcclusionQuery(pass, 0);
      wgpuRenderPassEncoderEndOcclusionQuery(pass);
      wgpuRenderPassEncoderBeginOcclusionQuery(pass, 3);
      vertices(3)(pass);
      wgpuRenderPassEncoderEndOcclusionQuery(pass);
    });
  }
  const Buffer results = createBuffer(56, WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc);
  const CommandEncoder resolver = createEncoder();
  wgpuCommandEncoderResolveQuerySet(resolver, queries, 0, 7, results, 0);
  submit(resolver);
  const std::vector<uint64_t> counts = read<uint64_t>(results);
  EXPECT_EQ(counts[0] + counts[1] + counts[2] + counts[6], 0U);
  EXPECT_NE(counts[3] + counts[4] + counts[5], 0U);

  for (const auto& [second, error] : {std::pair(2, "query 2 already"), {5, "indices 5 to 7"}}) {
    const CommandEncoder encoder = createEncoder();
    const RenderPassEncoder pass = beginRenderPass(encoder, {color}, nullptr, queries);
    wgpuRenderPassEncoderBeginOcclusionQuery(pass, 0);
    wgpuRenderPassEncoderEndOcclusionQuery(pass);
    wgpuRenderPassEncoderBeginOcclusionQuery(pass, second);
    wgpuRenderPassEncoderEnd(pass);
    EXPECT_INVALID(error, finish(encoder));
  }
}

TEST_F(Multiview, ATimestampTakesAnIndexForEachView) {
  SKIP_WITHOUT(TimestampQuery);
  const WGPUQuerySetDescriptor desc{.type = WGPUQueryType_Timestamp, .count = 6};
  const QuerySet times = wgpuDeviceCreateQuerySet(device, &desc);
  run(0, [&](WGPURenderPassEncoder pass) {
    wgpuRenderPassEncoderSkuaWriteTimestamp(pass, times, 0);
    vertices(3)(pass);
    wgpuRenderPassEncoderSkuaWriteTimestamp(pass, times, 3);
  });
  const Buffer results = createBuffer(48, WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc);
  const CommandEncoder resolver = createEncoder();
  wgpuCommandEncoderResolveQuerySet(resolver, times, 0, 6, results, 0);
  submit(resolver);
  const std::vector<uint64_t> stamps = read<uint64_t>(results);
  EXPECT_NE(stamps[0], 0U);
  EXPECT_GE(stamps[3], stamps[0]);
  EXPECT_EQ(stamps[1] + stamps[2] + stamps[4] + stamps[5], 0U);
}

TEST_F(Multiview, TimestampsAfterThePassTakeOneIndexEach) {
  SKIP_WITHOUT(TimestampQuery);
  const WGPUQuerySetDescriptor timesDesc{.type = WGPUQueryType_Timestamp, .count = 3};
  const QuerySet times = wgpuDeviceCreateQuerySet(device, &timesDesc);
  // Any more indices would overwrite the first timestamp, and then lie past the end of the set.
  const WGPUPassTimestampWrites writes{nullptr, times, 1, 0};
  const WGPURenderPassDescriptor desc{nullptr, {}, 1, &color, nullptr, nullptr, &writes};
  const CommandEncoder encoder = createEncoder();
  const RenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(encoder, &desc);
  wgpuRenderPassEncoderSetPipeline(pass, pipeline);
  vertices(3)(pass);
  wgpuRenderPassEncoderEnd(pass);
  wgpuCommandEncoderWriteTimestamp(encoder, times, 2);
  const Buffer results = createBuffer(24, WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc);
  wgpuCommandEncoderResolveQuerySet(encoder, times, 0, 3, results, 0);
  submit(encoder);
  const std::vector<uint64_t> stamps = read<uint64_t>(results);
  EXPECT_NE(stamps[1], 0U);
  EXPECT_LE(stamps[1], stamps[0]);
  EXPECT_LE(stamps[0], stamps[2]);
  EXPECT_EQ(layers(), kThreeViews);
}

TEST_F(Multiview, EachViewHasItsOwnDepthAndItsOwnResolve) {
  SKIP_WITHOUT(SkuaMultisampleArrays);
  constexpr WGPUTextureFormat kRgba = WGPUTextureFormat_RGBA8Unorm;
  constexpr WGPUTextureUsage kDrawn = WGPUTextureUsage_RenderAttachment;
  WGPUDepthStencilState test = WGPU_DEPTH_STENCIL_STATE_INIT;
  test.format = WGPUTextureFormat_Depth32Float;
  test.depthWriteEnabled = WGPUOptionalBool_True;
  test.depthCompare = WGPUCompareFunction_Less;
  RenderState state = onto(kRgba);
  state.depthStencil = &test;
  state.multisample.count = 4;
  // Instance n is red or green, and is in front in view n.
  pipeline = renderPipeline(kCover + R"(
    struct Out { @builtin(position) at: vec4f, @location(0) color: vec4f }
    @vertex fn place(@builtin(vertex_index) i: u32, @builtin(instance_index) n: u32,
                     @builtin(view_index) view: u32) -> Out {
      return Out(vec4(cover(i).xy, select(0.75, 0.25, n == view), 1), vec4(f32(1 - n), f32(n), 0, 0));
    }
    @fragment fn f(in: Out) -> @location(0) vec4f { return in.color; })",
                            state);
  const Texture resolved = createTexture({1, 1, 3}, kRgba);
  WGPUTextureViewDescriptor lastTwo = WGPU_TEXTURE_VIEW_DESCRIPTOR_INIT;
  lastTwo.baseArrayLayer = 1;
  const TextureView resolveTarget = wgpuTextureCreateView(resolved, &lastTwo);
  const TextureView samples = viewOf(createTexture({1, 1, 2}, kRgba, kDrawn, 1, 4));
  const TextureView depths = viewOf(createTexture({1, 1, 2}, test.format, kDrawn, 1, 4));
  const WGPURenderPassDepthStencilAttachment attachment{.view = depths,
                                                        .depthLoadOp = WGPULoadOp_Clear,
                                                        .depthStoreOp = WGPUStoreOp_Discard,
                                                        .depthClearValue = 1};
  depth = &attachment;
  color = cleared(samples);
  color.resolveTarget = resolveTarget;
  run(0, [](WGPURenderPassEncoder pass) { wgpuRenderPassEncoderDraw(pass, 3, 2, 0, 0); });
  EXPECT_EQ(as<uint32_t>(readTexture(resolved)), (Words{0, 0xFF, 0xFF00}));
}

TEST_F(Multiview, AttachmentsMustAgreeAndFitTheAdapter) {
  WGPUSkuaMultiviewInfo multiview = WGPU_SKUA_MULTIVIEW_INFO_INIT;
  WGPUAdapterInfo info{.nextInChain = &multiview.chain};
  ASSERT_EQ(wgpuAdapterGetInfo(adapter, &info), WGPUStatus_Success);
  wgpuAdapterInfoFreeMembers(info);
  EXPECT_GE(multiview.maxViewCount, 6U);

  const auto begin = [&](const std::vector<WGPURenderPassColorAttachment>& colors, uint32_t mask) {
    WGPUSkuaMultiviewState state = views(mask);
    const WGPURenderPassDescriptor desc{&state.chain, {}, colors.size(), colors.data()};
    const CommandEncoder encoder = createEncoder();
    wgpuRenderPassEncoderEnd(RenderPassEncoder(wgpuCommandEncoderBeginRenderPass(encoder, &desc)));
    finish(encoder);
  };
  const auto layered = [&](uint32_t count) { return viewOf(createTexture({4, 1, count}, kUint)); };
  begin({cleared(layered(multiview.maxViewCount))}, 0);
  EXPECT_INVALID("maxViewCount", begin({cleared(layered(multiview.maxViewCount + 1))}, 0));
  EXPECT_INVALID("past the 3 layers", begin({color}, 0b1000));
  EXPECT_INVALID("has 2 layers", begin({color, cleared(layered(2))}, 0));

  WGPUTextureViewDescriptor two = WGPU_TEXTURE_VIEW_DESCRIPTOR_INIT;
  two.arrayLayerCount = 2;
  const TextureView first = wgpuTextureCreateView(target, &two);
  two.baseArrayLayer = 1;
  const TextureView last = wgpuTextureCreateView(target, &two);
  EXPECT_INVALID("the same part", begin({cleared(first), cleared(last)}, 0));
}

TEST_F(WithoutExtras, LayersSampleCountsAndFormatsKeepToTheStandard) {
  const CommandEncoder encoder = createEncoder();
  wgpuRenderPassEncoderEnd(beginRenderPass(encoder, {cleared(viewOf(createTexture({1, 1, 2})))}));
  EXPECT_INVALID("SkuaMultiview", finish(encoder));
  WGPUSkuaMultiviewState state = views(3);
  const WGPURenderBundleEncoderDescriptor desc{&state.chain, {}, 1, &kUint, {}, 1};
  EXPECT_INVALID("SkuaMultiview", const RenderBundleEncoder made =
                                      wgpuDeviceCreateRenderBundleEncoder(device, &desc));

  constexpr WGPUTextureFormat kRgba = WGPUTextureFormat_RGBA8Unorm;
  EXPECT_INVALID("SkuaMultisampleArrays", createTexture({1, 1, 2}, kRgba, kTarget, 1, 4));
  for (const uint32_t count : {2, 8}) {
    EXPECT_INVALID("SkuaAdapterFormatAbilities",
                   createTexture({1, 1, 1}, kRgba, kTarget, 1, count));
    RenderState multisampled = onto();
    multisampled.multisample.count = count;
    EXPECT_INVALID("SkuaAdapterFormatAbilities", renderPipeline(kCovering + kSeven, multisampled));
  }
  EXPECT_INVALID("storage access", computePipeline(R"(
    @group(0) @binding(0) var t: texture_storage_2d<rg32float, read_write>;
    @compute @workgroup_size(1) fn main() { _ = t; })"));
}

// ---- Formats ----

class AdapterFormats : public Extras {
 protected:
  WGPUSkuaFormatInfo infoOf(WGPUTextureFormat format) const {
    WGPUSkuaFormatInfo info = WGPU_SKUA_FORMAT_INFO_INIT;
    EXPECT_EQ(wgpuAdapterSkuaGetFormatInfo(adapter, format, &info), WGPUStatus_Success);
    return info;
  }
};

class SampleCounts : public AdapterFormats, public testing::WithParamInterface<uint32_t> {};

TEST_P(SampleCounts, EachSampleIsShadedAndAllAreResolved) {
  constexpr WGPUTextureFormat kFormat = WGPUTextureFormat_R32Float;  // WebGPU cannot resolve it.
  const uint32_t count = GetParam();
  RenderState state = onto(kFormat);
  state.multisample.count = count;
  const std::string source = kCovering + R"(
    @fragment fn f(@builtin(sample_index) s: u32) -> @location(0) f32 { return f32(s); })";
  if (!(infoOf(kFormat).sampleCounts & count)) {
    EXPECT_INVALID("on this adapter", createTexture({1, 1, 1}, kFormat, kTarget, 1, count));
    EXPECT_INVALID("on this adapter", renderPipeline(source, state));
    GTEST_SKIP() << "the adapter lacks this count, and refuses it";
  }
  const Texture resolved = createTexture({1, 1, 1}, kFormat);
  const TextureView resolveTarget = viewOf(resolved);
  const TextureView samples = viewOf(
      createTexture({1, 1, 1}, kFormat, kTarget | WGPUTextureUsage_TextureBinding, 1, count));
  WGPURenderPassColorAttachment color = cleared(samples);
  color.resolveTarget = resolveTarget;
  const CommandEncoder encoder = createEncoder();
  const RenderPassEncoder pass = beginRenderPass(encoder, {color});
  wgpuRenderPassEncoderSetPipeline(pass, renderPipeline(source, state));
  vertices(3)(pass);
  wgpuRenderPassEncoderEnd(pass);
  submit(encoder);
  EXPECT_NEAR(as<float>(readTexture(resolved))[0], (count - 1) / 2.0, 0.01);

  const Buffer seen = createBuffer(4);
  runCompute(R"(
    @group(0) @binding(0) var t: texture_multisampled_2d<f32>;
    @group(0) @binding(1) var<storage, read_write> seen: u32;
    @compute @workgroup_size(1) fn main() {
      for (var i = 0u; i < textureNumSamples(t); i++) { seen |= 1u << u32(textureLoad(t, vec2(0), i).x); }
    })",
             {samples, seen});
  EXPECT_EQ(read(seen)[0], (1U << count) - 1);
}

INSTANTIATE_TEST_SUITE_P(AdapterFormats, SampleCounts, testing::Values(2, 4, 8, 16));

TEST_F(AdapterFormats, AFormatThatTheStandardOnlyWritesIsReadAndWritten) {
  constexpr WGPUTextureFormat kFormat = WGPUTextureFormat_RG32Uint;
  ASSERT_TRUE(infoOf(kFormat).abilities & WGPUSkuaFormatAbility_StorageReadWrite);
  const Texture texture =
      createTexture({1, 1, 1}, kFormat, kCopyable | WGPUTextureUsage_StorageBinding);
  writeTexture(texture, Words{3, 4}.data(), {.blockBytes = 8});
  runCompute(R"(
    @group(0) @binding(0) var t: texture_storage_2d<rg32uint, read_write>;
    @compute @workgroup_size(1) fn main() { textureStore(t, vec2(0), textureLoad(t, vec2(0)).yxzw * 2); })",
             {viewOf(texture)});
  EXPECT_EQ(as<uint32_t>(readTexture(texture, {.blockBytes = 8})), (Words{8, 6}));
}

TEST_F(AdapterFormats, TheDeviceMakesJustTheTexturesThatTheAdapterTellsOf) {
  for (uint32_t number = 1; number < WGPUTextureFormat_BC1RGBAUnorm; ++number) {
    const auto format = static_cast<WGPUTextureFormat>(number);
    const WGPUSkuaFormatInfo info = infoOf(format);
    const auto isMade = [&](WGPUTextureUsage usage, uint32_t count) {
      wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
      createTexture({1, 1, 1}, format, usage, 1, count);
      return popError().empty();
    };
    EXPECT_EQ(isMade(WGPUTextureUsage_StorageBinding, 1),
              (info.abilities & WGPUSkuaFormatAbility_StorageWrite) != 0)
        << number;
    const bool renders = info.abilities & WGPUSkuaFormatAbility_Render;
    for (const uint32_t count : {1, 2, 3, 8, 16, 32}) {
      EXPECT_EQ(isMade(WGPUTextureUsage_RenderAttachment, count),
                renders && count != 3 && (info.sampleCounts & count))
          << number << " with " << count;
    }
  }
}

// ---- Mapping ----

constexpr WGPUBufferUsage kMapBoth = WGPUBufferUsage_MapRead | WGPUBufferUsage_MapWrite;
constexpr const char* kDouble = R"(
  @group(0) @binding(0) var<storage, read_write> words: array<u32, 2>;
  @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) { words[i] *= 2; })";

class Mappable : public Extras {
 protected:
  void fill(WGPUBuffer buffer, const Words& words) const {
    map(buffer, WGPUMapMode_Write);
    EXPECT_EQ(wgpuBufferWriteMappedRange(buffer, 0, words.data(), 4 * words.size()),
              WGPUStatus_Success);
    wgpuBufferUnmap(buffer);
  }
};

std::atomic<uint32_t> hostBarriersAfterShaders;

void VKAPI_CALL noteBarrier(VkCommandBuffer commands, const VkDependencyInfo* info) {
  for (const auto& each : std::span(info->pMemoryBarriers, info->memoryBarrierCount)) {
    hostBarriersAfterShaders += (each.dstAccessMask & VK_ACCESS_2_HOST_READ_BIT) &&
                                (each.srcAccessMask & VK_ACCESS_2_SHADER_WRITE_BIT);
  }
  DRIVER_ENTRY(vkCmdPipelineBarrier2)(commands, info);
}

TEST_F(Mappable, TheHostAndAShaderTakeTurnsWithOneBuffer) {
  const Buffer buffer = createBuffer(8, kMapBoth | WGPUBufferUsage_Storage);
  EXPECT_EQ(read(buffer), (Words{0, 0}));
  const Replacement spy("vkCmdPipelineBarrier2", noteBarrier);
  for (uint32_t i = 1; i < 4; ++i) {
    fill(buffer, {i, 10 * i});
    hostBarriersAfterShaders = 0;
    runCompute(kDouble, {buffer});
    EXPECT_EQ(read(buffer), (Words{2 * i, 20 * i}));
    EXPECT_NE(hostBarriersAfterShaders, 0U);
  }
}

TEST_F(Mappable, AFragmentShaderInABundleWritesForTheHost) {
  const RenderPipeline pipeline = renderPipeline(kCovering + R"(
    @group(0) @binding(0) var<storage, read_write> count: atomic<u32>;
    @fragment fn f() -> @location(0) u32 { return atomicAdd(&count, 1); })",
                                                 onto());
  const Buffer count = createBuffer(4, WGPUBufferUsage_MapRead | WGPUBufferUsage_Storage);
  const WGPURenderBundleEncoderDescriptor desc{nullptr, {}, 1, &kUint, {}, 1};
  const RenderBundleEncoder encoder = wgpuDeviceCreateRenderBundleEncoder(device, &desc);
  wgpuRenderBundleEncoderSetPipeline(encoder, pipeline);
  wgpuRenderBundleEncoderSetBindGroup(encoder, 0, bindGroup(pipeline, {count}), 0, nullptr);
  wgpuRenderBundleEncoderDraw(encoder, 3, 1, 0, 0);
  const RenderBundle bundle = wgpuRenderBundleEncoderFinish(encoder, nullptr);
  WGPURenderBundle handle = bundle;

  const Replacement spy("vkCmdPipelineBarrier2", noteBarrier);
  hostBarriersAfterShaders = 0;
  paint(pipeline, [&](auto pass) { wgpuRenderPassEncoderExecuteBundles(pass, 1, &handle); });
  EXPECT_EQ(read(count), Words{4});
  EXPECT_NE(hostBarriersAfterShaders, 0U);
}

// No pass can write such a buffer, and a large bundle keeps its commands, so both skip work.
TEST_F(Mappable, AVertexBufferOfALargeBundleIsCheckedAndReadAfreshAtEachSubmit) {
  const WGPUVertexAttribute attribute{.format = WGPUVertexFormat_Uint32};
  RenderState state = onto();
  state.buffers = {{nullptr, WGPUVertexStepMode_Instance, 4, 1, &attribute}};
  const RenderPipeline pipeline = renderPipeline(kCover + R"(
    struct Out { @builtin(position) at: vec4f, @location(0) @interpolate(flat) value: u32 }
    @vertex fn place(@builtin(vertex_index) i: u32, @location(0) value: u32) -> Out {
      return Out(cover(i), value);
    }
    @fragment fn f(in: Out) -> @location(0) u32 { return in.value; })",
                                                 state);
  const Buffer values = createBuffer(4, WGPUBufferUsage_MapWrite | WGPUBufferUsage_Vertex);
  const WGPURenderBundleEncoderDescriptor desc{nullptr, {}, 1, &kUint, {}, 1};
  const RenderBundleEncoder encoder = wgpuDeviceCreateRenderBundleEncoder(device, &desc);
  wgpuRenderBundleEncoderSetPipeline(encoder, pipeline);
  wgpuRenderBundleEncoderSetVertexBuffer(encoder, 0, values, 0, 4);
  for (int i = 0; i < 200; ++i) wgpuRenderBundleEncoderDraw(encoder, 3, 1, 0, 0);
  const RenderBundle bundle = wgpuRenderBundleEncoderFinish(encoder, nullptr);
  WGPURenderBundle handle = bundle;
  const auto execute = [&](auto pass) { wgpuRenderPassEncoderExecuteBundles(pass, 1, &handle); };

  for (uint32_t value = 1; value < 5; ++value) {
    fill(values, {value});
    EXPECT_EQ(paint(pipeline, execute), Words(4, value));
  }
  map(values, WGPUMapMode_Write);
  EXPECT_INVALID("is mapped", paint(pipeline, execute));
}

TEST_F(WithoutExtras, MappableBuffersGoOnlyWithCopies) {
  EXPECT_INVALID("SkuaExtendedMapUsages",
                 createBuffer(4, WGPUBufferUsage_MapRead | WGPUBufferUsage_Storage));
  EXPECT_INVALID("SkuaExtendedMapWriteUsages",
                 createBuffer(4, WGPUBufferUsage_MapWrite | WGPUBufferUsage_Vertex));
}

}  // namespace
}  // namespace skua::test
