// The error of a command gives its arguments, its number and the open debug groups.

#include "messages.h"

namespace skua::test {
namespace {

using CommandErrors = MessageTest;

TEST_F(CommandErrors, ADrawGivesItsArgumentsAndItsPlaceInThePassAndTheEncoder) {
  encoder = labelledEncoder("frame");
  wgpuCommandEncoderPushDebugGroup(encoder, view("scene"));
  pass = beginRenderPass(encoder, {cleared(targetView)});
  wgpuRenderPassEncoderSetLabel(pass, view("opaque"));
  wgpuRenderPassEncoderPushDebugGroup(pass, view("trees"));
  wgpuRenderPassEncoderPushDebugGroup(pass, view("closed"));
  wgpuRenderPassEncoderPopDebugGroup(pass);
  wgpuRenderPassEncoderPushDebugGroup(pass, view("leaves"));
  wgpuRenderPassEncoderDraw(pass, 36, 2, 6, 1);
  wgpuRenderPassEncoderDraw(pass, 99, 1, 0, 0);
  wgpuRenderPassEncoderEnd(pass);
  EXPECT_EQ(
      errorOf([&] { finish(encoder); }),
      R"(wgpuCommandEncoderFinish: unlabelled command buffer of command encoder "frame": wgpuRenderPassEncoderDraw: no pipeline is set
  arguments: vertexCount = 36, instanceCount = 2, firstVertex = 6, firstInstance = 1
  at command 5 of render pass "opaque", in the debug group "leaves" in "trees"
  at command 2 of command encoder "frame", in the debug group "scene")");
}

TEST_F(CommandErrors, EachPassCountsFromOne) {
  encoder = createEncoder();
  const ComputePassEncoder first = beginComputePass(encoder, "first");
  wgpuComputePassEncoderInsertDebugMarker(first, view("marker"));
  wgpuComputePassEncoderEnd(first);
  const ComputePassEncoder second = beginComputePass(encoder, "second");
  wgpuComputePassEncoderDispatchWorkgroups(second, 7, 8, 9);
  wgpuComputePassEncoderEnd(second);
  const std::string message = errorOf([&] { finish(encoder); });
  EXPECT_TRUE(says(message, {"x = 7, y = 8, z = 9", "command 1 of compute pass \"second\"",
                             "command 2 of unlabelled command encoder"}));
  EXPECT_TRUE(omits(message, "debug group"));
}

TEST_F(CommandErrors, ABundleGivesThemToo) {
  const RenderBundleEncoder bundle = newBundleEncoder();
  wgpuRenderBundleEncoderPushDebugGroup(bundle, view("props"));
  wgpuRenderBundleEncoderSetVertexBuffer(bundle, 1, createBuffer(8, kStorage, "mesh"), 4,
                                         WGPU_WHOLE_SIZE);
  EXPECT_TRUE(
      says(errorOf([&] { finishBundle(bundle); }),
           {"slot = 1, buffer = buffer \"mesh\", offset = 4, size = WGPU_WHOLE_SIZE",
            "command 2 of unlabelled render bundle encoder, in the debug group \"props\""}));
}

TEST_F(CommandErrors, ACopyGivesWhatItsStructsHold) {
  const Buffer buffer = createBuffer(16, kStorage, "readback");
  const Texture texture = newTexture({.label = "atlas"});
  const WGPUTexelCopyTextureInfo source{.texture = texture, .origin = {1, 2, 0}};
  const WGPUTexelCopyBufferInfo destination{{4, 256, WGPU_COPY_STRIDE_UNDEFINED}, buffer};
  const WGPUExtent3D size{3, 2, 1};
  encoder = createEncoder();
  wgpuCommandEncoderCopyTextureToBuffer(encoder, &source, &destination, &size);
  EXPECT_TRUE(
      says(errorOf([&] { finish(encoder); }),
           {"takes 268 bytes", "only 16", "buffer is too small",
            "source = texture \"atlas\" {mipLevel 0, origin (1, 2, 0)",
            "destination = buffer \"readback\" {offset 4, bytesPerRow 256, rowsPerImage undefined}",
            "copySize = 3x2x1"}));
  EXPECT_TRUE(says(errorOf([&] {
                     wgpuQueueWriteTexture(queue, &source, "data", 4, &destination.layout, &size);
                   }),
                   {"data is too small", "texture \"atlas\"", "dataSize = 4", "bytesPerRow 256"}));

  encoder = createEncoder();
  wgpuCommandEncoderCopyTextureToBuffer(encoder, nullptr, &destination, nullptr);
  EXPECT_TRUE(says(errorOf([&] { finish(encoder); }), {"source = null", "copySize = null"}));
}

TEST_F(CommandErrors, TheBeginningOfAPassGivesItsAttachments) {
  const TextureView small = newView({.label = "small", .size = {2, 2, 1}});
  const TextureView large = newView({.label = "large"});
  begin({cleared(small), cleared(large)});
  EXPECT_TRUE(says(errorOf([&] { end(); }),
                   {"colorAttachments[1]", "is 4x4", "are 2x2", "texture \"small\"",
                    "at the beginning of unlabelled render pass", "at command 1 of"}));
}

TEST_F(CommandErrors, DynamicOffsetsAreReadOnlyIfTheirCountIsRight) {
  WGPUBindGroupLayoutEntry entry = bufferEntry(0);
  entry.buffer.hasDynamicOffset = true;
  const BindGroup group = bindGroup(labelledLayout("objects", {entry}), {createBuffer(512)});
  const uint32_t offset = 256;
  const auto errorWith = [&](size_t count) {
    return errorInPass([&] { wgpuRenderPassEncoderSetBindGroup(pass, 0, group, count, &offset); });
  };
  EXPECT_TRUE(says(errorWith(1), {"dynamicOffsets[0]", "dynamicOffsets = [256]",
                                  "the offset 0 and the size 512", "give the entry the size"}));
  EXPECT_TRUE(
      says(errorWith(1000000), {"(1000000 of them)", "the group takes 1",
                                "bind group layout \"objects\"", "hasDynamicOffset are [0]"}));
}

TEST_F(CommandErrors, ACommandAfterTheEndGivesItsArguments) {
  begin();
  end();
  EXPECT_TRUE(says(errorOf([&] { wgpuRenderPassEncoderSetScissorRect(pass, 1, 2, 3, 4); }),
                   {"has ended", "x = 1, y = 2, width = 3, height = 4"}));
}

TEST_F(CommandErrors, ThePassThatWasLeftOpenIsNamedEvenOnceReleased) {
  encoder = createEncoder();
  wgpuComputePassEncoderEnd(beginComputePass(encoder, "earlier"));
  beginComputePass(encoder, "physics");
  EXPECT_TRUE(says(errorOf([&] { finish(encoder); }), {"has not ended: compute pass \"physics\""}));

  encoder = createEncoder();
  beginComputePass(encoder, "physics");
  wgpuCommandEncoderClearBuffer(encoder, createBuffer(4), 0, 4);
  EXPECT_TRUE(says(errorOf([&] { finish(encoder); }),
                   {"locked", "compute pass \"physics\"", "size = 4", "command 2 of"}));
}

TEST_F(CommandErrors, GroupsThatWereNotPoppedAreNamed) {
  EXPECT_TRUE(says(errorInPass([&] {
                     wgpuRenderPassEncoderPushDebugGroup(pass, view("outer"));
                     wgpuRenderPassEncoderPushDebugGroup(pass, {});
                   }),
                   {R"(2 debug groups that were not popped: "" in "outer")",
                    "command 1 of unlabelled command encoder"}));
}

TEST_F(CommandErrors, ManyGroupsAndLongNamesAreCutShort) {
  std::string name;
  for (int i = 0; i < 1000; ++i) name += "\xC3\xA9";
  encoder = createEncoder();
  for (int i = 0; i < 1000; ++i) wgpuCommandEncoderPushDebugGroup(encoder, view(std::to_string(i)));
  wgpuCommandEncoderPushDebugGroup(encoder, view(name));
  wgpuCommandEncoderPopDebugGroup(encoder);
  wgpuCommandEncoderPushDebugGroup(encoder, view(name));
  wgpuCommandEncoderClearBuffer(encoder, nullptr, 0, 4);
  const std::string message = errorOf([&] { finish(encoder); });
  EXPECT_TRUE(
      says(message, {'"' + name.substr(0, 254) + R"(" in "999" in "998")", "and 969 more"}));
  EXPECT_LT(message.size(), 1000U);
}

}  // namespace
}  // namespace skua::test
