// Render passes: attachments, dynamic state, draws of every kind, bundles and occlusion queries.

#include "observe.h"

namespace skua::test {
namespace {

constexpr uint32_t kRed = 0xFF0000FF;
constexpr uint32_t kGreen = 0xFF00FF00;
constexpr uint32_t kBlue = 0xFFFF0000;

// Covers the target. The instance picks the colour (red, green, blue) and the depth (1/4, 2/4,
// 3/4).
constexpr std::string_view kLayers = R"(
  struct Corner { @builtin(position) at: vec4f, @location(0) color: vec4f }
  @vertex fn v(@builtin(vertex_index) i: u32, @builtin(instance_index) layer: u32) -> Corner {
    let at = vec4f(f32(i & 1) * 4 - 1, f32(i & 2) * 2 - 1, f32(layer + 1) / 4, 1);
    return Corner(at, vec4f(vec3f(vec3(layer) == vec3u(0, 1, 2)), 1));
  }
  @fragment fn f(corner: Corner) -> @location(0) vec4f { return corner.color; })";

// Vertex i is a point on pixel i of a row of eight, and its value is the instance plus one.
constexpr std::string_view kPoints = R"(
  struct Point { @builtin(position) at: vec4f, @location(0) value: f32 }
  @vertex fn v(@builtin(vertex_index) i: u32, @builtin(instance_index) instance: u32) -> Point {
    return Point(vec4f((f32(i) + 0.5) / 4 - 1, 0, 0, 1), f32(instance + 1) / 255);
  }
  @fragment fn f(point: Point) -> @location(0) vec4f { return vec4f(point.value, 0, 0, 0); })";

using Encode = std::function<void(WGPURenderPassEncoder)>;

class Render : public GpuTest {
 protected:
  using GpuTest::GpuTest;

  // The pixels that a pass leaves in a cleared target.
  Words render(WGPUExtent3D size, const Encode& encode,
               const WGPURenderPassDepthStencilAttachment* depthStencil = nullptr,
               WGPUQuerySet queries = nullptr) {
    const Texture target = createTexture(size);
    const CommandEncoder encoder = createEncoder();
    const auto pass = beginRenderPass(encoder, {cleared(viewOf(target))}, depthStencil, queries);
    encode(pass);
    wgpuRenderPassEncoderEnd(pass);
    submit(encoder);
    return as<uint32_t>(readTexture(target));
  }

  Words renderPoints(const Encode& encode) {
    const RenderPipeline pipeline = pointPipeline();
    return render({8, 1, 1}, [&](auto pass) {
      wgpuRenderPassEncoderSetPipeline(pass, pipeline);
      encode(pass);
    });
  }

  RenderPipeline pointPipeline() {
    return renderPipeline(kPoints, {.primitive = {.topology = WGPUPrimitiveTopology_PointList}});
  }

  RenderBundle record(const RenderPipeline& pipeline,
                      const std::function<void(WGPURenderBundleEncoder)>& encode) {
    const WGPUTextureFormat format = WGPUTextureFormat_RGBA8Unorm;
    const WGPURenderBundleEncoderDescriptor desc{
        .colorFormatCount = 1, .colorFormats = &format, .sampleCount = 1};
    const RenderBundleEncoder encoder = wgpuDeviceCreateRenderBundleEncoder(device, &desc);
    wgpuRenderBundleEncoderSetPipeline(encoder, pipeline);
    encode(encoder);
    return wgpuRenderBundleEncoderFinish(encoder, nullptr);
  }

  static void execute(WGPURenderPassEncoder pass, const std::vector<WGPURenderBundle>& bundles) {
    wgpuRenderPassEncoderExecuteBundles(pass, bundles.size(), bundles.data());
  }

  static void drawLayer(WGPURenderPassEncoder pass, WGPURenderPipeline pipeline, uint32_t layer) {
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, layer);
  }

  static WGPURenderPassDepthStencilAttachment clearedDepthStencil(WGPUTextureView view) {
    return {nullptr, view,  WGPULoadOp_Clear, WGPUStoreOp_Store,
            1,       false, WGPULoadOp_Clear, WGPUStoreOp_Store};
  }

  static WGPUDepthStencilState depthStencilState() {
    WGPUDepthStencilState state = WGPU_DEPTH_STENCIL_STATE_INIT;
    state.format = WGPUTextureFormat_Depth24PlusStencil8;
    state.depthWriteEnabled = WGPUOptionalBool_False;
    state.depthCompare = WGPUCompareFunction_Always;
    return state;
  }

  // The pixels from one indirect draw, which must be the same in a pass and in a bundle. With five
  // arguments it is indexed, and the bound indices are 2, 3, 4, 5.
  Words drawIndirect(Words arguments) {
    const bool indexed = arguments.size() == 5;
    arguments.insert(arguments.begin(), 99);
    const Buffer buffer = bufferWith(arguments, WGPUBufferUsage_Indirect);
    const Buffer indices = bufferWith(sequence(8), WGPUBufferUsage_Index);
    const RenderBundle bundle = record(pointPipeline(), [&](auto bundle) {
      wgpuRenderBundleEncoderSetIndexBuffer(bundle, indices, WGPUIndexFormat_Uint32, 8, 16);
      indexed ? wgpuRenderBundleEncoderDrawIndexedIndirect(bundle, buffer, 4)
              : wgpuRenderBundleEncoderDrawIndirect(bundle, buffer, 4);
    });
    Words pixels = renderPoints([&](auto pass) {
      wgpuRenderPassEncoderSetIndexBuffer(pass, indices, WGPUIndexFormat_Uint32, 8, 16);
      indexed ? wgpuRenderPassEncoderDrawIndexedIndirect(pass, buffer, 4)
              : wgpuRenderPassEncoderDrawIndirect(pass, buffer, 4);
    });
    EXPECT_EQ(renderPoints([&](auto pass) { execute(pass, {bundle, bundle}); }), pixels);
    return pixels;
  }
};

class RenderWithFeatures : public Render {
 protected:
  RenderWithFeatures() : Render(shared(true)) {}
};

// ---- Attachments and state ----

TEST_F(Render, YPointsUpInClipSpaceAndDownInTheViewportAndScissor) {
  const RenderPipeline topLeft = renderPipeline(R"(
    @vertex fn v(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
      return vec4f(array(vec2f(-1, 1), vec2f(-1, -0.2), vec2f(0.2, 1))[i], 0, 1);
    }
    @fragment fn f() -> @location(0) vec4f { return vec4f(1, 0, 0, 1); })",
                                                {.primitive = {.cullMode = WGPUCullMode_Back}});
  EXPECT_EQ(render({2, 2, 1}, [&](auto pass) { drawLayer(pass, topLeft, 0); }),
            (Words{kRed, 0, 0, 0}));

  const RenderPipeline layers = renderPipeline(kLayers);
  const Words pixels = render({2, 2, 1}, [&](auto pass) {
    wgpuRenderPassEncoderSetViewport(pass, 1, 0, 1, 1, 0, 1);
    drawLayer(pass, layers, 1);
    wgpuRenderPassEncoderSetViewport(pass, 0, 0, 2, 2, 0, 1);
    wgpuRenderPassEncoderSetScissorRect(pass, 0, 1, 1, 1);
    drawLayer(pass, layers, 2);
  });
  EXPECT_EQ(pixels, (Words{0, kGreen, kBlue, 0}));
}

TEST_F(Render, AnEmptyViewportOrScissorDrawsNothing) {
  const RenderPipeline layers = renderPipeline(kLayers);
  const Words pixels = render({2, 1, 1}, [&](auto pass) {
    wgpuRenderPassEncoderSetViewport(pass, 0, 0, 0, 1, 0, 1);
    drawLayer(pass, layers, 0);
    wgpuRenderPassEncoderSetViewport(pass, 0, 0, 2, 0, 0, 1);
    wgpuRenderPassEncoderSetScissorRect(pass, 0, 0, 2, 1);
    drawLayer(pass, layers, 0);
    wgpuRenderPassEncoderSetViewport(pass, 1, 0, 1, 1, 0, 1);
    drawLayer(pass, layers, 1);
    wgpuRenderPassEncoderSetScissorRect(pass, 2, 1, 0, 0);
    drawLayer(pass, layers, 0);
  });
  EXPECT_EQ(pixels, (Words{0, kGreen}));
}

TEST_F(Render, BlendingUsesTheConstantAndEachPassStartsFromDefaultState) {
  const WGPUBlendComponent tint{WGPUBlendOperation_Add, WGPUBlendFactor_OneMinusConstant,
                                WGPUBlendFactor_One};
  const WGPUBlendState blend{tint, tint};
  const RenderPipeline pipeline =
      renderPipeline(kLayers, {.targets = {{nullptr, WGPUTextureFormat_RGBA8Unorm, &blend,
                                            WGPUColorWriteMask_Red | WGPUColorWriteMask_Green}}});
  const Texture target = createTexture({2, 1, 1});
  const TextureView view = viewOf(target);
  WGPURenderPassColorAttachment attachment = cleared(view, {0.2, 0, 0, 0});
  const CommandEncoder encoder = createEncoder();
  RenderPassEncoder pass = beginRenderPass(encoder, {attachment});
  const WGPUColor constant{0.6, 0.6, 0.6, 0.6};
  wgpuRenderPassEncoderSetBlendConstant(pass, &constant);
  wgpuRenderPassEncoderSetScissorRect(pass, 0, 0, 1, 1);
  wgpuRenderPassEncoderSetViewport(pass, 0, 0, 1, 1, 0, 1);
  drawLayer(pass, pipeline, 0);
  wgpuRenderPassEncoderEnd(pass);

  attachment.loadOp = WGPULoadOp_Load;
  pass = beginRenderPass(encoder, {attachment});
  drawLayer(pass, pipeline, 1);
  wgpuRenderPassEncoderEnd(pass);
  submit(encoder);
  EXPECT_EQ(readTexture(target), (Bytes{153, 255, 0, 0, 51, 255, 0, 0}));
}

TEST_F(Render, TheNearestLayerWinsTheDepthTest) {
  const Texture depth = createTexture({1, 1, 1}, WGPUTextureFormat_Depth32Float);
  const TextureView view = viewOf(depth);
  const WGPURenderPassDepthStencilAttachment attachment{nullptr, view, WGPULoadOp_Clear,
                                                        WGPUStoreOp_Store, 1};
  const WGPUDepthStencilState state{nullptr, WGPUTextureFormat_Depth32Float, WGPUOptionalBool_True,
                                    WGPUCompareFunction_Less};
  const RenderPipeline pipeline = renderPipeline(kLayers, {.depthStencil = &state});
  const Encode encode = [&](auto pass) {
    for (const uint32_t layer : {2, 0, 1}) drawLayer(pass, pipeline, layer);
  };
  EXPECT_EQ(render({1, 1, 1}, encode, &attachment), Words{kRed});
  EXPECT_EQ(as<float>(readTexture(depth)), std::vector{0.25F});
}

TEST_F(Render, TheStencilReferenceIsWrittenAndTested) {
  WGPUDepthStencilState state = depthStencilState();
  state.stencilFront.passOp = state.stencilBack.passOp = WGPUStencilOperation_Replace;
  const RenderPipeline writes = renderPipeline(kLayers, {.depthStencil = &state});
  state.stencilFront = state.stencilBack = {.compare = WGPUCompareFunction_Equal};
  const RenderPipeline tests = renderPipeline(kLayers, {.depthStencil = &state});
  const Texture texture = createTexture({2, 1, 1}, state.format);
  const TextureView view = viewOf(texture);
  const WGPURenderPassDepthStencilAttachment attachment = clearedDepthStencil(view);
  const Encode encode = [&](auto pass) {
    wgpuRenderPassEncoderSetStencilReference(pass, 5);
    wgpuRenderPassEncoderSetScissorRect(pass, 1, 0, 1, 1);
    drawLayer(pass, writes, 0);
    wgpuRenderPassEncoderSetScissorRect(pass, 0, 0, 2, 1);
    drawLayer(pass, tests, 1);
  };
  EXPECT_EQ(render({2, 1, 1}, encode, &attachment), (Words{0, kGreen}));
  EXPECT_EQ(readTexture(texture, {.blockBytes = 1, .aspect = WGPUTextureAspect_StencilOnly}),
            (Bytes{0, 5}));
}

TEST_F(Render, DepthIsSampledWhileStencilIsWritten) {
  WGPUDepthStencilState state = depthStencilState();
  state.stencilFront.passOp = state.stencilBack.passOp = WGPUStencilOperation_IncrementClamp;
  const RenderPipeline pipeline = renderPipeline(kCoverTarget + R"(
    @group(0) @binding(0) var depth: texture_depth_2d;
    @fragment fn f() -> @location(0) vec4f { return vec4f(textureLoad(depth, vec2(0), 0)); })",
                                                 {.depthStencil = &state});
  const Texture texture =
      createTexture({1, 1, 1}, state.format, kTarget | WGPUTextureUsage_TextureBinding);
  const TextureView whole = viewOf(texture);
  WGPUTextureViewDescriptor desc = WGPU_TEXTURE_VIEW_DESCRIPTOR_INIT;
  desc.aspect = WGPUTextureAspect_DepthOnly;
  const BindGroup group = bindGroup(pipeline, {TextureView(wgpuTextureCreateView(texture, &desc))});

  WGPURenderPassDepthStencilAttachment attachment = clearedDepthStencil(whole);
  attachment.depthClearValue = 0.2F;
  attachment.stencilClearValue = 6;
  render(
      {1, 1, 1}, [](auto) {}, &attachment);
  attachment = {.view = whole,
                .depthReadOnly = true,
                .stencilLoadOp = WGPULoadOp_Load,
                .stencilStoreOp = WGPUStoreOp_Store};
  const Encode encode = [&](auto pass) {
    wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 0, nullptr);
    drawLayer(pass, pipeline, 0);
  };
  EXPECT_EQ(render({1, 1, 1}, encode, &attachment), Words{0x33333333});
  EXPECT_EQ(readTexture(texture, {.blockBytes = 1, .aspect = WGPUTextureAspect_StencilOnly}),
            Bytes{7});
}

TEST_F(Render, AResolveAveragesTheSamples) {
  const RenderPipeline half =
      renderPipeline(kLayers, {.multisample = {.count = 4, .mask = 0b0101}});
  const TextureView samples =
      viewOf(createTexture({1, 1, 1}, WGPUTextureFormat_RGBA8Unorm, kTarget, 1, 4));
  const Texture resolved = createTexture({1, 1, 1});
  const TextureView resolveTarget = viewOf(resolved);
  WGPURenderPassColorAttachment attachment = cleared(samples, {0, 0, 0.8, 1});
  attachment.resolveTarget = resolveTarget;
  attachment.storeOp = WGPUStoreOp_Discard;
  const CommandEncoder encoder = createEncoder();
  const RenderPassEncoder pass = beginRenderPass(encoder, {attachment});
  drawLayer(pass, half, 0);
  wgpuRenderPassEncoderEnd(pass);
  submit(encoder);
  const Bytes pixel = readTexture(resolved);
  EXPECT_NEAR(pixel[0], 127.5, 1);
  EXPECT_NEAR(pixel[2], 102, 1);
  EXPECT_EQ(pixel[3], 255);
}

TEST_F(Render, AttachmentsMayHaveHolesAndAnyClearType) {
  const Texture integers = createTexture({1, 1, 1}, WGPUTextureFormat_RG32Sint);
  const Texture unwritten = createTexture({1, 1, 1}, WGPUTextureFormat_R32Uint);
  const RenderPipeline pipeline = renderPipeline(
      kCoverTarget + "@fragment fn f() -> @location(1) vec2i { return vec2(-5); }",
      {.targets = {{},
                   {.format = WGPUTextureFormat_RG32Sint, .writeMask = WGPUColorWriteMask_Red},
                   {.format = WGPUTextureFormat_R32Uint}}});
  const CommandEncoder encoder = createEncoder();
  const RenderPassEncoder pass =
      beginRenderPass(encoder, {cleared(nullptr), cleared(viewOf(integers), {1, -2147483648.0}),
                                cleared(viewOf(unwritten), {4294967295.0}), cleared(nullptr)});
  drawLayer(pass, pipeline, 0);
  wgpuRenderPassEncoderEnd(pass);
  submit(encoder);
  EXPECT_EQ(as<int32_t>(readTexture(integers, {.blockBytes = 8})), (std::vector{-5, INT32_MIN}));
  EXPECT_EQ(as<uint32_t>(readTexture(unwritten)), Words{UINT32_MAX});
}

TEST_F(Render, ALayerIsDrawnAsSrgbAndSampledAsACubeFace) {
  const WGPUTextureFormat srgb = WGPUTextureFormat_RGBA8UnormSrgb;
  const WGPUTextureDescriptor desc{.usage = kTarget | WGPUTextureUsage_TextureBinding,
                                   .size = {2, 2, 6},
                                   .format = WGPUTextureFormat_RGBA8Unorm,
                                   .mipLevelCount = 2,
                                   .sampleCount = 1,
                                   .viewFormatCount = 1,
                                   .viewFormats = &srgb};
  const Texture texture = wgpuDeviceCreateTexture(device, &desc);
  const WGPUTextureViewDescriptor face{nullptr, {}, srgb, WGPUTextureViewDimension_2D, 1, 1, 4, 1};
  const WGPUTextureViewDescriptor cube{nullptr, {}, {}, WGPUTextureViewDimension_Cube, 0, 2, 0, 6};
  const CommandEncoder encoder = createEncoder();
  wgpuRenderPassEncoderEnd(beginRenderPass(
      encoder, {cleared(TextureView(wgpuTextureCreateView(texture, &face)), {0.5, 0, 0, 1})}));
  submit(encoder);

  const Buffer result = createBuffer(4);
  runCompute(R"(
    @group(0) @binding(0) var<storage, read_write> red: f32;
    @group(0) @binding(1) var sky: texture_cube<f32>;
    @group(0) @binding(2) var nearest: sampler;
    @compute @workgroup_size(1) fn f() { red = textureSampleLevel(sky, nearest, vec3f(0, 0, 1), 1).r; })",
             {result, TextureView(wgpuTextureCreateView(texture, &cube)),
              Sampler(wgpuDeviceCreateSampler(device, nullptr))});
  EXPECT_NEAR(read<float>(result)[0], 0.735, 0.01);
}

TEST_F(Render, APassIsOneUsageScope) {
  const RenderPipeline pipeline = renderPipeline(kCoverTarget + R"(
    @group(0) @binding(0) var input: texture_2d<f32>;
    @fragment fn f() -> @location(0) vec4f { return textureLoad(input, vec2(0), 0); })");
  const Texture texture = createTexture({1, 1, 1}, WGPUTextureFormat_RGBA8Unorm,
                                        kTarget | WGPUTextureUsage_TextureBinding);
  wgpuTextureSetLabel(texture, view("feedback"));
  const CommandEncoder encoder = createEncoder();
  const RenderPassEncoder pass = beginRenderPass(encoder, {cleared(viewOf(texture))});
  wgpuRenderPassEncoderSetBindGroup(pass, 0, bindGroup(pipeline, {viewOf(texture)}), 0, nullptr);
  wgpuRenderPassEncoderEnd(pass);
  EXPECT_INVALID("feedback", finish(encoder));
}

// ---- Draws ----

TEST_F(Render, DirectDrawsHonourEveryArgument) {
  EXPECT_EQ(renderPoints([](auto pass) {
              wgpuRenderPassEncoderDraw(pass, 2, 2, 3, 4);
              wgpuRenderPassEncoderDraw(pass, 0, 1, 0, 0);
              wgpuRenderPassEncoderDraw(pass, 1, 0, 0, 0);
            }),
            (Words{0, 0, 0, 6, 6, 0, 0, 0}));
  const Buffer indices = bufferWith<uint16_t>({9, 9, 9, 7, 2, 9}, WGPUBufferUsage_Index);
  EXPECT_EQ(renderPoints([&](auto pass) {
              wgpuRenderPassEncoderSetIndexBuffer(pass, indices, WGPUIndexFormat_Uint16, 4, 8);
              wgpuRenderPassEncoderDrawIndexed(pass, 2, 1, 1, -1, 2);
              wgpuRenderPassEncoderSetIndexBuffer(pass, indices, WGPUIndexFormat_Uint16, 12, 0);
              wgpuRenderPassEncoderDrawIndexed(pass, 0, 1, 0, 0, 0);
            }),
            (Words{0, 3, 0, 0, 0, 0, 3, 0}));
}

TEST_F(Render, IndirectDrawsHonourEveryArgument) {
  EXPECT_EQ(drawIndirect({2, 3, 5, 0}), (Words{0, 0, 0, 0, 0, 3, 3, 0}));
  EXPECT_EQ(drawIndirect({3, 1, 1, static_cast<uint32_t>(-3), 0}), (Words{1, 1, 1, 0, 0, 0, 0, 0}));
}

TEST_F(Render, IndirectDrawsWithABadIndexRangeOrFirstInstanceDoNothing) {
  EXPECT_EQ(drawIndirect({5, 1, 0, 0, 0}), Words(8));
  EXPECT_EQ(drawIndirect({2, 1, 3, 0, 0}), Words(8));
  EXPECT_EQ(drawIndirect({2, 1, UINT32_MAX, 0, 0}), Words(8));
  EXPECT_EQ(drawIndirect({2, 1, 0, 0, 1}), Words(8));
  EXPECT_EQ(drawIndirect({2, 1, 0, 1}), Words(8));
}

TEST_F(RenderWithFeatures, TheFeatureAllowsAnIndirectFirstInstance) {
  ASSERT_TRUE(wgpuDeviceHasFeature(device, WGPUFeatureName_IndirectFirstInstance));
  EXPECT_EQ(drawIndirect({1, 1, 0, 4}), (Words{5, 0, 0, 0, 0, 0, 0, 0}));
  EXPECT_EQ(drawIndirect({1, 1, 0, 0, 4}), (Words{0, 0, 5, 0, 0, 0, 0, 0}));
  EXPECT_EQ(drawIndirect({5, 1, 0, 0, 4}), Words(8));
}

TEST_F(Render, ManyIndirectDrawsUseArgumentsThatAShaderHasJustWritten) {
  constexpr uint32_t kDraws = 1000;
  const ComputePipeline writer = computePipeline(R"(
    @group(0) @binding(0) var<storage, read_write> draws: array<vec4u>;
    @compute @workgroup_size(1) fn f(@builtin(workgroup_id) id: vec3u) {
      draws[id.x] = vec4u(1, id.x / 100 + 1, id.x % 8, id.x % 2);
    })");
  const Buffer draws = createBuffer(uint64_t{16} * kDraws, kStorage | WGPUBufferUsage_Indirect);
  const Texture target = createTexture({8, 1, 1});
  const CommandEncoder encoder = createEncoder();
  dispatch(encoder, writer, bindGroup(writer, {draws}), {kDraws, 1, 1});
  const RenderPassEncoder pass = beginRenderPass(encoder, {cleared(viewOf(target))});
  wgpuRenderPassEncoderSetPipeline(pass, pointPipeline());
  for (uint64_t i = 0; i < kDraws; ++i) wgpuRenderPassEncoderDrawIndirect(pass, draws, 16 * i);
  wgpuRenderPassEncoderEnd(pass);
  submit(encoder);
  EXPECT_EQ(as<uint32_t>(readTexture(target)), (Words{10, 0, 10, 0, 10, 0, 10, 0}));
}

// ---- Bundles and immediates ----

TEST_F(Render, ABundleIsReplayedUnderThePassesViewportAndResetsItsBindings) {
  const RenderPipeline layers = renderPipeline(kLayers);
  const RenderBundle green =
      record(layers, [](auto bundle) { wgpuRenderBundleEncoderDraw(bundle, 3, 1, 0, 1); });
  const RenderBundle points =
      record(pointPipeline(), [](auto bundle) { wgpuRenderBundleEncoderDraw(bundle, 1, 1, 7, 0); });
  for (uint32_t x = 1; x < 3; ++x) {
    Words expected = {kBlue, 0, 0, 0, 0, 0, 0, 1};
    expected[x] = kGreen;
    const Encode encode = [&](auto pass) {
      wgpuRenderPassEncoderSetPipeline(pass, layers);
      wgpuRenderPassEncoderSetScissorRect(pass, x, 0, 1, 1);
      execute(pass, {green});
      wgpuRenderPassEncoderSetScissorRect(pass, 0, 0, 8, 1);
      execute(pass, {points});
      wgpuRenderPassEncoderSetScissorRect(pass, 0, 0, 1, 1);
      drawLayer(pass, layers, 2);
    };
    EXPECT_EQ(render({8, 1, 1}, encode), expected);
  }

  const CommandEncoder encoder = createEncoder();
  const auto pass = beginRenderPass(encoder, {cleared(viewOf(createTexture({1, 1, 1})))});
  wgpuRenderPassEncoderSetPipeline(pass, layers);
  execute(pass, {});
  wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
  wgpuRenderPassEncoderEnd(pass);
  EXPECT_INVALID("pipeline", finish(encoder));
}

TEST_F(Render, ImmediatesReachBothStagesInPassesAndBundles) {
  const RenderPipeline pipeline = renderPipeline(
      R"(struct Dot { x: u32, color: u32 }
         var<immediate> point: Dot;
         @vertex fn v() -> @builtin(position) vec4f {
           return vec4f((f32(point.x) + 0.5) / 2 - 1, 0, 0, 1);
         }
         @fragment fn f() -> @location(0) vec4f { return unpack4x8unorm(point.color); })",
      {.primitive = {.topology = WGPUPrimitiveTopology_PointList}});
  const RenderBundle bundle = record(pipeline, [](auto bundle) {
    wgpuRenderBundleEncoderSetImmediates(bundle, 0, Words{3, kBlue}.data(), 8);
    wgpuRenderBundleEncoderDraw(bundle, 1, 1, 0, 0);
  });
  const Encode encode = [&](auto pass) {
    wgpuRenderPassEncoderSetImmediates(pass, 0, Words{0, kRed}.data(), 8);
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    wgpuRenderPassEncoderDraw(pass, 1, 1, 0, 0);
    wgpuRenderPassEncoderSetImmediates(pass, 0, Words{2}.data(), 4);
    wgpuRenderPassEncoderDraw(pass, 1, 1, 0, 0);
    execute(pass, {bundle});
  };
  EXPECT_EQ(render({4, 1, 1}, encode), (Words{kRed, 0, kRed, kBlue}));
}

// ---- Occlusion queries ----

TEST_F(Render, OcclusionQueriesCountSamplesAndUnwrittenOnesAreZero) {
  const RenderPipeline layers = renderPipeline(kLayers);
  const WGPUQuerySetDescriptor desc{.type = WGPUQueryType_Occlusion, .count = 4};
  const QuerySet set = wgpuDeviceCreateQuerySet(device, &desc);
  const auto query = [&](uint32_t visible, uint32_t hidden) {
    const Encode encode = [&](auto pass) {
      for (const uint32_t index : {visible, hidden}) {
        wgpuRenderPassEncoderBeginOcclusionQuery(pass, index);
        if (index == visible) drawLayer(pass, layers, 0);
        wgpuRenderPassEncoderEndOcclusionQuery(pass);
      }
    };
    render({2, 2, 1}, encode, nullptr, set);
  };
  const auto resolve = [&] {
    const Buffer buffer = bufferWith(Words(72, 9), kStorage | WGPUBufferUsage_QueryResolve);
    const CommandEncoder encoder = createEncoder();
    wgpuCommandEncoderResolveQuerySet(encoder, set, 0, 4, buffer, 256);
    wgpuCommandEncoderResolveQuerySet(encoder, set, 3, 0, buffer, 0);
    submit(encoder);
    const std::vector<uint64_t> counts = read<uint64_t>(buffer);
    return Words{counts[32] > 0, counts[33] > 0, counts[34] > 0, counts[35] > 0};
  };
  EXPECT_EQ(resolve(), Words(4));
  query(1, 3);
  EXPECT_EQ(resolve(), (Words{0, 1, 0, 0}));
  query(2, 0);
  EXPECT_EQ(resolve(), (Words{0, 1, 1, 0}));
  query(3, 1);
  EXPECT_EQ(resolve(), (Words{0, 0, 1, 1}));
}

// The check of the indirect arguments pushes constants, which lavapipe 22.3 then trips over.
TEST_F(Render, OcclusionQueriesMayBeginAndEndBeforeAnyPipelineIsSet) {
  const RenderPipeline layers = renderPipeline(kLayers);
  const WGPUQuerySetDescriptor desc{.type = WGPUQueryType_Occlusion, .count = 5};
  const QuerySet set = wgpuDeviceCreateQuerySet(device, &desc);
  const Buffer arguments = bufferWith({3, 1, 0, 0}, WGPUBufferUsage_Indirect);
  const Buffer counts = createBuffer(40, kStorage | WGPUBufferUsage_QueryResolve);
  for (const size_t emptyCount : {0, 2}) {
    const Encode encode = [&](auto pass) {
      size_t done = 0;
      for (const uint32_t index : {3, 1, 0, 4, 2}) {
        wgpuRenderPassEncoderBeginOcclusionQuery(pass, index);
        if (done++ >= emptyCount) {
          wgpuRenderPassEncoderSetPipeline(pass, layers);
          wgpuRenderPassEncoderDrawIndirect(pass, arguments, 0);
        }
        wgpuRenderPassEncoderEndOcclusionQuery(pass);
      }
    };
    EXPECT_EQ(render({1, 1, 1}, encode, nullptr, set), Words{kRed});
    const CommandEncoder encoder = createEncoder();
    wgpuCommandEncoderResolveQuerySet(encoder, set, 0, 5, counts, 0);
    submit(encoder);
    const std::vector<uint64_t> found = read<uint64_t>(counts);
    for (size_t i = 0; i < 5; ++i) EXPECT_EQ(found[i] > 0, emptyCount == 0 || i % 2 == 0) << i;
  }
}

}  // namespace
}  // namespace skua::test
