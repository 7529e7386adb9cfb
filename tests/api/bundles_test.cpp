// Render bundles: their descriptors, which passes they suit, and what they carry into them.

#include "objects.h"
#include "support/driver.h"

namespace skua::test {
namespace {

constexpr auto kRgba = WGPUTextureFormat_RGBA8Unorm;
constexpr auto kDepthStencil = WGPUTextureFormat_Depth24PlusStencil8;

// Draws one point, on the pixel that the vertex buffer names, in the colour of a uniform.
constexpr std::string_view kDot = R"(
  @group(0) @binding(0) var<uniform> color: u32;
  @vertex fn v(@location(0) x: u32) -> @builtin(position) vec4f {
    return vec4f((f32(x) + 0.5) / 2 - 1, 0, 0, 1);
  }
  @fragment fn f() -> @location(0) vec4f { return unpack4x8unorm(color); })";

class Bundles : public ObjectTest {
 protected:
  // An encoder in which vertex i lands on pixel i, and index i is 3 - i.
  RenderBundleEncoder withColor(uint32_t offset) const {
    RenderBundleEncoder bundle = newBundleEncoder();
    wgpuRenderBundleEncoderSetPipeline(bundle, pipeline);
    wgpuRenderBundleEncoderSetBindGroup(bundle, 0, group, 1, &offset);
    wgpuRenderBundleEncoderSetVertexBuffer(bundle, 0, vertices, 0, WGPU_WHOLE_SIZE);
    wgpuRenderBundleEncoderSetIndexBuffer(bundle, indices, WGPUIndexFormat_Uint32, 4, 16);
    return bundle;
  }

  void execute(const std::vector<WGPURenderBundle>& bundles) const {
    wgpuRenderPassEncoderExecuteBundles(pass, bundles.size(), bundles.data());
  }

  // Draws the colour at `offset` on the pixel that `vertex` names, often enough to be large.
  RenderBundle largeBundle(WGPUBuffer vertex, uint32_t offset = 0) const {
    const RenderBundleEncoder recorder = withColor(offset);
    wgpuRenderBundleEncoderSetVertexBuffer(recorder, 0, vertex, 0, 4);
    for (int i = 0; i < 40; ++i) wgpuRenderBundleEncoderDraw(recorder, 1, 1, 0, 0);
    return finishBundle(recorder);
  }

  CommandBuffer recorded(const std::vector<WGPURenderBundle>& bundles) {
    begin();
    execute(bundles);
    wgpuRenderPassEncoderEnd(pass);
    return finish(encoder);
  }

  Words replay(const std::vector<WGPURenderBundle>& bundles) {
    begin();
    execute(bundles);
    end();
    return pixels();
  }

  const WGPUVertexAttribute attribute{.format = WGPUVertexFormat_Uint32};
  const BindGroupLayout layout = newGroupLayout(
      {{.visibility = WGPUShaderStage_Fragment,
        .buffer = {.type = WGPUBufferBindingType_Uniform, .hasDynamicOffset = true}}});
  const RenderPipeline pipeline =
      renderPipeline(kDot, {.buffers = {{nullptr, WGPUVertexStepMode_Vertex, 4, 1, &attribute}},
                            .primitive = {.topology = WGPUPrimitiveTopology_PointList},
                            .layout = newLayout({layout})});
  // The colour at the offset 0 is 1, and that at 256 is 65.
  const Buffer colors = bufferWith(sequence(128, 1), kStorage | WGPUBufferUsage_Uniform);
  const BindGroup group = bindGroup(layout, {{colors, 0, 4}});
  const Buffer vertices = bufferWith(sequence(4), kStorage | WGPUBufferUsage_Vertex);
  const Buffer indices = bufferWith({0, 3, 2, 1, 0, 0}, WGPUBufferUsage_Index);
};

// The buffers are neighbours, and may share a VkBuffer. Only one has zeros, so a vertex that
// is fetched from another, by a bad index, would land on another pixel.
TEST_F(Bundles, AnIndexPastAVertexBufferReachesNoOtherBuffer) {
  std::vector<Buffer> buffers;
  for (uint32_t i = 0; i < 16; ++i) {
    buffers.push_back(bufferWith(Words(32, i == 8 ? 0 : 2), WGPUBufferUsage_Vertex));
  }
  const Buffer wild = bufferWith(sequence(2048), WGPUBufferUsage_Index);
  for (const uint64_t offset : {0, 64, 128}) {
    const RenderBundleEncoder bundle = withColor(0);
    wgpuRenderBundleEncoderSetVertexBuffer(bundle, 0, buffers[8], offset, WGPU_WHOLE_SIZE);
    wgpuRenderBundleEncoderSetIndexBuffer(bundle, wild, WGPUIndexFormat_Uint32, 0, WGPU_WHOLE_SIZE);
    wgpuRenderBundleEncoderDrawIndexed(bundle, 2048, 1, 0, -1024, 0);
    const Words drawn = replay({finishBundle(bundle)});
    EXPECT_EQ(Words(drawn.begin() + 1, drawn.end()), Words(3)) << "offset " << offset;
  }
}

VkDeviceSize lastVertexRangeSize;

void noteVertexRangeSize(VkCommandBuffer commands, uint32_t slot, uint32_t count,
                         const VkBuffer* buffers, const VkDeviceSize* offsets,
                         const VkDeviceSize* sizes, const VkDeviceSize* strides) {
  lastVertexRangeSize = sizes ? sizes[0] : VK_WHOLE_SIZE;
  DRIVER_ENTRY(vkCmdBindVertexBuffers2)(commands, slot, count, buffers, offsets, sizes, strides);
}

// Where buffers share a VkBuffer, only this size keeps a fetch from the next one. The test above
// cannot see a wrong size on a driver that gives each vertex buffer its own.
TEST_F(Bundles, TheDriversRangeOfAVertexBufferEndsWithItsPadding) {
  const Replacement spy("vkCmdBindVertexBuffers2", noteVertexRangeSize);
  for (const uint32_t x : {0, 1, 3}) {
    const RenderBundleEncoder bundle = withColor(0);
    wgpuRenderBundleEncoderSetVertexBuffer(bundle, 0, vertices, uint64_t{4} * x, 4);
    wgpuRenderBundleEncoderDraw(bundle, 1, 1, 0, 0);
    Words expected(4);
    expected[x] = 1;
    EXPECT_EQ(replay({finishBundle(bundle)}), expected);
    EXPECT_EQ(lastVertexRangeSize, wgpuBufferGetSize(vertices) - uint64_t{4} * x + 4);
  }
}

TEST_F(Bundles, AndDrawsThatShareAPipelineBindItOnce) {
  const uint32_t offset = 256;
  const auto vertexAt = [&](uint32_t x) { return bufferWith({x}, WGPUBufferUsage_Vertex); };
  std::vector<RenderBundle> bundles;
  const RenderBundleEncoder large = withColor(0);
  for (uint32_t i = 0; i < 400; ++i) {
    const RenderBundleEncoder small = withColor(offset);
    wgpuRenderBundleEncoderDraw(small, 1, 1, 1, 0);
    bundles.push_back(finishBundle(small));
    wgpuRenderBundleEncoderSetVertexBuffer(large, 0, vertexAt(i % 3), 0, 4);
    wgpuRenderBundleEncoderDraw(large, 1, 1, 0, 0);
  }
  bundles.insert(bundles.begin() + 200, finishBundle(large));

  begin();
  execute({bundles.begin(), bundles.end()});
  wgpuRenderPassEncoderSetPipeline(pass, pipeline);
  for (uint32_t i = 0; i < 100; ++i) {
    wgpuRenderPassEncoderSetBindGroup(pass, 0, bindGroup(layout, {{colors, 0, 4}}), 1, &offset);
    wgpuRenderPassEncoderSetVertexBuffer(pass, 0, vertexAt(2), 0, 4);
    wgpuRenderPassEncoderDraw(pass, 1, 1, 0, 0);
  }
  wgpuRenderPassEncoderEnd(pass);
  submit(createEncoder());  // Pending writes may bind a pipeline too.
  const uint64_t binds = callCount("vkCmdBindPipeline");
  const CommandBuffer commands = finish(encoder);
  EXPECT_EQ(callCount("vkCmdBindPipeline") - binds, 1U);
  submit(commands);
  EXPECT_EQ(pixels(), (Words{1, 65, 65, 0}));
}

TEST_F(Bundles, EachBrokenRuleOfTheDescriptorIsNamed) {
  const std::pair<const char*, BundleOptions> cases[] = {
      {"there is no attachment", {.colorFormats = {WGPUTextureFormat_Undefined}}},
      {"maxColorAttachments 8", {.colorFormats = std::vector(9, WGPUTextureFormat_R8Unorm)}},
      {"take 40 bytes a sample", {.colorFormats = std::vector(5, kRgba)}},
      {"colorFormats[1] is Depth24PlusStencil8", {.colorFormats = {kRgba, kDepthStencil}}},
      {"no renderable colour format", {.colorFormats = {WGPUTextureFormat_RGB9E5Ufloat}}},
      {"neither depth nor stencil", {.depthStencilFormat = kRgba}},
      {"needs the feature", {.depthStencilFormat = WGPUTextureFormat_Depth32FloatStencil8}},
      {"sampleCount is 2", {.sampleCount = 2}},
  };
  for (const auto& [error, options] : cases) EXPECT_INVALID(error, newBundleEncoder(options));
}

TEST_F(Bundles, MustSuitTheAttachmentsOfThePass) {
  const auto empty = [&](const BundleOptions& options) {
    return finishBundle(newBundleEncoder(options));
  };
  EXPECT_INVALID_IN_PASS("sample count 4", execute({empty({.sampleCount = 4})}));
  EXPECT_INVALID_IN_PASS("bundles[1]: the bundle is null", execute({empty({}), nullptr}));
  begin();
  execute({empty({.colorFormats = {kRgba, WGPUTextureFormat_Undefined}})});
  end();

  const TextureView view = newView({.format = kDepthStencil});
  const WGPURenderPassDepthStencilAttachment readOnly{
      .view = view, .depthReadOnly = true, .stencilReadOnly = true};
  const auto run = [&](bool depthReadOnly, bool stencilReadOnly) {
    begin({}, &readOnly);
    execute({empty({{}, kDepthStencil, 1, depthReadOnly, stencilReadOnly})});
    end();
  };
  run(true, true);
  EXPECT_INVALID("the pass has depthReadOnly set", run(false, true));
  EXPECT_INVALID("the pass has stencilReadOnly set", run(true, false));
}

TEST_F(Bundles, EveryKindOfDrawIsReplayedWithItsOwnBindings) {
  const Buffer arguments = bufferWith({1, 1, 2, 0, /**/ 1, 1, 0, 0, 0}, WGPUBufferUsage_Indirect);
  const RenderBundleEncoder direct = withColor(0);
  wgpuRenderBundleEncoderDraw(direct, 1, 1, 0, 0);
  wgpuRenderBundleEncoderDrawIndexed(direct, 1, 1, 2, 0, 0);
  const RenderBundleEncoder indirect = withColor(256);
  wgpuRenderBundleEncoderDrawIndirect(indirect, arguments, 0);
  wgpuRenderBundleEncoderDrawIndexedIndirect(indirect, arguments, 16);
  EXPECT_EQ(replay({finishBundle(direct), finishBundle(indirect)}), (Words{1, 1, 65, 65}));
}

TEST_F(Bundles, IndirectArgumentsAreReadAndCheckedAtEachReplay) {
  const Buffer arguments = createBuffer(20, kStorage | WGPUBufferUsage_Indirect);
  const RenderBundleEncoder recorder = withColor(0);
  wgpuRenderBundleEncoderDrawIndexedIndirect(recorder, arguments, 0);
  const RenderBundle bundle = finishBundle(recorder);
  const std::pair<Words, Words> cases[] = {{{2, 1, 2, 0, 0}, {1, 1, 0, 0}},
                                           {{3, 1, 2, 0, 0}, Words(4)},
                                           {{2, 1, UINT32_MAX, 0, 0}, Words(4)},
                                           {{1, 1, 0, 0, 1}, Words(4)},
                                           {{1, 1, 0, 0, 0}, {0, 0, 0, 1}}};
  for (const auto& [values, expected] : cases) {
    write(arguments, 0, values);
    EXPECT_EQ(replay({bundle, bundle}), expected);
  }
}

TEST_F(Bundles, InheritNothingFromThePassAndReportErrorsAtFinish) {
  const RenderBundleEncoder recorder = newBundleEncoder();
  wgpuRenderBundleEncoderSetPipeline(recorder, pipeline);
  wgpuRenderBundleEncoderDraw(recorder, 1, 1, 0, 0);
  EXPECT_INVALID("needs a bind group at index 0", finishBundle(recorder));
  EXPECT_INVALID("has ended", wgpuRenderBundleEncoderDraw(recorder, 1, 1, 0, 0));
  EXPECT_INVALID("has ended already", finishBundle(recorder));
}

TEST_F(Bundles, TheirUsesJoinTheUsageScopeOfThePass) {
  const BindGroup writes =
      bindGroup(newGroupLayout({{.visibility = WGPUShaderStage_Fragment,
                                 .buffer = {.type = WGPUBufferBindingType_Storage}}}),
                {vertices});
  const char* conflict = "a vertex, index or indirect buffer and a writable storage binding";
  const RenderBundleEncoder both = withColor(0);
  wgpuRenderBundleEncoderSetBindGroup(both, 1, writes, 0, nullptr);
  EXPECT_INVALID(conflict, finishBundle(both));
  EXPECT_INVALID_IN_PASS(conflict, execute({finishBundle(withColor(0))});
                         wgpuRenderPassEncoderSetBindGroup(pass, 1, writes, 0, nullptr));

  const TextureView view = newView();
  const RenderBundleEncoder samples = newBundleEncoder();
  const BindGroup reads =
      bindGroup(newGroupLayout({{.texture = {.sampleType = WGPUTextureSampleType_Float}}}), {view});
  wgpuRenderBundleEncoderSetBindGroup(samples, 0, reads, 0, nullptr);
  const RenderBundle bundle = finishBundle(samples);
  EXPECT_EQ(replay({bundle}), Words(4));
  EXPECT_INVALID("sampled binding and an attachment", begin({cleared(view)}); execute({bundle});
                 end());
}

TEST_F(Bundles, ADestroyedBufferFailsTheSubmitAndNotTheRecording) {
  const RenderBundleEncoder recorder = withColor(0);
  wgpuBufferDestroy(colors);
  wgpuRenderBundleEncoderDraw(recorder, 1, 1, 0, 0);
  begin();
  execute({finishBundle(recorder)});
  wgpuRenderPassEncoderEnd(pass);
  const CommandBuffer commands = finish(encoder);
  EXPECT_INVALID("is destroyed", submit(commands));
}

TEST_F(Bundles, ALargeOneThatHasRunOftenStillNoticesADestroyedBuffer) {
  const RenderBundle bundle = largeBundle(vertices);
  for (int i = 0; i < 8; ++i) {
    if (i == 5) wgpuBufferDestroy(createBuffer(4));
    EXPECT_EQ(replay({bundle}), (Words{1, 0, 0, 0}));
  }
  const CommandBuffer before = recorded({bundle});
  wgpuBufferDestroy(colors);
  EXPECT_INVALID("is destroyed", submit(before));
  EXPECT_INVALID("is destroyed", submit(recorded({bundle})));
}

TEST_F(Bundles, ALargeOneNoticesAMappedBufferEveryTime) {
  const WGPUBufferDescriptor mapped{
      .usage = WGPUBufferUsage_Vertex, .size = 4, .mappedAtCreation = true};
  const Buffer vertex = wgpuDeviceCreateBuffer(device, &mapped);
  const RenderBundle bundle = largeBundle(vertex);
  for (int i = 0; i < 5; ++i) EXPECT_INVALID("is mapped", submit(recorded({bundle})));
  wgpuBufferUnmap(vertex);
  EXPECT_EQ(replay({bundle}), (Words{1, 0, 0, 0}));
}

TEST_F(Bundles, ALargeOneZeroesABufferThatEarlierRecordingsLeftUnwritten) {
  EXPECT_EQ(replay({largeBundle(bufferWith({3}, WGPUBufferUsage_Vertex))}), (Words{0, 0, 0, 1}));
  const RenderBundle bundle = largeBundle(createBuffer(4, WGPUBufferUsage_Vertex));
  for (int i = 0; i < 4; ++i) recorded({bundle});
  EXPECT_EQ(replay({bundle}), (Words{1, 0, 0, 0}));
}

TEST_F(Bundles, LargeOnesKeepTheirBuffersInAnyOrder) {
  const RenderBundle left = largeBundle(bufferWith({0}, WGPUBufferUsage_Vertex));
  const RenderBundle right = largeBundle(bufferWith({3}, WGPUBufferUsage_Vertex), 256);
  const Buffer middle = bufferWith({1}, WGPUBufferUsage_Vertex);
  const uint32_t offset = 0;
  for (int frame = 0; frame < 8; ++frame) {
    begin();
    execute({frame % 2 ? left : right});
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 1, &offset);
    wgpuRenderPassEncoderSetVertexBuffer(pass, 0, middle, 0, 4);
    wgpuRenderPassEncoderDraw(pass, 1, 1, 0, 0);
    execute({frame % 2 ? right : left});
    end();
    EXPECT_EQ(pixels(), (Words{1, 1, 0, 65})) << "frame " << frame;
  }
}

TEST_F(Bundles, TheirDrawsCountTowardsMaxDrawCount) {
  const RenderBundleEncoder recorder = withColor(0);
  wgpuRenderBundleEncoderDraw(recorder, 1, 1, 0, 0);
  wgpuRenderBundleEncoderDraw(recorder, 1, 1, 1, 0);
  const RenderBundle bundle = finishBundle(recorder);
  const auto runWithin = [&](uint64_t maxDrawCount) {
    WGPURenderPassMaxDrawCount limit{{nullptr, WGPUSType_RenderPassMaxDrawCount}, maxDrawCount};
    const WGPURenderPassColorAttachment color = cleared(targetView);
    begin({.nextInChain = &limit.chain, .colorAttachmentCount = 1, .colorAttachments = &color});
    execute({bundle, bundle});
    end();
  };
  runWithin(4);
  EXPECT_EQ(pixels(), (Words{1, 1, 0, 0}));
  EXPECT_INVALID("4 draws exceed maxDrawCount 3", runWithin(3));
}

}  // namespace
}  // namespace skua::test
