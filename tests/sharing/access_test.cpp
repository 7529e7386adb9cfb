// Beginning and ending access, which any buffer or texture allows.

#include "sharing/sharing.h"

namespace skua::test {
namespace {

using Access = GpuTest;

constexpr const char* kWithout = "is without access";

TEST_F(Access, ABufferWithoutItIsEncodedButNotSubmittedOrWritten) {
  const Buffer buffer = bufferWith({1, 2});
  const ComputePipeline pipeline = computePipeline(kIncrement);
  ASSERT_EQ(endAccess(buffer), kSuccess);
  const auto increment = [&] {
    const CommandEncoder encoder = createEncoder();
    dispatch(encoder, pipeline, bindGroup(pipeline, {buffer}), {2, 1, 1});
    return finish(encoder);
  };
  const CommandBuffer tooEarly = increment();
  const CommandBuffer inTime = increment();
  EXPECT_INVALID(kWithout, submit(tooEarly));
  EXPECT_INVALID(kWithout, write(buffer, 0, {9}));

  ASSERT_EQ(beginAccess(buffer), kSuccess);
  submit(inTime);
  EXPECT_EQ(read(buffer), (Words{2, 3}));
}

TEST_F(Access, ABufferThatPassesOnlyReadNeedsItToo) {
  const Buffer uniform = bufferWith({7, 0, 0, 0}, WGPUBufferUsage_Uniform);
  const Buffer result = createBuffer(4);
  const ComputePipeline pipeline = computePipeline(R"(
    @group(0) @binding(0) var<uniform> given: u32;
    @group(0) @binding(1) var<storage, read_write> result: u32;
    @compute @workgroup_size(1) fn main() { result = given; })");
  const CommandEncoder encoder = createEncoder();
  dispatch(encoder, pipeline, bindGroup(pipeline, {uniform, result}));
  const CommandBuffer reusable = finishReusable(encoder);
  submit(reusable);
  endAccess(uniform);
  EXPECT_INVALID(kWithout, submit(reusable));
  EXPECT_EQ(read(result), Words{7});
}

TEST_F(Access, ABundlesBuffersNeedItToo) {
  const Buffer vertices = createBuffer(16, WGPUBufferUsage_Vertex);
  const WGPUTextureFormat format = WGPUTextureFormat_RGBA8Unorm;
  const WGPURenderBundleEncoderDescriptor desc{
      .colorFormatCount = 1, .colorFormats = &format, .sampleCount = 1};
  const RenderBundleEncoder recorder = wgpuDeviceCreateRenderBundleEncoder(device, &desc);
  wgpuRenderBundleEncoderSetVertexBuffer(recorder, 0, vertices, 0, WGPU_WHOLE_SIZE);
  const RenderBundle bundle = wgpuRenderBundleEncoderFinish(recorder, nullptr);
  const CommandEncoder encoder = createEncoder();
  const RenderPassEncoder pass =
      beginRenderPass(encoder, {cleared(viewOf(createTexture({4, 4, 1})))});
  WGPURenderBundle list[] = {bundle};
  wgpuRenderPassEncoderExecuteBundles(pass, 1, list);
  wgpuRenderPassEncoderEnd(pass);
  endAccess(vertices);
  EXPECT_INVALID(kWithout, submit(encoder));
}

TEST_F(Access, ATextureWithoutItIsNotDrawnToOrWritten) {
  const Texture texture = createTexture({2, 1, 1});
  const Words texels{5, 6};
  writeTexture(texture, texels.data());
  endAccess(texture);
  const CommandEncoder encoder = createEncoder();
  wgpuRenderPassEncoderEnd(beginRenderPass(encoder, {cleared(viewOf(texture))}));
  EXPECT_INVALID(kWithout, submit(encoder));
  EXPECT_INVALID(kWithout, writeTexture(texture, Words(2).data()));
  beginAccess(texture);
  EXPECT_EQ(as<uint32_t>(readTexture(texture)), texels);
}

TEST_F(Access, ItAndAMappingExcludeEachOther) {
  const Buffer buffer = createBuffer(4, kReadback);
  map(buffer, WGPUMapMode_Read);
  EXPECT_INVALID("mapped", endAccess(buffer));
  wgpuBufferUnmap(buffer);
  ASSERT_EQ(endAccess(buffer), kSuccess);
  Outcome mapped;
  EXPECT_INVALID(kWithout, wait(mapWhole(buffer, WGPUMapMode_Read, mapped(kWaitAnyOnly))));
  EXPECT_EQ(mapped.status, WGPUMapAsyncStatus_Error);
}

TEST_F(Access, BeginningAndEndingAlternate) {
  const Buffer buffer = createBuffer(4, kStorage, "ball");
  EXPECT_INVALID("\"ball\" already has access", EXPECT_NE(beginAccess(buffer), kSuccess));
  EXPECT_EQ(wgpuBufferSkuaEndAccess(buffer, nullptr), kSuccess);
  EXPECT_INVALID("no access to end", EXPECT_NE(endAccess(buffer), kSuccess));
  wgpuBufferDestroy(buffer);
  EXPECT_INVALID("destroyed", beginAccess(buffer));
}

TEST_F(Access, ARefusedFenceChangesNothing) {
  const Buffer buffer = bufferWith({3});
  const SharedFence fence = createFence(device);
  EXPECT_INVALID("has reached 0", endAccess(buffer, {.fence = fence, .value = 0}));
  EXPECT_INVALID("device", endAccess(buffer, {nullptr, createFence(shared(true).device), 1}));
  EXPECT_EQ(read(buffer), Words{3});
}

TEST_F(Access, WhatWasNeverWrittenIsZeroOnceItHasEnded) {
  const Buffer buffer = createBuffer(64);
  const Texture texture = createTexture({4, 4, 2}, WGPUTextureFormat_RGBA8Unorm, kTarget, 2);
  endAccess(buffer);
  endAccess(texture);
  // From here on Skua takes both for written, and would show whatever they hold.
  beginAccess(buffer);
  beginAccess(texture);
  EXPECT_EQ(read(buffer), Words(16));
  EXPECT_EQ(readTexture(texture), Bytes(128));
  EXPECT_EQ(readTexture(texture, {.mip = 1}), Bytes(32));
}

TEST_F(Access, DiscardedContentsReadAsZero) {
  const Buffer buffer = bufferWith({1, 2, 3});
  const Texture texture = createTexture({3, 1, 1});
  writeTexture(texture, sequence(3, 1).data());
  endAccess(buffer);
  endAccess(texture, {.layout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL});
  beginAccess(buffer, {.discardContents = true});
  beginAccess(texture, {.discardContents = true});
  write(buffer, 4, {8});
  EXPECT_EQ(read(buffer), (Words{0, 8, 0}));
  EXPECT_EQ(readTexture(texture), Bytes(12));
}

TEST_F(Access, ATextureGoesOutAndComesBackInAnyLayoutThatItsUsageAllows) {
  const Texture texture = createTexture({3, 1, 1}, WGPUTextureFormat_RGBA8Unorm,
                                        kTarget | WGPUTextureUsage_TextureBinding);
  writeTexture(texture, sequence(3, 1).data());
  for (const uint32_t layout :
       {VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
        VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
        VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL}) {
    endAccess(texture, {.layout = layout});
    beginAccess(texture, {.layout = layout});
    EXPECT_EQ(as<uint32_t>(readTexture(texture)), sequence(3, 1)) << layout;
  }
  EXPECT_INVALID("needs one of the VkImageUsageFlags",
                 endAccess(texture, {.layout = VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL}));
  EXPECT_INVALID("no VkImageLayout",
                 endAccess(texture, {.layout = VK_IMAGE_LAYOUT_PREINITIALIZED}));
  EXPECT_INVALID("only a texture has a layout", endAccess(createBuffer(4), {.layout = 1}));
}

TEST_F(Access, ADepthTextureKeepsItsContents) {
  const Texture texture = createTexture({2, 1, 1}, WGPUTextureFormat_Depth16Unorm);
  const Level depths{.blockBytes = 2};
  const Bytes written{1, 2, 3, 4};
  writeTexture(texture, written.data(), depths);
  endAccess(texture, {.layout = VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL});
  beginAccess(texture, {.layout = VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL});
  EXPECT_EQ(readTexture(texture, depths), written);
}

}  // namespace
}  // namespace skua::test
