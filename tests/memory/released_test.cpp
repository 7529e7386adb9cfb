// Resources that are released and never destroyed, as RAII handles and garbage collectors do it.
// While only work on the queue keeps one, its memory counts as coming back.

#include "api/objects.h"

namespace skua::test {
namespace {

constexpr uint64_t kSize = 4 * kMiB;
constexpr WGPUExtent3D kTextureSize = {1024, 1024, 1};

class Released : public ObjectTest {
 protected:
  Released() : ObjectTest(Gpu()), start_(memoryOf(device).liveBytes) {}

  uint64_t liveBytes() const { return memoryOf(device).liveBytes - start_; }
  uint64_t awaitingBytes() const { return memoryOf(device).awaitingGPUBytes; }

  // The program never holds two resources, and there is room for two. An error fails the test. The
  // GPU is slow to start, so the third turn must wait for it.
  void takeTurns(const std::function<void()>& turn) const {
    wgpuDeviceSkuaSetMemoryBudget(device, 2 * kSize + kMiB);
    GpuHold gpu(device);
    const Task starter([&] {
      leaveTimeForMistakes();
      gpu.release();
    });
    for (int i = 0; i < 12; ++i) turn();
    EXPECT_EQ(liveBytes(), 0U);
    EXPECT_TRUE(memoryReturns(device));
  }

  CommandBuffer clearing(WGPUBuffer buffer) const {
    const CommandEncoder commands = createEncoder();
    wgpuCommandEncoderClearBuffer(commands, buffer, 0, 4);
    return finish(commands);
  }

  RenderBundle bundleOf(WGPUBuffer vertices) const {
    const RenderBundleEncoder recorder = newBundleEncoder();
    wgpuRenderBundleEncoderSetVertexBuffer(recorder, 0, vertices, 0, WGPU_WHOLE_SIZE);
    return finishBundle(recorder);
  }

  void execute(WGPURenderBundle bundle) {
    begin();
    wgpuRenderPassEncoderExecuteBundles(pass, 1, &bundle);
    end();
    pass.reset();
    encoder.reset();
  }

  const ComputePipeline counter = computePipeline(kIncrement);

 private:
  const uint64_t start_;
};

TEST_F(Released, ABufferInFlightAwaitsTheGpuAndIsNotListed) {
  GpuHold gpu(device);
  submit(clearing(createBuffer(kSize, kStorage, "gone")));
  EXPECT_EQ(liveBytes(), 0U);
  EXPECT_EQ(awaitingBytes(), kSize);

  WGPUSkuaMemoryReport report = WGPU_SKUA_MEMORY_REPORT_INIT;
  ASSERT_EQ(wgpuDeviceSkuaGetMemoryReport(device, 1, &report), WGPUStatus_Success);
  ASSERT_EQ(report.resourceCount, 1U);
  EXPECT_NE(text(report.resources[0].label), "gone");
  wgpuSkuaMemoryReportFreeMembers(report);

  gpu.release();
  EXPECT_TRUE(memoryReturns(device));
}

TEST_F(Released, AResourceIsLiveWhileAViewAGroupOrABundleOfItIsHeld) {
  GpuHold gpu(device);
  TextureView textureView = viewOf(createTexture(kTextureSize));
  const uint64_t textureBytes = liveBytes();
  BindGroup group = bindGroup(counter, {createBuffer(kSize)});
  RenderBundle bundle = bundleOf(createBuffer(kSize, WGPUBufferUsage_Vertex));
  begin({cleared(textureView)});
  end();
  execute(bundle);
  const CommandEncoder commands = createEncoder();
  dispatch(commands, counter, group);
  submit(commands);
  EXPECT_GE(textureBytes, kSize);
  EXPECT_EQ(awaitingBytes(), 0U);

  textureView.reset();
  EXPECT_EQ(awaitingBytes(), textureBytes);
  group.reset();
  EXPECT_EQ(awaitingBytes(), textureBytes + kSize);
  bundle.reset();
  EXPECT_GE(awaitingBytes(), textureBytes + 2 * kSize);
  EXPECT_EQ(liveBytes(), 0U);
  gpu.release();
  EXPECT_TRUE(memoryReturns(device));
}

TEST_F(Released, SubmittedBuffersDoNotPileUp) {
  takeTurns([&] { submit(clearing(createBuffer(kSize))); });
}

TEST_F(Released, WrittenBuffersDoNotPileUpThoughNothingIsSubmitted) {
  takeTurns([&] { write(createBuffer(kSize), 0, {1}); });
}

TEST_F(Released, WrittenTexturesDoNotPileUpThoughNothingIsSubmitted) {
  takeTurns([&] {
    const Texture texture = createTexture(kTextureSize);
    const WGPUTexelCopyTextureInfo destination{texture};
    const WGPUTexelCopyBufferLayout layout{0, 4, 1};
    const WGPUExtent3D size{1, 1, 1};
    wgpuQueueWriteTexture(queue, &destination, &kWhite, 4, &layout, &size);
  });
}

TEST_F(Released, BuffersThatWereMappedAtCreationDoNotPileUp) {
  const Words words(kSize / 4, 1);
  takeTurns([&] { bufferWith(words); });
}

TEST_F(Released, ResourcesOfViewsGroupsAndBundlesDoNotPileUp) {
  takeTurns([&] {
    begin({cleared(viewOf(createTexture(kTextureSize)))});
    end();
    execute(bundleOf(createBuffer(kSize, WGPUBufferUsage_Vertex)));
    const CommandEncoder commands = createEncoder();
    dispatch(commands, counter, bindGroup(counter, {createBuffer(kSize)}));
    submit(commands);
  });
}

TEST_F(Released, AResourceThatOutlastsItsWorkIsLiveAgain) {
  CommandBuffer unsubmitted;
  {
    const GpuHold gpu(device);
    const Buffer buffer = createBuffer(kSize);
    unsubmitted = clearing(buffer);
    submit(clearing(buffer));
  }
  EXPECT_TRUE(memoryReturns(device));
  EXPECT_EQ(liveBytes(), kSize);
}

// A report that has a long label to copy holds the release up, so that the submit overtakes it.
TEST_F(Released, ABufferThatIsReleasedDuringItsSubmitAwaitsTheGpu) {
  const Buffer labelled = createBuffer(2 * kSize, kStorage, std::string(32 * kMiB, 'a').c_str());
  for (int round = 0; round < 5; ++round) {
    Buffer buffer = createBuffer(kSize);
    const CommandBuffer commands = clearing(buffer);
    GpuHold gpu(device);
    {
      const Task reporter([&] {
        WGPUSkuaMemoryReport report = WGPU_SKUA_MEMORY_REPORT_INIT;
        EXPECT_EQ(wgpuDeviceSkuaGetMemoryReport(device, 1, &report), WGPUStatus_Success);
        wgpuSkuaMemoryReportFreeMembers(report);
      });
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      const Task releaser([&] { buffer.reset(); });
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      submit(commands);
    }
    EXPECT_EQ(awaitingBytes(), kSize);
    EXPECT_EQ(liveBytes(), 2 * kSize);
    gpu.release();
    ASSERT_TRUE(memoryReturns(device));
  }
}

TEST_F(Released, SmallBuffersBesideALargeOneAreNotFlushedOneByOne) {
  const GpuHold gpu(device);
  submit(clearing(createBuffer(8 * kSize)));
  constexpr uint32_t kCount = 2000;
  for (uint32_t i = 0; i < kCount; ++i) write(createBuffer(4), 0, {i});
  EXPECT_LT(gpu.submissions(), kCount / 2);
}

TEST_F(Released, AnUnsubmittedCommandBufferKeepsItsResourcesUntilItHasRun) {
  wgpuDeviceSkuaSetMemoryBudget(device, kSize + kMiB);
  const CommandBuffer commands = clearing(createBuffer(kSize));
  EXPECT_EQ(liveBytes(), kSize);
  EXPECT_ERROR(WGPUErrorFilter_OutOfMemory, "budget", createBuffer(kSize));
  GpuHold gpu(device);
  submit(commands);
  EXPECT_EQ(awaitingBytes(), kSize);
  gpu.release();
  const Buffer successor = createBuffer(kSize);
  EXPECT_EQ(liveBytes(), kSize);
}

}  // namespace
}  // namespace skua::test
