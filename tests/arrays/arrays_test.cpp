// Binding arrays: what shaders find in them, and that the rules for single bindings still hold.

#include "fixture.h"
#include "sharing/sharing.h"

namespace skua::test {
namespace {

// ---- What shaders find ----

TEST_F(Arrays, EachInvocationReadsItsOwnTextureAmongMany) {
  constexpr uint32_t kCount = 300;
  Textures textures;
  for (uint32_t i = 0; i < kCount; ++i) textures.push_back(texel(1000 + i));
  const BindGroupLayout layout = layoutOf({sampled(0, 10'000)});
  EXPECT_EQ(run(textureReader(layout), groupOf(layout, {{0, textures}}), kCount),
            sequence(kCount, 1000));
}

TEST_F(Arrays, UnboundElementsAreZeroAndAnIndexPastTheEndGivesTheLast) {
  const BindGroupLayout wide = layoutOf({sampled(0, 4)});
  EXPECT_EQ(run(textureReader(wide), groupOf(wide, {{0, Textures{texel(5), {}, texel(7)}}}), 6),
            (Words{5, 0, 7, 0, 0, 0}));
  EXPECT_EQ(run(textureReader(wide), groupOf(wide, {{0, Textures{}}}), 2), (Words{0, 0}));
  // The same source takes its length from each layout.
  for (const uint32_t count : {1, 2}) {
    const BindGroupLayout narrow = layoutOf({sampled(0, count)});
    Textures textures = {texel(1), texel(2)};
    textures.resize(count);
    EXPECT_EQ(run(textureReader(narrow), groupOf(narrow, {{0, textures}}), 3),
              (Words{1, count, count}));
  }
}

TEST_F(Arrays, ElementsPassThroughLetsAndParametersInAnAutomaticLayout) {
  const ComputePipeline pipeline = kernel(R"(
    enable wgpu_binding_array;
    requires sized_binding_array;
    @group(0) @binding(0) var textures: binding_array<texture_2d<u32>, 3>;
    fn first(t: texture_2d<u32>) -> u32 { return textureLoad(t, vec2(0), 0).x; }
    fn at(all: binding_array<texture_2d<u32>, 3>, i: i32) -> u32 { return first(all[i]); }
    fn f(n: u32) -> u32 {
      var i = n;
      let chosen = textures[i];
      i = 0;
      let again = chosen;
      return first(again) * 100 + at(textures, 1 - i32(n)) * 10 + first(textures[1]);
    })");
  // Each element has an entry of its own here.
  const BindGroup group = groupOf(
      layoutOf(pipeline), {{2, viewOf(texel(3))}, {0, viewOf(texel(1))}, {1, viewOf(texel(2))}});
  EXPECT_EQ(run(pipeline, group, 3), (Words{122, 212, 332}));
}

TEST_F(Arrays, EachInvocationGetsTheSizeOfItsOwnTexture) {
  const ComputePipeline pipeline = kernel(R"(
    @group(0) @binding(0) var textures: binding_array<texture_2d<u32>, 3>;
    @group(0) @binding(1) var images: binding_array<texture_storage_2d<r32uint, read>, 3>;
    fn f(i: u32) -> u32 {
      return textureDimensions(textures[i]).x * 1000 + textureNumLevels(textures[i]) * 100 +
             textureDimensions(images[i]).x * 10 + textureLoad(images[i], vec2(0)).x;
    })");
  const Textures textures = {texel({}, 1), texel({}, 4, 3), texel({}, 2, 2)};
  const Textures images = {texel(7, 3), texel(8, 5), texel(9, 6)};
  EXPECT_EQ(run(pipeline, groupOf(layoutOf(pipeline), {{0, textures}, {1, images}}), 3),
            (Words{1137, 4358, 2269}));
}

TEST_F(Arrays, EveryLevelOfAnUnboundTextureHasNoSize) {
  const ComputePipeline pipeline = kernel(R"(
    @group(0) @binding(0) var textures: binding_array<texture_2d<u32>, 2>;
    fn f(i: u32) -> u32 { return textureDimensions(textures[i / 2], i % 2).x; })");
  EXPECT_EQ(run(pipeline, groupOf(layoutOf(pipeline), {{0, Textures{texel({}, 4, 2)}}}), 4),
            (Words{4, 2, 0, 0}));
}

TEST_F(Arrays, EachVertexGetsTheLengthOfItsOwnBuffer) {
  const RenderPipeline pipeline = renderPipeline(
      R"(@group(0) @binding(0) var<storage> rows: binding_array<array<u32>, 300>;
    struct Point { @builtin(position) at: vec4f, @location(0) @interpolate(flat) length: u32 }
    @vertex fn place(@builtin(vertex_index) n: u32) -> Point {
      let i = array(17, 0, 299, 16, 17, 5, 256, 31)[n];
      return Point(vec4f((f32(n) - 3.5) / 4, 0, 0, 1), arrayLength(&rows[i]));
    }
    @fragment fn paint(point: Point) -> @location(0) u32 { return point.length; })",
      {.targets = {{.format = kUint, .writeMask = WGPUColorWriteMask_All}},
       .primitive = {.topology = WGPUPrimitiveTopology_PointList}});
  const Buffer buffer = createBuffer(1200);
  Ranges rows;
  for (uint64_t words = 1; words <= 300; ++words) rows.push_back({buffer, 0, 4 * words});
  rows[5] = {};
  const BindGroupLayout layout = wgpuRenderPipelineGetBindGroupLayout(pipeline, 0);
  const Texture target = createTexture({8, 1, 1}, kUint);
  const CommandEncoder encoder = createEncoder();
  const RenderPassEncoder pass = beginRenderPass(encoder, {cleared(viewOf(target))});
  wgpuRenderPassEncoderSetPipeline(pass, pipeline);
  wgpuRenderPassEncoderSetBindGroup(pass, 0, groupOf(layout, {{0, rows}}), 0, nullptr);
  wgpuRenderPassEncoderDraw(pass, 8, 1, 0, 0);
  wgpuRenderPassEncoderEnd(pass);
  submit(encoder);
  EXPECT_EQ(as<uint32_t>(readTexture(target)), (Words{18, 1, 300, 17, 18, 0, 257, 32}));
}

TEST_F(Arrays, SamplersAndTexturesAreIndexedApart) {
  const ComputePipeline pipeline = kernel(R"(
    @group(0) @binding(0) var textures: binding_array<texture_2d<f32>, 2>;
    @group(0) @binding(1) var samplers: binding_array<sampler, 3>;
    fn f(i: u32) -> u32 {
      return pack4x8unorm(textureSampleLevel(textures[i / 3], samplers[i % 3], vec2(1.25, 0.5), 0));
    })");
  Textures textures;
  for (const uint32_t first : {10, 20}) {
    textures.push_back(createTexture({2, 1, 1}, WGPUTextureFormat_RGBA8Unorm,
                                     kCopyable | WGPUTextureUsage_TextureBinding));
    writeTexture(textures.back(), sequence(2, first).data());
  }
  WGPUSamplerDescriptor desc = WGPU_SAMPLER_DESCRIPTOR_INIT;
  desc.addressModeU = WGPUAddressMode_Repeat;
  const Sampler repeating = wgpuDeviceCreateSampler(device, &desc);
  // The unbound one clamps.
  const BindGroup group =
      groupOf(layoutOf(pipeline),
              {{0, textures}, {1, std::vector<WGPUSampler>{repeating, nullptr, repeating}}});
  EXPECT_EQ(run(pipeline, group, 6), (Words{10, 11, 10, 20, 21, 20}));
}

TEST_F(Arrays, StorageBuffersHaveTheirOwnRangesLengthsAndAtomics) {
  const ComputePipeline pipeline = kernel(R"(
    struct Page { count: atomic<u32>, words: array<u32> }
    @group(0) @binding(0) var<storage, read_write> pages: binding_array<Page, 3>;
    @group(0) @binding(1) var<storage> rows: binding_array<array<u32>, 2>;
    fn fill(words: ptr<storage, array<u32>, read_write>, value: u32) { words[0] = value; }
    fn f(i: u32) -> u32 {
      let page = &pages[i];
      fill(&page.words, rows[i % 2][0] + arrayLength(&rows[i % 2]));
      return atomicAdd(&page.count, 1) * 100 + arrayLength(&page.words);
    })");
  const Buffer both = bufferWith(Words(128, 1));
  const Buffer a = bufferWith({50});
  const Buffer b = bufferWith({60, 0});
  const BindGroup group =
      groupOf(layoutOf(pipeline),
              {{0, Ranges{{both, 0, 12}, {}, {both, 256, 20}}}, {1, Ranges{whole(a), whole(b)}}});
  const Words results = run(pipeline, group, 3);
  EXPECT_EQ((Words{results[0], results[2]}), (Words{102, 104}));
  const Words words = read(both);
  EXPECT_EQ((Words{words[0], words[1], words[2], words[64], words[65]}), (Words{2, 51, 1, 2, 51}));
}

TEST_F(Arrays, UniformBuffersAreReadAndUnboundOnesAreZero) {
  if (!wgpuDeviceHasFeature(device, WGPUFeatureName_SkuaUniformBufferBindingArrays)) {
    GTEST_SKIP() << "the adapter has no arrays of uniform buffers";
  }
  const ComputePipeline pipeline = kernel(R"(
    struct Pair { a: u32, b: u32 }
    @group(0) @binding(0) var<uniform> pairs: binding_array<Pair, 3>;
    fn f(i: u32) -> u32 { return pairs[i].b; })");
  const Buffer a = bufferWith({1, 2}, WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst);
  const Buffer b = bufferWith({3, 4}, WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst);
  EXPECT_EQ(run(pipeline, groupOf(layoutOf(pipeline), {{0, Ranges{whole(b), {}, whole(a)}}}), 3),
            (Words{4, 0, 2}));
}

TEST_F(Arrays, ADrawReadsThemFromABundleAndAReusableCommandBuffer) {
  const BindGroupLayout layout = layoutOf({sampled(0, 4)});
  const RenderPipeline pipeline =
      renderPipeline(kCoverTarget + R"(
    @group(0) @binding(0) var textures: binding_array<texture_2d<u32>>;
    @fragment fn paint(@builtin(position) at: vec4f) -> @location(0) u32 {
      return textureLoad(textures[u32(at.x)], vec2(0), 0).x;
    })",
                     {.targets = {{.format = kUint, .writeMask = WGPUColorWriteMask_All}},
                      .layout = pipelineLayout({layout})});
  const Textures textures = {texel(1), texel(), texel(3), texel(4)};
  const WGPURenderBundleEncoderDescriptor desc{
      .colorFormatCount = 1, .colorFormats = &kUint, .sampleCount = 1};
  const RenderBundleEncoder recorder = wgpuDeviceCreateRenderBundleEncoder(device, &desc);
  wgpuRenderBundleEncoderSetPipeline(recorder, pipeline);
  wgpuRenderBundleEncoderSetBindGroup(recorder, 0, groupOf(layout, {{0, textures}}), 0, nullptr);
  wgpuRenderBundleEncoderDraw(recorder, 3, 1, 0, 0);
  const RenderBundle bundle = wgpuRenderBundleEncoderFinish(recorder, nullptr);
  const auto drawTo = [&](WGPUTexture target) {
    const CommandEncoder encoder = createEncoder();
    const RenderPassEncoder pass = beginRenderPass(encoder, {cleared(viewOf(target))});
    WGPURenderBundle handle = bundle;
    wgpuRenderPassEncoderExecuteBundles(pass, 1, &handle);
    wgpuRenderPassEncoderEnd(pass);
    return finishReusable(encoder);
  };

  const Texture target = createTexture({4, 1, 1}, kUint);
  const CommandBuffer frame = drawTo(target);
  submit(frame);
  EXPECT_EQ(as<uint32_t>(readTexture(target)), (Words{1, 0, 3, 4}));
  const CommandEncoder changes = createEncoder();
  clear(changes, viewOf(textures[0]), 9, WGPUStoreOp_Discard);
  clear(changes, viewOf(textures[1]), 8);
  submit(changes);
  submit(frame);
  EXPECT_EQ(as<uint32_t>(readTexture(target)), (Words{0, 8, 3, 4}));

  EXPECT_INVALID("in one usage scope", drawTo(textures[2]));
  wgpuTextureDestroy(textures[3]);
  EXPECT_INVALID("is destroyed", submit(frame));
}

// ---- Order and contents ----

TEST_F(Arrays, WritesAndReadsThroughArraysAndAloneKeepTheirOrder) {
  const Textures textures = {texel(), texel(), texel()};
  const BindGroupLayout layout = layoutOf({sampled(0, 3)});
  const ComputePipeline reader = textureReader(layout);
  const ComputePipeline writer = kernel(R"(
    @group(0) @binding(0) var images: binding_array<texture_storage_2d<r32uint, write>, 4>;
    fn f(i: u32) -> u32 { textureStore(images[i], vec2(0), vec4(20 + i)); return 0; })");
  const CommandEncoder encoder = createEncoder();
  clear(encoder, viewOf(textures[1]), 5);
  // The groups are younger than that use of their member.
  const BindGroup reads = groupOf(layout, {{0, textures}});
  const Buffer first = encode(encoder, reader, reads, 3);
  encode(encoder, writer, groupOf(layoutOf(writer), {{0, textures}}), 4);
  const Buffer second = encode(encoder, reader, reads, 3);
  const WGPUTexelCopyTextureInfo from{textures[2]};
  const WGPUTexelCopyTextureInfo to{textures[0]};
  const WGPUExtent3D one{1, 1, 1};
  wgpuCommandEncoderCopyTextureToTexture(encoder, &from, &to, &one);
  const Buffer third = encode(encoder, reader, reads, 3);
  clear(encoder, viewOf(textures[1]), 9, WGPUStoreOp_Discard);
  const Buffer fourth = encode(encoder, reader, reads, 3);
  submit(encoder);
  EXPECT_EQ(read(first), (Words{0, 5, 0}));
  EXPECT_EQ(read(second), (Words{20, 21, 22}));
  EXPECT_EQ(read(third), (Words{22, 21, 22}));
  EXPECT_EQ(read(fourth), (Words{22, 0, 22}));
}

TEST_F(Arrays, DispatchesThatOnlyReadAnArrayShareTheirBarriers) {
  const BindGroupLayout layout = layoutOf({sampled(0, 2)});
  const ComputePipeline reader = textureReader(layout);
  const BindGroup group = groupOf(layout, {{0, Textures{texel(1), texel(2)}}});
  const auto barriersFor = [&](int dispatches) {
    const CommandEncoder encoder = createEncoder();
    for (int i = 0; i < dispatches; ++i) encode(encoder, reader, group, 2);
    const uint64_t before = callCount("vkCmdPipelineBarrier2");
    finishReusable(encoder);
    return callCount("vkCmdPipelineBarrier2") - before;
  };
  waitForQueue();
  EXPECT_EQ(barriersFor(8), barriersFor(1));
}

TEST_F(Arrays, ABufferIsZeroBeforeACopyOverwritesItAndAMappedOneIsRefused) {
  const ComputePipeline pipeline = kernel(R"(
    @group(0) @binding(0) var<storage> words: binding_array<u32, 2>;
    fn f(i: u32) -> u32 { return words[i]; })");
  const Buffer fresh = createBuffer(4);
  const WGPUBufferDescriptor desc{.usage = kStorage, .size = 4, .mappedAtCreation = true};
  const Buffer mapped = wgpuDeviceCreateBuffer(device, &desc);
  const BindGroup group = groupOf(layoutOf(pipeline), {{0, Ranges{whole(fresh), whole(mapped)}}});
  const CommandEncoder encoder = createEncoder();
  const Buffer before = encode(encoder, pipeline, group, 2);
  wgpuCommandEncoderCopyBufferToBuffer(encoder, bufferWith({6}), 0, fresh, 0, 4);
  const Buffer after = encode(encoder, pipeline, group, 2);
  const CommandBuffer commands = finishReusable(encoder);
  EXPECT_INVALID("is mapped", submit(commands));
  *static_cast<uint32_t*>(wgpuBufferGetMappedRange(mapped, 0, 4)) = 7;
  wgpuBufferUnmap(mapped);
  submit(commands);
  EXPECT_EQ(read(before), (Words{0, 7}));
  EXPECT_EQ(read(after), (Words{6, 7}));
}

TEST_F(Arrays, AnElementWithoutAccessIsRefusedUntilItHasItAgain) {
  const BindGroupLayout layout = layoutOf({sampled(0, 2), buffers(2, 2)});
  const ComputePipeline pipeline = textureReader(layout);
  const Textures textures{texel(4), texel(5)};
  const Buffer buffer = createBuffer(4);
  const BindGroup group = groupOf(layout, {{0, textures}, {2, Ranges{whole(buffer)}}});
  const CommandEncoder encoder = createEncoder();
  const Buffer results = encode(encoder, pipeline, group, 2);
  const CommandBuffer commands = finishReusable(encoder);
  submit(commands);

  ASSERT_EQ(endAccess(textures[1]), kSuccess);
  EXPECT_INVALID("is without access", submit(commands));
  ASSERT_EQ(beginAccess(textures[1]), kSuccess);
  submit(commands);
  ASSERT_EQ(endAccess(buffer), kSuccess);
  EXPECT_INVALID("is without access", submit(commands));
  ASSERT_EQ(beginAccess(buffer), kSuccess);
  write(results, 0, {0, 0});
  submit(commands);
  EXPECT_EQ(read(results), (Words{4, 5}));
}

// ---- Destroying and releasing ----

TEST_F(Arrays, ADestroyedElementGivesItsMemoryBackAndFailsOnlyItsOwnGroups) {
  const BindGroupLayout layout = layoutOf({sampled(0, 2)});
  const ComputePipeline reader = textureReader(layout);
  const Textures textures = {texel(1), texel(2, 512)};
  wgpuTextureSetLabel(textures[1], view("large"));
  const BindGroup group = groupOf(layout, {{0, textures}});
  const BindGroup other = groupOf(layout, {{0, Textures{textures[0]}}});
  const CommandEncoder early = createEncoder();
  const CommandEncoder late = createEncoder();
  const Buffer results = encode(early, reader, group, 2);
  encode(late, reader, group, 2);
  const CommandBuffer finished = finish(late);
  submit(early);
  const uint64_t live = memoryOf(device).liveBytes;
  wgpuTextureDestroy(textures[1]);
  EXPECT_LE(memoryOf(device).liveBytes + kMiB, live);
  EXPECT_EQ(read(results), (Words{1, 2}));
  EXPECT_TRUE(memoryReturns(device));

  EXPECT_INVALID("\"large\" is destroyed", submit(finished));
  EXPECT_INVALID("\"large\" is destroyed", run(reader, group, 2));
  EXPECT_INVALID("\"large\" is destroyed", run(reader, groupOf(layout, {{0, textures}}), 2));
  EXPECT_EQ(run(reader, other, 2), (Words{1, 0}));
}

TEST_F(Arrays, AnElementThatIsDestroyedDuringASubmitOutlastsIt) {
  const BindGroupLayout layout = layoutOf({sampled(0, 2)});
  const Textures textures = {texel(1), texel(2)};
  const CommandEncoder encoder = createEncoder();
  const Buffer results =
      encode(encoder, textureReader(layout), groupOf(layout, {{0, textures}}), 2);
  const CommandBuffer commands = finish(encoder);
  readTexture(textures[1]);  // Its own last use is over.
  ASSERT_TRUE(memoryReturns(device));
  {
    Hold hold("vkQueueSubmit2");
    const Task submitter([&] { submit(commands); });
    EXPECT_TRUE(hold.caught());
    wgpuTextureDestroy(textures[1]);
    EXPECT_GT(memoryOf(device).awaitingGPUBytes, 0U);
    hold.release();
  }
  EXPECT_EQ(read(results), (Words{1, 2}));
  EXPECT_TRUE(memoryReturns(device));
}

TEST_F(Arrays, ReleasingTheGroupFreesItsElements) {
  const BindGroupLayout layout = layoutOf({sampled(0, 2)});
  BindGroup group = groupOf(layout, {{0, Textures{texel(1, 512), texel(2, 512)}}});
  EXPECT_EQ(run(textureReader(layout), group, 2), (Words{1, 2}));
  const uint64_t live = memoryOf(device).liveBytes;
  group.reset();
  EXPECT_TRUE(eventually([&] { return memoryOf(device).liveBytes + 2 * kMiB <= live; }));
}

// ---- Rules ----

TEST_F(Arrays, ConflictsAreFoundForEachSubresource) {
  const Texture texture = texel({}, 2, 2);
  const auto level = [&](uint32_t mip) -> TextureView {
    WGPUTextureViewDescriptor desc = WGPU_TEXTURE_VIEW_DESCRIPTOR_INIT;
    desc.baseMipLevel = mip;
    desc.mipLevelCount = 1;
    return wgpuTextureCreateView(texture, &desc);
  };
  const auto pass = [&](const TextureView& target, const std::vector<WGPUBindGroup>& groups) {
    const CommandEncoder encoder = createEncoder();
    clear(encoder, target, 1, WGPUStoreOp_Store, groups);
    submit(encoder);
  };
  const auto groupWith = [&](WGPUBindGroupLayoutEntry entry, uint32_t mip) {
    return groupOf(layoutOf({entry}), {{entry.bindingArraySize - 1, level(mip)}});
  };
  const TextureView apart = viewOf(texel());
  const BindGroup reads = groupWith(sampled(0, 2), 0);
  const BindGroup writes = groupWith(stored(0, 2), 0);
  pass(level(1), {reads});
  pass(apart, {reads, groupWith(stored(0, 2), 1), groupWith(sampled(0, 1), 0)});
  EXPECT_INVALID("mip level 0, layer 0", pass(level(0), {reads}));
  for (int remembered = 0; remembered < 2; ++remembered) {
    EXPECT_INVALID("has it at binding 0", pass(apart, {reads, writes}));
  }
  EXPECT_INVALID("in one usage scope", pass(apart, {groupWith(stored(0, 1), 0), reads}));
  EXPECT_INVALID("in one usage scope", pass(apart, {writes, groupWith(sampled(0, 1), 0)}));
  const BindGroupLayout both = layoutOf({sampled(0, 2), stored(2, 2)});
  pass(apart, {groupOf(both, {{1, level(0)}, {3, level(1)}})});
  EXPECT_INVALID("in one usage scope",
                 pass(apart, {groupOf(both, {{1, level(0)}, {3, level(0)}})}));
}

TEST_F(Arrays, WritableElementsMayNotAliasOrBeReadBeside) {
  const Buffer buffer = createBuffer(1024, kStorage | WGPUBufferUsage_Indirect);
  const BindGroupLayout array = layoutOf({buffers(0, 2)});
  const BindGroupLayout single = layoutOf({buffers(0, 1)});
  const BindGroupLayout readOnly = layoutOf({buffers(0, 1, WGPUBufferBindingType_ReadOnlyStorage)});
  constexpr const char* kNothing = "@compute @workgroup_size(1) fn main() {}";
  const auto beside = [&](const BindGroup& first, WGPUBindGroupLayout layout,
                          const BindGroup& second) {
    const CommandEncoder encoder = createEncoder();
    dispatchWith(encoder, computePipeline(kNothing, pipelineLayout({array, layout})),
                 {first, second});
    submit(encoder);
  };
  const auto at = [&](uint64_t a, uint64_t b) {
    return groupOf(array, {{0, Ranges{{buffer, a, 256}, {buffer, b, 256}}}});
  };
  const BindGroup low = at(256, 0);
  beside(low, array, at(512, 768));
  beside(low, single, bindGroup(single, {{buffer, 512}}));
  EXPECT_INVALID("are writable, and overlap", beside(at(0, 0), array, at(512, 768)));
  EXPECT_INVALID("are writable, and overlap", beside(low, array, at(256, 768)));
  EXPECT_INVALID("are writable, and overlap", beside(low, array, low));
  EXPECT_INVALID("are writable, and overlap",
                 beside(low, single, bindGroup(single, {{buffer, 256}})));
  EXPECT_INVALID("in one usage scope", beside(low, readOnly, bindGroup(readOnly, {{buffer, 512}})));

  const CommandEncoder encoder = createEncoder();
  const ComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
  wgpuComputePassEncoderSetPipeline(pass, computePipeline(kNothing, pipelineLayout({array})));
  wgpuComputePassEncoderSetBindGroup(pass, 0, low, 0, nullptr);
  wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass, buffer, 512);
  wgpuComputePassEncoderEnd(pass);
  EXPECT_INVALID("in one usage scope", finish(encoder));
}

TEST_F(Arrays, EveryBufferMustBeLargeEnoughForTheShader) {
  const BindGroupLayout layout = layoutOf({buffers(0, 2), buffers(1, 1)});
  const ComputePipeline pipeline = kernel(R"(
    @group(0) @binding(0) var<storage, read_write> pairs: binding_array<vec2u>;
    @group(0) @binding(1) var<storage, read_write> word: u32;
    fn f(i: u32) -> u32 { return pairs[i].y + word; })",
                                          layout);
  const Buffer pair = bufferWith({1, 2});
  const Buffer word = bufferWith({10});
  EXPECT_EQ(run(pipeline, groupOf(layout, {{0, Ranges{whole(pair)}}, {1, word}}), 1), Words{12});
  const Buffer small = createBuffer(4);
  EXPECT_INVALID(
      "has 4 bytes of",
      run(pipeline, groupOf(layout, {{0, Ranges{whole(pair), whole(small)}}, {1, word}}), 1));
}

TEST_F(Arrays, LayoutsAndGroupsAreValidated) {
  WGPUSkuaBindingArrayLimits arrays = WGPU_SKUA_BINDING_ARRAY_LIMITS_INIT;
  WGPULimits limits{&arrays.chain};
  ASSERT_EQ(wgpuDeviceGetLimits(device, &limits), WGPUStatus_Success);
  const uint32_t most = arrays.maxBindingArrayResources;
  const BindGroupLayout largest = layoutOf({sampled(0, most)});
  EXPECT_INVALID("maxBindingArrayResources", layoutOf({sampled(0, most + 1)}));
  EXPECT_INVALID("maxBindingArrayResources", layoutOf({sampled(0, UINT32_MAX), sampled(1, 2)}));
  EXPECT_INVALID("maxBindingArrayResources", pipelineLayout({largest, layoutOf({stored(0, 2)})}));
  EXPECT_INVALID("maxBindingArraySamplers",
                 layoutOf({{.visibility = kLate,
                            .bindingArraySize = arrays.maxBindingArraySamplers + 1,
                            .sampler = {nullptr, WGPUSamplerBindingType_Filtering}}}));
  WGPUBindGroupLayoutEntry dynamic = buffers(0, 2);
  dynamic.buffer.hasDynamicOffset = true;
  EXPECT_INVALID("cannot have hasDynamicOffset", layoutOf({dynamic}));

  const BindGroupLayout layout = layoutOf({sampled(0, 2)});
  const Texture good = texel();
  const Texture bad = createTexture({1, 1, 1}, kUint);
  EXPECT_INVALID("bindingArraySize is 2", groupOf(layout, {{0, Textures(3, good)}}));
  EXPECT_INVALID("element 1", groupOf(layout, {{0, Textures{good, bad}}}));
  EXPECT_INVALID("each element must be a sampled texture", groupOf(layout, {{0, Ranges(1)}}));
  EXPECT_INVALID("binding 0 is missing", groupOf(layout, {}));
  EXPECT_INVALID("no array that reaches it", groupOf(layout, {{2, viewOf(good)}}));
  EXPECT_INVALID("appears twice", groupOf(layout, {{1, viewOf(good)}, {1, viewOf(good)}}));
  EXPECT_INVALID("gives the whole array", groupOf(layout, {{0, Textures{}}, {1, viewOf(good)}}));
  EXPECT_INVALID("cannot be unbound", groupOf(layoutOf({sampled(0, 1)}), {{0, Textures(1)}}));
}

TEST_F(Arrays, ShadersAreValidated) {
  EXPECT_INVALID("only an explicit layout", textureReader(nullptr));
  const std::string three = "@group(0) @binding(0) var t: binding_array<texture_2d<u32>, 3>;";
  EXPECT_INVALID("has 3 elements", kernel(three + "fn f(i: u32) -> u32 { _ = t; return i; }",
                                          layoutOf({sampled(0, 2)})));
  const std::pair<std::string, const char*> cases[] = {
      {three + "fn f() { _ = t[3]; }", "out of bounds"},
      {three + "fn f() { var copy = t; }", "cannot be in the function"},
      {three + "fn f() { t[0] = t[1]; }", "cannot assign"},
      {"var<private> p: binding_array<u32, 2>;", "var<storage> or var<uniform>"},
      {"struct S { a: binding_array<u32, 2> }", "can only be indexed"},
      {"alias A = binding_array<binding_array<sampler>>;", "cannot be an element"},
      {"alias A = binding_array<texture_external>;", "cannot be an element"},
      {"alias A = binding_array<sampler, 0>;", "must be positive"},
      {"override n = 2; alias A = binding_array<sampler, n>;", "const-expression"},
      {"@group(0) @binding(0) var<uniform> u: binding_array<array<u32>>;", "runtime-sized"},
  };
  for (const auto& each : cases) EXPECT_INVALID(each.second, createShader(each.first));
}

class WithoutArrays : public Arrays {
 protected:
  WithoutArrays() : Arrays(shared()) {}
  void SetUp() override {}
};

TEST_F(WithoutArrays, EachPartIsRefused) {
  EXPECT_INVALID("needs the feature SkuaBindingArrays", layoutOf({sampled(0, 2)}));
  EXPECT_INVALID("SkuaUniformBufferBindingArrays",
                 layoutOf({buffers(0, 2, WGPUBufferBindingType_Uniform)}));
  EXPECT_INVALID("needs the feature SkuaBindingArrays",
                 groupOf(layoutOf({sampled(0, 1)}), {{0, Textures{texel()}}}));
  for (const char* wgsl : {"alias A = binding_array<sampler, 2>;", "enable wgpu_binding_array;",
                           "requires sized_binding_array;"}) {
    EXPECT_INVALID("skua-binding-arrays", createShader(wgsl));
  }
  createShader("const binding_array = 1;");
}

// ---- Faults ----

class ArrayFaults : public Arrays {
 protected:
  ArrayFaults() : Arrays(Gpu({.allFeatures = true, .chain = &options.chain})) {}

  static void note(const WGPUSkuaShaderReport* report, void*, void*) {
    reported.emplace_back(report->values, report->values + report->valueCount);
  }

  static inline std::vector<std::vector<double>> reported;
  static inline WGPUSkuaShaderReportOptions options = {
      {nullptr, WGPUSType_SkuaShaderReportOptions}, WGPUSkuaShaderFault_Bounds, 0, {nullptr, note}};
};

TEST_F(ArrayFaults, AnIndexPastTheLayoutsLengthIsReported) {
  const BindGroupLayout layout = layoutOf({sampled(0, 2)});
  const BindGroup group = groupOf(layout, {{0, Textures{texel(1), texel(2)}}});
  EXPECT_EQ(run(textureReader(layout), group, 2), (Words{1, 2}));
  EXPECT_TRUE(reported.empty());
  const std::string log = logOf([&] {
    EXPECT_EQ(run(textureReader(layout), group, 3), (Words{1, 2, 2}));
  });
  EXPECT_EQ(reported, (std::vector<std::vector<double>>{{2, 2}}));
  EXPECT_TRUE(hasError(log, "out of bounds for 'textures'"));
}

}  // namespace
}  // namespace skua::test
