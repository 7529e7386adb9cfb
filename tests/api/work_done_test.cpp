// Work-done futures: what they wait for, and their order among a queue's other futures.

#include <algorithm>
#include <deque>
#include <optional>

#include "futures.h"

namespace skua::test {
namespace {

TEST_F(Futures, WorkDoneSettlesInOrderAndAfterEarlierMaps) {
  for (const WGPUCallbackMode mode : {kWaitAnyOnly, kProcessEvents, kSpontaneous}) {
    GpuHold gpu(device);
    std::deque<Outcome> outcomes;
    std::vector<WGPUFutureWaitInfo> list;
    std::vector<Buffer> buffers;
    for (int i = 0; i < 4; ++i) {
      buffers.push_back(createBuffer(4, kReadback));
      write(buffers.back(), 0, {7});
      list.push_back({mapWhole(buffers.back(), WGPUMapMode_Read, outcomes.emplace_back()(mode))});
      list.push_back({wgpuQueueOnSubmittedWorkDone(queue, outcomes.emplace_back()(mode))});
      list.push_back({submitWork(*this, outcomes.emplace_back()(mode))});
    }
    gpu.release();
    std::reverse(list.begin(), list.end());
    EXPECT_TRUE(eventually([&] {
      if (mode == kProcessEvents) wgpuInstanceProcessEvents(instance);
      if (mode == kWaitAnyOnly) waitAny(list, 0);
      return outcomes.back().fired();
    }));
    for (size_t i = 1; i < outcomes.size(); ++i) {
      EXPECT_LT(outcomes[i - 1].order, outcomes[i].order) << "mode " << mode << ", future " << i;
    }
  }
}

TEST_F(Futures, AWaitForWorkEndsAfterEarlierSpontaneousCallbacks) {
  GpuHold gpu(device);
  const Buffer buffer = createBuffer(4, kReadback);
  write(buffer, 0, {7});
  Outcome mapped(leaveTimeForMistakes);
  mapWhole(buffer, WGPUMapMode_Read, mapped(kSpontaneous));
  const WGPUFuture done = wgpuQueueOnSubmittedWorkDone(queue, {nullptr, kWaitAnyOnly});
  gpu.release();
  wait(done);
  EXPECT_TRUE(mapped.fired());
}

TEST_F(Futures, EachFutureWaitsForItsOwnSubmissionAndNoLaterOne) {
  waitForQueue();
  GpuHold gpu(device);
  const WGPUFuture first = submitWork(*this);
  const uint64_t firstCount = gpu.submissions();
  const WGPUFuture second = submitWork(*this);
  EXPECT_EQ(waitFor(instance, first, kMillisecondNs), WGPUWaitStatus_TimedOut);
  gpu.allow(firstCount);
  wait(first);
  EXPECT_EQ(waitFor(instance, second, 20 * kMillisecondNs), WGPUWaitStatus_TimedOut);
  gpu.release();
  wait(second);
}

TEST_F(Futures, MapsAndWorkDoneWaitForWritesThatNoSubmitHasFlushed) {
  const Buffer buffer = createBuffer(4, kReadback);
  const Texture texture = createTexture({128, 128, 1});
  GpuHold gpu(device);
  writeTexture(texture, Words(size_t{128} * 128).data());
  const WGPUFuture done = wgpuQueueOnSubmittedWorkDone(queue, {nullptr, kWaitAnyOnly});
  EXPECT_EQ(waitFor(instance, done, 20 * kMillisecondNs), WGPUWaitStatus_TimedOut);
  gpu.release();
  wait(done);
  write(buffer, 0, {42});
  EXPECT_EQ(read(buffer), Words{42});
}

TEST_F(Futures, WorkDoneLeavesAFewSmallWritesPendingAndTheyStillArrive) {
  const Buffer buffer = createBuffer(4, kReadback);
  // The device flushes by itself once it has been idle for long, so this tries again.
  EXPECT_TRUE(eventually([&] {
    wgpuQueueSubmit(queue, 0, nullptr);
    const uint64_t submits = callCount("vkQueueSubmit2");
    write(buffer, 0, {41});
    waitForQueue();
    return callCount("vkQueueSubmit2") == submits;
  }));
  EXPECT_EQ(read(buffer), Words{41});

  const uint64_t submits = callCount("vkQueueSubmit2");
  for (uint32_t i = 1; i <= 2000; ++i) {
    write(buffer, 0, {i});
    waitForQueue();
  }
  EXPECT_GT(callCount("vkQueueSubmit2"), submits) << "they do not pile up";
  EXPECT_EQ(read(buffer), Words{2000});
}

TEST_F(Futures, ASubmitOfNoCommandBuffersReachesTheDriverOnlyToFlushWrites) {
  const Buffer buffer = createBuffer(4, kReadback);
  const uint64_t submits = callCount("vkQueueSubmit2");
  write(buffer, 0, {41});
  for (int i = 0; i < 3; ++i) {
    wgpuQueueSubmit(queue, 0, nullptr);
    waitForQueue();
    EXPECT_EQ(callCount("vkQueueSubmit2"), submits + 1);
  }
  EXPECT_EQ(read(buffer), Words{41});
}

// The map cannot flush the write, because another thread is inside a submit.
TEST_F(Futures, WorkDoneFollowsAMapWhoseSmallWriteIsStillPending) {
  const Buffer buffer = createBuffer(4, kReadback);
  GpuHold gpu(device);
  Hold submitting("vkEndCommandBuffer");
  const Task submitter([&] {
    write(createBuffer(4), 0, {1});
    wgpuQueueSubmit(queue, 0, nullptr);
  });
  EXPECT_TRUE(submitting.caught());
  write(buffer, 0, {7});
  Outcome mapped;
  mapWhole(buffer, WGPUMapMode_Read, mapped(kSpontaneous));
  const WGPUFuture done = wgpuQueueOnSubmittedWorkDone(queue, {nullptr, kWaitAnyOnly});
  submitting.release();
  EXPECT_TRUE(eventually([&] { return gpu.submissions() >= 2; }));
  gpu.allow(1);
  EXPECT_EQ(waitFor(instance, done, 20 * kMillisecondNs), WGPUWaitStatus_TimedOut);
  gpu.release();
  wait(done);
  EXPECT_TRUE(mapped.fired());
}

TEST(WorkThatIsDone, ItsCallbackMayReleaseEverythingInsideTheCall) {
  for (const WGPUCallbackMode mode : {kSpontaneous, kProcessEvents}) {
    std::optional<Gpu> gpu(std::in_place, GpuOptions{.instance = createInstance()});
    gpu->instance.reset();  // Every future is delivered by itself from now on.
    Outcome releases([&] { gpu.reset(); });
    wgpuQueueOnSubmittedWorkDone(gpu->queue, releases(mode));
    EXPECT_FALSE(gpu);
  }
}

TEST(WorkThatIsDone, ItsFutureOutlivesTheDevice) {
  const Instance instance = createInstance();
  Outcome done;
  const WGPUFuture future =
      wgpuQueueOnSubmittedWorkDone(Gpu({.instance = instance}).queue, done(kWaitAnyOnly));
  EXPECT_EQ(waitFor(instance, future, kPatienceNs), WGPUWaitStatus_Success);
  EXPECT_EQ(done.status, WGPUQueueWorkDoneStatus_Success);
}

}  // namespace
}  // namespace skua::test
