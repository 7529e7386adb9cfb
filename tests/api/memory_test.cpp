// Memory: the report, the budget, running out, and that nothing piles up.

#include <algorithm>
#include <random>

#include "observe.h"
#include "support/layer.h"

namespace skua::test {
namespace {

using Memory = OwnDeviceTest;

#define EXPECT_OUT_OF_MEMORY(part, ...) EXPECT_ERROR(WGPUErrorFilter_OutOfMemory, part, __VA_ARGS__)

void clear(const Gpu& gpu, WGPUBuffer buffer) {
  const CommandEncoder encoder = gpu.createEncoder();
  wgpuCommandEncoderClearBuffer(encoder, buffer, 0, 4);
  gpu.submit(encoder);
}

TEST_F(Memory, TheReportFollowsABufferFromLiveToTheDriver) {
  constexpr uint64_t kSize = 48 * kMiB;
  const WGPUSkuaMemoryReport start = memoryOf(device);
  EXPECT_EQ(start.liveBytes + start.awaitingGPUBytes, 0U);
  EXPECT_GT(start.driverBudgetBytes, kSize);
  EXPECT_EQ(start.budgetBytes, WGPU_SKUA_NO_MEMORY_BUDGET);

  const Buffer buffer = createBuffer(kSize);
  EXPECT_EQ(memoryOf(device).liveBytes, kSize);
  EXPECT_GE(memoryOf(device).reservedBytes, kSize);
  GpuHold gpu(device);
  clear(*this, buffer);
  wgpuBufferDestroy(buffer);
  EXPECT_EQ(memoryOf(device).liveBytes, 0U);
  EXPECT_EQ(memoryOf(device).awaitingGPUBytes, kSize);

  // Watched at the driver, so that not even the report is called.
  const int64_t blocks = liveVulkanObjects("Memory");
  gpu.release();
  EXPECT_TRUE(eventually([&] { return liveVulkanObjects("Memory") < blocks; }));
  EXPECT_TRUE(eventually([&] { return memoryOf(device).reservedBytes < kSize; }));
  EXPECT_TRUE(memoryReturns(device));
}

TEST_F(Memory, TheReportCountsObjectsAndListsTheLargestByLabel) {
  const Buffer buffers[] = {createBuffer(1024, kStorage, "small"),
                            createBuffer(4 * kMiB, kStorage, "large"),
                            createBuffer(8 * kMiB, kStorage, "destroyed")};
  wgpuBufferDestroy(buffers[2]);
  Texture texture = createTexture({256, 256, 1});
  wgpuTextureSetLabel(texture, view("middle"));
  TextureView textureView = viewOf(texture);
  texture.reset();

  WGPUSkuaMemoryReport report = WGPU_SKUA_MEMORY_REPORT_INIT;
  ASSERT_EQ(wgpuDeviceSkuaGetMemoryReport(device, 2, &report), WGPUStatus_Success);
  ASSERT_EQ(report.resourceCount, 2U);
  EXPECT_EQ(text(report.resources[0].label), "large");
  EXPECT_EQ(report.resources[0].bytes, 4 * kMiB);
  EXPECT_EQ(text(report.resources[1].label), "middle");
  EXPECT_EQ(report.resources[1].type, WGPUSkuaObjectType_Texture);
  ASSERT_EQ(report.tallyCount, size_t{WGPUSkuaObjectType_TextureView});
  EXPECT_EQ(text(report.tallies[0].typeName), "bind group");
  wgpuSkuaMemoryReportFreeMembers(report);

  EXPECT_EQ(objectCount(device, WGPUSkuaObjectType_Buffer), 3U);
  EXPECT_EQ(objectCount(device, WGPUSkuaObjectType_Texture), 1U) << "its view holds it";
  textureView.reset();
  EXPECT_EQ(objectCount(device, WGPUSkuaObjectType_Texture), 0U);
}

TEST_F(Memory, EmptyBlocksGoBackToTheDriverLessASmallReserve) {
  std::vector<Buffer> buffers(160);
  for (Buffer& buffer : buffers) buffer = createBuffer(kMiB);
  EXPECT_GE(memoryOf(device).reservedBytes, 160 * kMiB);
  for (const Buffer& buffer : buffers) wgpuBufferDestroy(buffer);
  EXPECT_TRUE(eventually([&] { return memoryOf(device).reservedBytes <= 32 * kMiB; }));
}

TEST_F(Memory, PastTheBudgetIsOutOfMemoryUntilOneDestroy) {
  wgpuDeviceSkuaSetMemoryBudget(device, 4 * kMiB);
  EXPECT_EQ(memoryOf(device).budgetBytes, 4 * kMiB);
  std::vector<Buffer> buffers(4);
  for (Buffer& buffer : buffers) buffer = createBuffer(kMiB);
  Buffer refused;
  EXPECT_OUT_OF_MEMORY("budget", refused = createBuffer(kMiB));
  EXPECT_OUT_OF_MEMORY("budget", createTexture({512, 512, 1}));
  EXPECT_INVALID("invalid", write(refused, 0, {1}));

  wgpuBufferDestroy(buffers[0]);
  buffers[0] = createBuffer(kMiB);
  EXPECT_EQ(memoryOf(device).liveBytes, 4 * kMiB);
  wgpuDeviceSkuaSetMemoryBudget(device, WGPU_SKUA_NO_MEMORY_BUDGET);
  EXPECT_EQ(read(createBuffer(4)), Words{0});
}

TEST_F(Memory, AnAllocationWaitsForDestroyedMemoryButNotForEver) {
  wgpuDeviceSkuaSetMemoryBudget(device, kMiB);
  const Buffer buffer = createBuffer(kMiB);
  GpuHold gpu(device);
  clear(*this, buffer);
  wgpuBufferDestroy(buffer);
  EXPECT_OUT_OF_MEMORY("budget", createBuffer(kMiB));

  // With the completion thread stopped, only the allocation itself can find the GPU finished.
  Hold completion("vkGetSemaphoreCounterValue");
  EXPECT_TRUE(completion.caught());
  gpu.release();
  const Buffer successor = createBuffer(kMiB);
  EXPECT_EQ(memoryOf(device).liveBytes, kMiB);
}

TEST_F(Memory, TheDeviceWorksOnAfterTheDriverHadNoMemory) {
  {
    const Fault fault("vkAllocateMemory", VK_ERROR_OUT_OF_DEVICE_MEMORY);
    EXPECT_OUT_OF_MEMORY("VK_ERROR_OUT_OF_DEVICE_MEMORY", createBuffer(kMiB));
    EXPECT_OUT_OF_MEMORY("VK_ERROR_OUT_OF_DEVICE_MEMORY", createTexture({64, 64, 1}));
  }
  EXPECT_EQ(memoryOf(device).liveBytes + memoryOf(device).reservedBytes, 0U);
  EXPECT_EQ(read(bufferWith({7})), Words{7});
}

TEST_F(Memory, EncodersAndFuturesDoNotPileUp) {
  // The validation layer keeps a history of its own, so the heap is judged in a run without it.
  const bool judgesHeap = layerVersion() == 0;
  const int rounds = judgesHeap ? 6667 : 10;  // A million encoders.
  constexpr int kPerRound = 50;
  const Buffer buffer = createBuffer(4);
  const auto round = [&] {
    GpuHold gpu(device);
    for (int i = 0; i < 3 * kPerRound; ++i) {
      const CommandEncoder encoder = createEncoder();
      wgpuCommandEncoderClearBuffer(encoder, buffer, 0, 4);
      if (i % 3 == 0) submit(encoder);
      if (i % 3 == 1) finish(encoder);
      wgpuQueueOnSubmittedWorkDone(queue, {nullptr, i % 2 == 0 ? kSpontaneous : kProcessEvents});
    }
    gpu.release();
    waitForQueue();
    wgpuInstanceProcessEvents(instance);
    EXPECT_TRUE(
        eventually([&] { return objectCount(device, WGPUSkuaObjectType_CommandBuffer) == 0; }));
  };
  for (int i = 0; i < 3; ++i) round();
  const int64_t objects = liveVulkanObjects();
  const int64_t heap = heapBytes();
  for (int i = 0; i < rounds; ++i) round();
  EXPECT_LE(liveVulkanObjects(), objects + kPerRound);
  EXPECT_EQ(objectCount(device, WGPUSkuaObjectType_CommandEncoder), 0U);
  if (judgesHeap) {
    // The least that one of the three kinds could leak is 32 bytes each time. Half of that leaves
    // room for the spare command pools that are allowed above.
    EXPECT_LT(heapBytes() - heap, rounds * kPerRound * 16);
  }
}

TEST(Lifetime, FiftyDevicesAndTheirObjectsCanBeReleasedInAnyOrder) {
  const int64_t objects = (Gpu::shared(), liveVulkanObjects());
  std::vector<std::function<void()>> holders;
  const auto keep = [&](const auto& handle) { holders.emplace_back([handle] {}); };
  std::mt19937 random(1);
  for (int i = 0; i < 50; ++i) {
    const Gpu gpu;
    const Buffer buffer = gpu.createBuffer(4);
    const Texture texture = gpu.createTexture({1, 1, 1});
    const CommandEncoder open = gpu.createEncoder();
    const CommandEncoder finished = gpu.createEncoder();
    wgpuCommandEncoderClearBuffer(finished, buffer, 0, 4);
    clear(gpu, buffer);
    gpu.write(buffer, 0, {1});
    keep(gpu.adapter);
    keep(gpu.device);
    keep(gpu.queue);
    keep(buffer);
    keep(Gpu::finish(finished));
    keep(Gpu::beginRenderPass(open, {Gpu::cleared(Gpu::viewOf(texture))}));
    std::shuffle(holders.begin(), holders.end(), random);
    holders.resize(std::min<size_t>(holders.size(), 20));
  }
  holders.clear();
  EXPECT_TRUE(eventually([&] { return liveVulkanObjects() <= objects; }));
}

}  // namespace
}  // namespace skua::test
