// Spare memory: each kind is reported, has a bound, and goes when it is not used.

#include "api/observe.h"
#include "memory/churn.h"

namespace skua::test {
namespace {

using Kind = uint64_t WGPUSkuaSpareMemory::*;

class Spares : public OwnDeviceTest {
 protected:
  uint64_t spare(Kind kind) const { return spareMemoryOf(device).*kind; }

  // A sweep may come between the work and the look, so this tries again.
  bool leaves(Kind kind, uint64_t atLeast, const std::function<void()>& work) const {
    for (int attempt = 0; attempt < 20; ++attempt) {
      work();
      if (spare(kind) >= atLeast) return true;
    }
    return false;
  }

  Churn churn{*this};
};

TEST_F(Spares, EveryKindIsReportedAndGoesWhenTheDeviceIsIdle) {
  churn.indirectDispatches(1);  // This makes a kernel of the device's own, which stays.
  ASSERT_TRUE(comesToRest(device));
  const int64_t objects = liveVulkanObjects();
  const uint64_t reserved = memoryOf(device).reservedBytes;

  EXPECT_TRUE(
      leaves(&WGPUSkuaSpareMemory::blockBytes, kMiB, [&] { churn.resources(40, 1 << 24); }));
  EXPECT_TRUE(leaves(&WGPUSkuaSpareMemory::stagingBytes, 1, [&] { churn.write(); }));
  churn.indirectDispatches(1);
  EXPECT_TRUE(leaves(&WGPUSkuaSpareMemory::commandBytes, 1, [&] { churn.commandBuffers(9, 99); }));
  EXPECT_TRUE(leaves(&WGPUSkuaSpareMemory::bundleBytes, 1, [&] { churn.bundle(); }));
  EXPECT_TRUE(leaves(&WGPUSkuaSpareMemory::descriptorBytes, 1, [&] { churn.bindGroups(99); }));
  EXPECT_TRUE(leaves(&WGPUSkuaSpareMemory::imageViewBytes, 1, [&] { churn.imageViews(99); }));
  EXPECT_TRUE(leaves(&WGPUSkuaSpareMemory::compiledBytes, 1, [&] { churn.descriptors(2); }));
  EXPECT_TRUE(leaves(&WGPUSkuaSpareMemory::objectBytes, 1, [&] { churn.bindGroups(99); }));
  churn.write();

  const WGPUSkuaSpareMemory all = spareMemoryOf(device);
  EXPECT_EQ(all.totalBytes, all.blockBytes + all.stagingBytes + all.commandBytes + all.bundleBytes +
                                all.descriptorBytes + all.imageViewBytes + all.compiledBytes +
                                all.objectBytes);
  EXPECT_GT(liveVulkanObjects(), objects);

  EXPECT_TRUE(comesToRest(device));
  EXPECT_TRUE(eventually([&] { return liveVulkanObjects() <= objects; }));
  EXPECT_LE(memoryOf(device).reservedBytes, reserved);
  churn.bundle();
}

TEST_F(Spares, WhatABurstLeftGoesWhileTheDeviceStaysBusy) {
  const int64_t pools = liveVulkanObjects("CommandPool");
  const int64_t descriptorPools = liveVulkanObjects("DescriptorPool");
  const int64_t views = liveVulkanObjects("ImageView");
  churn.commandBuffers(200, 20'000);
  churn.bindGroups(2000);
  churn.imageViews(500);
  EXPECT_TRUE(eventually([&] {
    churn.commandBuffers(2, 1);
    churn.bindGroups(2);
    return spare(&WGPUSkuaSpareMemory::commandBytes) < kMiB / 2 &&
           liveVulkanObjects("CommandPool") <= pools + 4 &&
           liveVulkanObjects("DescriptorPool") <= descriptorPools + 1 &&
           liveVulkanObjects("ImageView") <= views + 1;
  }));
}

// The validation layer keeps a history of its own, so the heap is judged in a run without it.
class HeapOfSpares : public Spares {
 protected:
  // Runs `frame` many times, and expects the heap to grow by less than a few such frames take.
  void expectFlatHeap(const std::function<void()>& frame) {
    const int64_t start = heapBytes();
    const int64_t oneFrame = (churn.draws(kManyDraws), heapBytes() - start);
    for (int i = 0; i < 30; ++i) frame();
    EXPECT_LT(heapBytes() - start, 6 * std::max<int64_t>(oneFrame, 2 * kMiB));
  }

  static constexpr uint32_t kManyDraws = 100'000;
};

// Each small command buffer in turn gets the recording that the large one has left.
TEST_F(HeapOfSpares, ALargeCommandBufferThatWandersDoesNotMakeEveryRecordingLarge) {
  expectFlatHeap([&] { churn.commandBuffers(40, kManyDraws); });
}

TEST_F(HeapOfSpares, SmallCommandBuffersThatAreKeptDoNotKeepTheMemoryOfLargeOnes) {
  const Buffer total = createBuffer(4);
  const ComputePipeline counter = computePipeline(kIncrement);
  std::vector<CommandBuffer> kept;
  expectFlatHeap([&] {
    churn.draws(kManyDraws);
    const CommandEncoder encoder = createEncoder();
    dispatch(encoder, counter, bindGroup(counter, {total}));
    kept.push_back(finish(encoder));
  });
  for (const CommandBuffer& commands : kept) submit(commands);
  EXPECT_EQ(read(total), Words{30});
}

TEST_F(HeapOfSpares, ASmallReusableCommandBufferDoesNotKeepTheMemoryOfALargeOne) {
  const Buffer total = createBuffer(4);
  const ComputePipeline counter = computePipeline(kIncrement);
  churn.draws(4 * kManyDraws);
  const CommandEncoder encoder = createEncoder();
  dispatch(encoder, counter, bindGroup(counter, {total}));
  CommandBuffer commands = finishReusable(encoder);
  submit(commands);
  submit(commands);
  EXPECT_EQ(read(total), Words{2});

  ASSERT_TRUE(comesToRest(device));
  const int64_t withIt = heapBytes();
  commands = {};
  ASSERT_TRUE(comesToRest(device));
  EXPECT_LT(withIt - heapBytes(), static_cast<int64_t>(2 * kMiB));
}

TEST_F(HeapOfSpares, CommandBuffersThatAreLargeByTheirBundlesKeepTheirPools) {
  const auto poolsMadeForAFrame = [&] {
    const uint64_t before = callCount("vkCreateCommandPool");
    std::array<CommandBuffer, 5> frame;
    for (CommandBuffer& commands : frame) commands = churn.draws(1, 700);
    return callCount("vkCreateCommandPool") - before;
  };
  EXPECT_GT(poolsMadeForAFrame(), 0U);
  // A sweep may take the pools between two frames, so this tries again.
  int attempts = 20;
  while (attempts > 0 && poolsMadeForAFrame() != 0) --attempts;
  EXPECT_GT(attempts, 0);
}

TEST_F(Spares, AFewBindGroupsThatSurviveABurstDoNotKeepTheSetsOfTheRest) {
  const uint64_t frees = callCount("vkFreeDescriptorSets");
  const std::vector<BindGroup> survivors = churn.bindGroups(5000);
  EXPECT_TRUE(eventually([&] { return callCount("vkFreeDescriptorSets") > frees + 10; }));
  const int64_t pools = liveVulkanObjects("DescriptorPool");
  const std::vector<BindGroup> successors = churn.bindGroups(1000);
  EXPECT_LE(liveVulkanObjects("DescriptorPool"), pools) << "the freed sets can be had again";
}

TEST_F(Spares, CommandsKeepWithinTheirBound) {
  const int64_t pools = liveVulkanObjects("CommandPool");
  churn.commandBuffers(1500, 1);
  EXPECT_TRUE(eventually([&] {
    EXPECT_LE(spare(&WGPUSkuaSpareMemory::commandBytes), 64 * kMiB);
    return liveVulkanObjects("CommandPool") < pools + 1100;
  }));
}

TEST_F(Spares, DescriptorsAndObjectsKeepWithinTheirBounds) {
  churn.bindGroups(24'000);
  EXPECT_LE(spare(&WGPUSkuaSpareMemory::descriptorBytes), 16 * kMiB);
  EXPECT_LE(spare(&WGPUSkuaSpareMemory::objectBytes), 4 * kMiB);
}

TEST_F(Spares, ImageViewsKeepWithinTheirBound) {
  const int64_t views = liveVulkanObjects("ImageView");
  churn.imageViews(6000);
  EXPECT_LE(spare(&WGPUSkuaSpareMemory::imageViewBytes), 4 * kMiB);
  EXPECT_LE(liveVulkanObjects("ImageView"), views + 4096);
}

TEST_F(Spares, OnlyTheLatestPipelinesAndSamplersAreKept) {
  const int64_t pipelines = liveVulkanObjects("Pipeline");
  const int64_t samplers = liveVulkanObjects("Sampler");
  churn.descriptors(24);
  EXPECT_LE(liveVulkanObjects("Pipeline"), pipelines + 17);
  EXPECT_LE(liveVulkanObjects("Sampler"), samplers + 16);
  EXPECT_LE(spare(&WGPUSkuaSpareMemory::compiledBytes), 16 * kMiB);
}

TEST_F(Spares, AViewThatIsInUseOutlastsTheSweeps) {
  const Texture texture = createTexture({1, 1, 1}, WGPUTextureFormat_R32Uint,
                                        kCopyable | WGPUTextureUsage_TextureBinding);
  const uint32_t texel = 77;
  writeTexture(texture, &texel);
  const Buffer result = createBuffer(4);
  const ComputePipeline pipeline = computePipeline(R"(
    @group(0) @binding(0) var input: texture_2d<u32>;
    @group(0) @binding(1) var<storage, read_write> result: u32;
    @compute @workgroup_size(1) fn main() { result = textureLoad(input, vec2(0), 0).x; })");
  const BindGroup group = bindGroup(pipeline, {viewOf(texture), result});
  const Texture target = createTexture({1, 1, 1});
  const CommandEncoder encoder = createEncoder();
  wgpuRenderPassEncoderEnd(beginRenderPass(encoder, {cleared(viewOf(target), {1, 0, 0, 0})}));
  dispatch(encoder, pipeline, group);
  const CommandBuffer commands = finish(encoder);

  churn.imageViews(5000);
  EXPECT_TRUE(eventually([&] { return spare(&WGPUSkuaSpareMemory::imageViewBytes) == 0; }));
  submit(commands);
  EXPECT_EQ(read(result), Words{texel});
  EXPECT_EQ(as<uint32_t>(readTexture(target)), Words{255});
}

TEST_F(Spares, WritesThatNoSubmitFollowsArriveAndGiveUpTheirStaging) {
  const Buffer buffer = createBuffer(kMiB);
  const Words words = sequence(kMiB / 4);
  const uint64_t submits = callCount("vkQueueSubmit2");
  write(buffer, 0, words);
  churn.write();
  EXPECT_TRUE(eventually([&] { return callCount("vkQueueSubmit2") > submits; }));
  EXPECT_TRUE(eventually([&] { return spare(&WGPUSkuaSpareMemory::stagingBytes) == 0; }));
  EXPECT_EQ(read(buffer), words);
}

}  // namespace
}  // namespace skua::test
