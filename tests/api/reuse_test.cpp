// Reusable command buffers: each submit has the effect of encoding the same commands again.

#include "objects.h"

namespace skua::test {
namespace {

class Reuse : public AllFeaturesObjectTest {
 protected:
  // Adds one to the first word of `buffer`.
  void encodeIncrement(WGPUCommandEncoder to, const Buffer& buffer) const {
    dispatch(to, increment, bindGroup(increment, {buffer}));
  }

  CommandBuffer reusableIncrement(const Buffer& buffer) const {
    const CommandEncoder once = createEncoder();
    encodeIncrement(once, buffer);
    return finishReusable(once);
  }

  // Ends the open render pass.
  CommandBuffer endReusable() {
    wgpuRenderPassEncoderEnd(pass);
    return finishReusable(encoder);
  }

  const ComputePipeline increment = computePipeline(kIncrement);
  const Buffer counter = createBuffer(4, kStorage, "counter");
};

TEST_F(Reuse, EverySubmitRunsWithoutWaitingForTheOneBefore) {
  const CommandBuffer commands = reusableIncrement(counter);
  for (int i = 0; i < 50; ++i) submit(commands);
  EXPECT_EQ(read(counter), Words{50});
}

TEST_F(Reuse, OneSubmitMayListItSeveralTimesAmongSmallOnes) {
  const CommandBuffer commands = reusableIncrement(counter);
  const Buffer history = createBuffer(4 * 10);
  std::vector<CommandBuffer> held;
  for (uint64_t i = 0; i < 10; ++i) {
    const CommandEncoder copy = createEncoder();
    wgpuCommandEncoderCopyBufferToBuffer(copy, counter, 0, history, 4 * i, 4);
    held.push_back(i % 2 ? commands : reusableIncrement(counter));
    held.push_back(finish(copy));
  }
  const std::vector<WGPUCommandBuffer> list(held.begin(), held.end());
  wgpuQueueSubmit(queue, list.size(), list.data());
  EXPECT_EQ(read(history), sequence(10, 1));
}

TEST_F(Reuse, EachRunSeesTheWritesBeforeItAndNoLaterOne) {
  const Buffer step = createBuffer(4);
  const ComputePipeline append = computePipeline(R"(
    @group(0) @binding(0) var<storage> digit: u32;
    @group(0) @binding(1) var<storage, read_write> number: u32;
    @compute @workgroup_size(1) fn main() { number = 10 * number + digit; })");
  encoder = createEncoder();
  dispatch(encoder, append, bindGroup(append, {step, counter}));
  const CommandBuffer commands = finishReusable(encoder);
  for (uint32_t digit = 1; digit < 10; ++digit) {
    write(step, 0, {digit});
    submit(commands);
  }
  EXPECT_EQ(read(counter), Words{123456789});
}

TEST_F(Reuse, WithoutTheOptionSetASecondSubmitFails) {
  WGPUSkuaCommandBufferReuse reuse = WGPU_SKUA_COMMAND_BUFFER_REUSE_INIT;
  const WGPUCommandBufferDescriptor desc{&reuse.chain};
  submit(reusableIncrement(counter));
  waitForQueue();  // The next encoder gets the memory of a reusable command buffer.
  encoder = createEncoder();
  encodeIncrement(encoder, counter);
  const CommandBuffer commands = wgpuCommandEncoderFinish(encoder, &desc);
  submit(commands);
  EXPECT_INVALID("submitted already", submit(commands));
  EXPECT_EQ(read(counter), Words{2});
}

TEST_F(Reuse, AMappedBufferFailsTheSubmitOnlyUntilItIsUnmapped) {
  const Buffer result = createBuffer(4, kReadback, "result");
  encoder = createEncoder();
  encodeIncrement(encoder, counter);
  wgpuCommandEncoderCopyBufferToBuffer(encoder, counter, 0, result, 0, 4);
  const CommandBuffer commands = finishReusable(encoder);
  for (uint32_t run = 1; run < 4; ++run) {
    submit(commands);
    map(result, WGPUMapMode_Read);
    EXPECT_INVALID("buffer \"result\" is mapped", submit(commands));
    wgpuBufferUnmap(result);
    EXPECT_EQ(read(result), Words{run});
  }
}

TEST_F(Reuse, ADestroyedResourceFailsEveryLaterSubmitAndNoEarlierOne) {
  const Buffer copy = createBuffer(4);
  encoder = createEncoder();
  encodeIncrement(encoder, counter);
  wgpuCommandEncoderCopyBufferToBuffer(encoder, counter, 0, copy, 0, 4);
  const CommandBuffer commands = finishReusable(encoder);
  submit(commands);
  wgpuBufferDestroy(createBuffer(4));
  submit(commands);
  wgpuBufferDestroy(counter);
  EXPECT_INVALID("buffer \"counter\" is destroyed", submit(commands));
  EXPECT_TRUE(memoryReturns(device));
  EXPECT_INVALID("buffer \"counter\" is destroyed", submit(commands));
  EXPECT_EQ(read(copy), Words{2});

  begin();
  const CommandBuffer clears = endReusable();
  submit(clears);
  wgpuTextureDestroy(target);
  EXPECT_INVALID("is destroyed", submit(clears));
  const CommandBuffer tooLate = reusableIncrement(counter);
  for (int i = 0; i < 2; ++i) EXPECT_INVALID("is destroyed", submit(tooLate));
}

TEST_F(Reuse, ASubmitThatAnotherCommandBufferFailsRunsNothingAndLeavesItUsable) {
  const CommandBuffer commands = reusableIncrement(counter);
  const CommandBuffer spent = finish(createEncoder());
  submit(spent);
  const WGPUCommandBuffer list[] = {commands, spent, commands};
  EXPECT_INVALID("submitted already", wgpuQueueSubmit(queue, 3, list));
  submit(commands);
  EXPECT_EQ(read(counter), Words{1});
}

TEST_F(Reuse, AnEncodersErrorMakesItInvalid) {
  encoder = createEncoder();
  wgpuCommandEncoderClearBuffer(encoder, counter, 0, 8);
  CommandBuffer commands;
  EXPECT_INVALID("do not fit", commands = finishReusable(encoder));
  for (int i = 0; i < 2; ++i) EXPECT_INVALID("invalid", submit(commands));
}

TEST_F(Reuse, WhatIsDiscardedBetweenItsRunsReadsAsZero) {
  const Buffer copy = createBuffer(16);
  const WGPUTexelCopyTextureInfo from{.texture = target};
  const WGPUTexelCopyBufferInfo to{{0, 256, 1}, copy};
  const WGPUExtent3D size{4, 1, 1};
  encoder = createEncoder();
  wgpuCommandEncoderCopyTextureToBuffer(encoder, &from, &to, &size);
  WGPURenderPassColorAttachment discarded = cleared(targetView, {1, 1, 1, 1});
  discarded.storeOp = WGPUStoreOp_Discard;
  pass = beginRenderPass(encoder, {discarded});
  const CommandBuffer copyThenDiscard = endReusable();
  for (uint32_t run = 1; run < 3; ++run) {
    writeTexture(target, sequence(4, run).data());
    submit(copyThenDiscard);
    EXPECT_EQ(read(copy), sequence(4, run));
    submit(copyThenDiscard);
    EXPECT_EQ(read(copy), Words(4));
  }
}

TEST_F(Reuse, IndirectArgumentsAreReadAndCheckedInEachRun) {
  const Buffer groups = createBuffer(12, WGPUBufferUsage_Indirect | WGPUBufferUsage_CopyDst);
  const Buffer words = createBuffer(12);
  encoder = createEncoder();
  const ComputePassEncoder compute = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
  wgpuComputePassEncoderSetPipeline(compute, increment);
  wgpuComputePassEncoderSetBindGroup(compute, 0, bindGroup(increment, {words}), 0, nullptr);
  wgpuComputePassEncoderDispatchWorkgroupsIndirect(compute, groups, 0);
  wgpuComputePassEncoderEnd(compute);
  const CommandBuffer commands = finishReusable(encoder);
  for (const uint32_t count : {1U, UINT32_MAX, 3U, 2U}) {
    write(groups, 0, {count, 1, 1});
    submit(commands);
  }
  EXPECT_EQ(read(words), (Words{3, 2, 1}));
}

TEST_F(Reuse, IndirectDrawsAndTheirQueriesFollowEachRun) {
  const Buffer draw = createBuffer(20, WGPUBufferUsage_Indirect | WGPUBufferUsage_CopyDst);
  const Buffer indices = bufferWith({9, 0, 1, 2}, WGPUBufferUsage_Index);
  const Buffer samples = createBuffer(8, WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc);
  const QuerySet queries = newQuerySet(WGPUQueryType_Occlusion, 1);
  begin({cleared(targetView)}, nullptr, queries);
  wgpuRenderPassEncoderSetPipeline(pass, renderPipeline(kPaintWhite));
  wgpuRenderPassEncoderSetIndexBuffer(pass, indices, WGPUIndexFormat_Uint32, 4, 12);
  wgpuRenderPassEncoderBeginOcclusionQuery(pass, 0);
  wgpuRenderPassEncoderDrawIndexedIndirect(pass, draw, 0);
  wgpuRenderPassEncoderEndOcclusionQuery(pass);
  wgpuRenderPassEncoderEnd(pass);
  wgpuCommandEncoderResolveQuerySet(encoder, queries, 0, 1, samples, 0);
  const CommandBuffer commands = finishReusable(encoder);
  for (const uint32_t indexCount : {3U, 6U, 3U, 0U}) {
    write(draw, 0, {indexCount, 1, 0, 0, 0});
    submit(commands);
    submit(commands);
    EXPECT_EQ(pixels(), Words(4, indexCount == 3 ? kWhite : 0)) << indexCount;
    EXPECT_EQ(read<uint64_t>(samples)[0] != 0, indexCount == 3) << indexCount;
  }
}

TEST_F(Reuse, ItKeepsTheBundlesThatItExecutes) {
  const RenderBundleEncoder bundleEncoder = newBundleEncoder();
  wgpuRenderBundleEncoderSetPipeline(bundleEncoder, renderPipeline(kPaintWhite));
  for (int i = 0; i < 100; ++i) wgpuRenderBundleEncoderDraw(bundleEncoder, 3, 1, 0, 0);
  RenderBundle bundle = finishBundle(bundleEncoder);
  CommandBuffer commands;
  for (int i = 0; i < 3; ++i) {  // The last of these executes what the bundle has kept.
    begin();
    const WGPURenderBundle list[] = {bundle};
    wgpuRenderPassEncoderExecuteBundles(pass, 1, list);
    commands = endReusable();
  }
  bundle = {};
  for (int run = 0; run < 2; ++run) {
    writeTexture(target, Words(4).data());
    submit(commands);
    submit(commands);
    EXPECT_EQ(pixels(), Words(4, kWhite));
  }
}

TEST_F(Reuse, ThreadsMaySubmitItAtOnce) {
  const CommandBuffer commands = reusableIncrement(counter);
  const auto submitOften = [&] {
    for (int i = 0; i < 100; ++i) submit(commands);
  };
  {
    const Task first(submitOften);
    const Task second(submitOften);
  }
  EXPECT_EQ(read(counter), Words{200});
}

using ReuseOnOwnDevice = OwnDeviceTest;

TEST_F(ReuseOnOwnDevice, ItsResourcesAreLiveUntilItIsReleasedAndItsLastRunEnds) {
  const Buffer result = createBuffer(4);
  const ComputePipeline increment = computePipeline(kIncrement);
  const uint64_t before = memoryOf(device).liveBytes;
  CommandBuffer commands;
  {
    const Buffer counter = createBuffer(kMiB);
    const CommandEncoder encoder = createEncoder();
    dispatch(encoder, increment, bindGroup(increment, {counter}));
    wgpuCommandEncoderCopyBufferToBuffer(encoder, counter, 0, result, 0, 4);
    commands = finishReusable(encoder);
  }
  submit(commands);
  waitForQueue();
  EXPECT_EQ(memoryOf(device).liveBytes, before + kMiB);
  EXPECT_EQ(memoryOf(device).awaitingGPUBytes, 0U);

  submit(commands);
  commands = {};
  EXPECT_EQ(read(result), Words{2});
  EXPECT_TRUE(eventually([&] { return objectCount(device, WGPUSkuaObjectType_Buffer) == 1; }));
  EXPECT_TRUE(memoryReturns(device));
}

}  // namespace
}  // namespace skua::test
