// Bursts of small submits, which the workaround gather_submits sends to the driver together.

#include "api/observe.h"
#include "drivers/forced.h"

namespace skua::test {
namespace {

constexpr uint32_t kBurst = 20;

class Bursts : public GpuTest {
 protected:
  explicit Bursts(bool isOn = true) : GpuTest(gpuForcing("gather_submits", isOn)) {}

  CommandBuffer copying(WGPUBuffer from, WGPUBuffer to, uint32_t word = 0) const {
    const CommandEncoder encoder = createEncoder();
    wgpuCommandEncoderCopyBufferToBuffer(encoder, from, 0, to, uint64_t{4} * word, 4);
    return finish(encoder);
  }

  // Each step writes its number and copies that to `history`. Returns whether any step is left
  // with the queue, or has shared a call of the driver.
  bool burst(const GpuHold& gpu) {
    std::vector<CommandBuffer> steps;
    for (uint32_t i = 0; i < kBurst; ++i) steps.push_back(copying(source, history, i));
    const uint64_t before = gpu.submissions();
    first += kBurst;
    for (uint32_t i = 0; i < kBurst; ++i) {
      write(source, 0, {first + i});
      submit(steps[i]);
    }
    return gpu.submissions() - before < kBurst;
  }

  const Buffer source = createBuffer(4);
  const Buffer history = createBuffer(uint64_t{4} * kBurst);
  uint32_t first = 0;
};

// On a busy machine the submits may be too far apart for a burst, so these tests try again.
TEST_F(Bursts, ShareCallsOfTheDriverAndKeepTheirOrder) {
  EXPECT_TRUE(eventually([&] {
    GpuHold gpu(device);
    const bool wasGathered = burst(gpu);
    gpu.release();
    EXPECT_EQ(read(history), sequence(kBurst, first));
    return wasGathered;
  }));
}

// A released buffer is freed once the last step, which uses it, has run.
TEST_F(Bursts, RunWithNoFurtherCall) {
  for (int i = 0; i < 20; ++i) {
    const CommandBuffer last = copying(bufferWith({1}), source);
    GpuHold gpu(device);
    burst(gpu);
    submit(last);
    gpu.release();
    EXPECT_TRUE(eventually([&] { return objectCount(device, WGPUSkuaObjectType_Buffer) == 2; }));
  }
}

TEST_F(Bursts, AFutureWaitsForThemAndForNoLaterSubmit) {
  const Buffer result = createBuffer(4, kReadback);
  for (int i = 0; i < 20; ++i) {
    const CommandBuffer commands[] = {copying(source, result), copying(history, source)};
    GpuHold gpu(device);
    burst(gpu);
    submit(commands[0]);
    const uint64_t upToResult = gpu.submissions();
    submit(commands[1]);
    const WGPUFuture done = wgpuQueueOnSubmittedWorkDone(queue, {nullptr, kWaitAnyOnly});
    gpu.allow(upToResult);
    EXPECT_EQ(read(result), Words{first + kBurst - 1});
    EXPECT_EQ(waitFor(instance, done, 0), WGPUWaitStatus_TimedOut);
    gpu.release();
    wait(done);
  }
}

// The device's thread would send the last of them, but the callback keeps it.
TEST_F(Bursts, AreNotLeftWithTheQueueWhileACallbackBlocks) {
  std::atomic<bool> hasBegun = false;
  std::atomic<bool> mayReturn = false;
  Outcome blocked([&] {
    hasBegun = true;
    EXPECT_TRUE(eventually([&] { return mayReturn.load(); }));
  });
  {
    const GpuHold gpu(device);
    submit(copying(source, history));
    wgpuQueueOnSubmittedWorkDone(queue, blocked(kSpontaneous));
  }
  EXPECT_TRUE(eventually([&] { return hasBegun.load(); }));
  for (int i = 0; i < 5; ++i) EXPECT_FALSE(burst(GpuHold(device)));
  mayReturn = true;
  EXPECT_TRUE(blocked.arrives());
  waitForQueue();
  EXPECT_EQ(read(history), sequence(kBurst, first));
}

// Whatever the queue still has when the device ends is let go of.
TEST_F(Bursts, LeaveNothingBehindWhenTheDeviceIsLost) {
  const CommandBuffer last = copying(bufferWith({1}), source);
  GpuHold gpu(device);
  burst(gpu);
  submit(last);
  wgpuDeviceDestroy(device);
  wait(wgpuQueueOnSubmittedWorkDone(queue, {nullptr, kWaitAnyOnly}));
  gpu.release();
  EXPECT_TRUE(eventually([&] { return objectCount(device, WGPUSkuaObjectType_Buffer) == 2; }));
}

class BurstsUngathered : public Bursts {
 protected:
  BurstsUngathered() : Bursts(false) {}
};

TEST_F(BurstsUngathered, ReachTheDriverOneByOne) {
  GpuHold gpu(device);
  EXPECT_FALSE(burst(gpu));
  gpu.release();
  EXPECT_EQ(read(history), sequence(kBurst, first));
}

}  // namespace
}  // namespace skua::test
