// Shared fences within one device: on the queue, on the host and as futures.

#include <mutex>

#include "sharing/sharing.h"

namespace skua::test {
namespace {

using Fences = SharingTest;

TEST_F(Fences, OnlyWorkAfterAWaitIsHeldUp) {
  const SharedFence fence = createFence(device);
  const Buffer earlier = bufferWith({1}, kReadback);
  ASSERT_EQ(wgpuQueueSkuaWaitForFence(queue, fence, 2), kSuccess);
  const Buffer later = createBuffer(4, kReadback);
  const CommandEncoder encoder = createEncoder();
  wgpuCommandEncoderCopyBufferToBuffer(encoder, bufferWith({2}), 0, later, 0, 4);
  submit(encoder);
  Outcome mapped;
  const WGPUFuture future = mapWhole(later, WGPUMapMode_Read, mapped(kWaitAnyOnly));

  EXPECT_EQ(read(earlier), Words{1});
  wgpuSkuaSharedFenceSignal(fence, 1);
  EXPECT_EQ(waitFor(instance, future, 100 * kMillisecondNs), WGPUWaitStatus_TimedOut);
  wgpuSkuaSharedFenceSignal(fence, 5);
  wait(future);
  EXPECT_EQ(*static_cast<const uint32_t*>(wgpuBufferGetConstMappedRange(later, 0, 4)), 2U);
}

TEST_F(Fences, TheQueueSignalsWhenItsWorkIsDone) {
  const SharedFence gate = createFence(device);
  const SharedFence fence = createFence(device);
  wgpuQueueSkuaWaitForFence(queue, gate, 1);
  ASSERT_EQ(wgpuQueueSkuaSignalFence(queue, fence, 7), kSuccess);
  leaveTimeForMistakes();
  EXPECT_EQ(wgpuSkuaSharedFenceGetValue(fence), 0U);
  wgpuSkuaSharedFenceSignal(gate, 1);
  EXPECT_TRUE(eventually([&] { return wgpuSkuaSharedFenceGetValue(fence) == 7; }));
}

TEST_F(Fences, ValuesOnlyRise) {
  const SharedFence gate = createFence(device);
  const SharedFence fence = createFence(device);
  wgpuSkuaSharedFenceSignal(fence, 2);
  EXPECT_INVALID("\"baton\" has reached 2", wgpuSkuaSharedFenceSignal(fence, 2));
  EXPECT_INVALID("has reached 2", wgpuQueueSkuaSignalFence(queue, fence, 1));
  wgpuQueueSkuaWaitForFence(queue, gate, 4);
  EXPECT_INVALID("already waited for or signalled 4", wgpuQueueSkuaSignalFence(queue, gate, 3));
  wgpuQueueSkuaSignalFence(queue, fence, 9);
  EXPECT_INVALID("has yet to signal 9", wgpuSkuaSharedFenceSignal(fence, 9));
  EXPECT_EQ(wgpuSkuaSharedFenceSignal(fence, 8), kSuccess);
  wgpuSkuaSharedFenceSignal(gate, 4);
  waitForQueue();
  EXPECT_EQ(wgpuSkuaSharedFenceGetValue(fence), 9U);
}

TEST_F(Fences, AFenceThatIsNoneOfTheQueuesIsRefused) {
  int fd = -1;
  EXPECT_INVALID("not exported", wgpuSkuaSharedFenceExportFD(createFence(device), &fd));
  EXPECT_INVALID("null", wgpuQueueSkuaWaitForFence(queue, nullptr, 1));
  EXPECT_INVALID("device", wgpuQueueSkuaSignalFence(queue, createFence(shared().device), 1));
  SharedFence invalid;
  EXPECT_INVALID("type", invalid = createFence(device, WGPUSkuaSharedFenceType_Force32));
  EXPECT_INVALID("invalid", wgpuQueueSkuaWaitForFence(queue, invalid, 1));
  Outcome reached;
  EXPECT_INVALID("invalid", wait(wgpuSkuaSharedFenceOnReached(invalid, 1, reached(kWaitAnyOnly))));
  EXPECT_EQ(reached.status, WGPUSkuaFenceReachedStatus_Error);
  EXPECT_EQ(wgpuSkuaSharedFenceGetVulkanSemaphore(invalid), 0U);
}

// ---- Futures ----

TEST_F(Fences, FuturesCompleteInTheOrderOfTheirValues) {
  const SharedFence fence = createFence(device);
  Outcome third;
  Outcome first;
  Outcome second;
  wgpuSkuaSharedFenceOnReached(fence, 30, third(kSpontaneous));
  wgpuSkuaSharedFenceOnReached(fence, 20, second(kSpontaneous));
  wgpuSkuaSharedFenceOnReached(fence, 10, first(kSpontaneous));
  wgpuQueueSkuaSignalFence(queue, fence, 25);
  ASSERT_TRUE(second.arrives());
  EXPECT_LT(first.order, second.order);
  EXPECT_FALSE(third.fired());
  wgpuSkuaSharedFenceSignal(fence, 30);
  ASSERT_TRUE(third.arrives());
  EXPECT_EQ(third.status, WGPUSkuaFenceReachedStatus_Success);
}

TEST_F(Fences, OneWaitCoversFencesAndTheQueue) {
  const SharedFence fences[] = {createFence(device), createFence(shared().device)};
  wgpuQueueSkuaWaitForFence(queue, fences[0], 1);
  Outcome outcomes[3];
  WGPUFutureWaitInfo all[] = {
      {wgpuQueueOnSubmittedWorkDone(queue, outcomes[0](kWaitAnyOnly))},
      {wgpuSkuaSharedFenceOnReached(fences[0], 1, outcomes[1](kWaitAnyOnly))},
      {wgpuSkuaSharedFenceOnReached(fences[1], 1, outcomes[2](kWaitAnyOnly))}};
  EXPECT_EQ(wgpuInstanceWaitAny(instance, 3, all, kMillisecondNs), WGPUWaitStatus_TimedOut);

  const Task signaller([&] {
    leaveTimeForMistakes();
    wgpuQueueSkuaSignalFence(shared().queue, fences[1], 1);
  });
  EXPECT_EQ(wgpuInstanceWaitAny(instance, 3, all, kPatienceNs), WGPUWaitStatus_Success);
  EXPECT_TRUE(!all[0].completed && !all[1].completed && all[2].completed);
  wgpuSkuaSharedFenceSignal(fences[0], 1);
  wait(all[0].future);
  wait(all[1].future);
}

TEST_F(Fences, AFutureOutlivesTheHandleOfItsFence) {
  Outcome reached;
  SharedFence fence = createFence(device);
  wgpuSkuaSharedFenceOnReached(fence, 1, reached(kProcessEvents));
  wgpuQueueSkuaSignalFence(queue, fence, 1);
  fence.reset();
  EXPECT_TRUE(eventually([&] { return wgpuInstanceProcessEvents(instance), reached.fired(); }));
  EXPECT_TRUE(eventually([&] { return objectCount(device, WGPUSkuaObjectType_SharedFence) == 0; }));
}

TEST_F(Fences, NoCallbackRunsInsideAWaitForSomethingElse) {
  const SharedFence fence = createFence(device);
  for (uint64_t value = 1; value <= 50; ++value) {
    Outcome spontaneous;
    wgpuSkuaSharedFenceOnReached(fence, value, spontaneous(kSpontaneous));
    const WGPUFuture awaited = wgpuSkuaSharedFenceOnReached(fence, value, {.mode = kWaitAnyOnly});
    wgpuQueueSkuaSignalFence(queue, fence, value);
    while (waitFor(instance, awaited, 0) != WGPUWaitStatus_Success)
      wgpuInstanceProcessEvents(instance);
    ASSERT_TRUE(spontaneous.arrives());
    EXPECT_NE(spontaneous.thread, std::this_thread::get_id());
  }
}

TEST_F(Fences, AWaitGoesAheadOfACallbackThatWantsTheWaitersLock) {
  const SharedFence first = createFence(device);
  const SharedFence second = createFence(device);
  std::mutex mutex;
  std::atomic<bool> isHeldUp = false;
  Outcome heldUp([&] {
    isHeldUp = true;
    const std::lock_guard lock(mutex);
  });
  Outcome awaited;
  std::unique_lock lock(mutex);
  wgpuSkuaSharedFenceOnReached(first, 1, heldUp(kSpontaneous));
  const WGPUFuture future = wgpuSkuaSharedFenceOnReached(second, 1, awaited(kSpontaneous));
  wgpuQueueSkuaSignalFence(queue, first, 1);
  EXPECT_TRUE(eventually([&] { return isHeldUp.load(); }));
  wgpuQueueSkuaSignalFence(queue, second, 1);
  wait(future);
  lock.unlock();
  EXPECT_TRUE(heldUp.arrives());
}

TEST_F(Fences, APollDoesNotTakeACallbackOutOfTurn) {
  const SharedFence fence = createFence(device);
  for (uint64_t value = 2; value <= 100; value += 2) {
    Outcome first;
    Outcome second;
    wgpuSkuaSharedFenceOnReached(fence, value - 1, first(kSpontaneous));
    const WGPUFuture polled = wgpuSkuaSharedFenceOnReached(fence, value, second(kSpontaneous));
    wgpuQueueSkuaSignalFence(queue, fence, value);
    while (waitFor(instance, polled, 0) != WGPUWaitStatus_Success) std::this_thread::yield();
    ASSERT_TRUE(first.arrives());
    EXPECT_LT(first.order, second.order);
  }
}

TEST_F(Fences, AValueThatIsReachedCompletesAtOnceBesideOneThatIsNot) {
  const SharedFence fence = createFence(device);
  Outcome high;
  Outcome low;
  wgpuSkuaSharedFenceOnReached(fence, 100, high(kSpontaneous));
  wgpuSkuaSharedFenceSignal(fence, 5);
  wgpuSkuaSharedFenceOnReached(fence, 3, low(kSpontaneous));
  EXPECT_TRUE(low.fired());
  wgpuSkuaSharedFenceSignal(fence, 100);
  EXPECT_TRUE(high.arrives());
}

// ---- Loss, and fences that nobody signals ----

TEST_F(Fences, ALostDeviceCompletesTheFuturesAndStillSignals) {
  const SharedFence fence = createFence(device);
  const Buffer buffer = createBuffer(4);
  Outcome before;
  Outcome after;
  wgpuSkuaSharedFenceOnReached(fence, 9, before(kSpontaneous));
  wgpuDeviceDestroy(device);
  wgpuSkuaSharedFenceOnReached(fence, 9, after(kSpontaneous));
  ASSERT_TRUE(before.arrives() && after.arrives());
  EXPECT_EQ(before.status, WGPUSkuaFenceReachedStatus_DeviceLost);
  EXPECT_EQ(after.status, WGPUSkuaFenceReachedStatus_DeviceLost);

  endAccess(buffer, {.fence = fence, .value = 3});
  EXPECT_TRUE(eventually([&] { return wgpuSkuaSharedFenceGetValue(fence) == 3; }));
}

TEST_F(Fences, AnEndOfAccessThatMeetsTheDevicesDestroyStillSignals) {
  const SharedFence fence = createFence(device);
  const Buffer buffer = createBuffer(4);
  write(buffer, 0, {1});
  Hold flush("vkQueueSubmit2");
  const Task ender([&] { endAccess(buffer, {.fence = fence, .value = 1}); });
  EXPECT_TRUE(flush.caught());
  wgpuDeviceDestroy(device);
  flush.release();
  EXPECT_TRUE(eventually([&] { return wgpuSkuaSharedFenceGetValue(fence) == 1; }));
}

TEST(FencesOfAFailedDevice, ASignalThatTheDriverRefusedIsMadeAllTheSame) {
  Outcome lost;
  const Gpu gpu({.lost = lost(kSpontaneous)});
  const SharedFence fence = createFence(gpu.device);
  {
    const Fault fault("vkQueueSubmit2", VK_ERROR_OUT_OF_DEVICE_MEMORY);
    wgpuQueueSkuaSignalFence(gpu.queue, fence, 1);
  }
  ASSERT_TRUE(lost.arrives());
  EXPECT_TRUE(eventually([&] { return wgpuSkuaSharedFenceGetValue(fence) == 1; }));
  wgpuQueueSkuaSignalFence(gpu.queue, fence, 2);
  EXPECT_TRUE(eventually([&] { return wgpuSkuaSharedFenceGetValue(fence) == 2; }));
}

TEST_F(Fences, OneThatNobodySignalsHoldsUpNoDestroyAndNoRelease) {
  const int64_t semaphores = liveVulkanObjects("Semaphore");
  Outcome done;
  Outcome reached;
  {
    const Gpu gpu;
    const SharedFence fence = createFence(gpu.device);
    const Buffer buffer = gpu.createBuffer(4);
    for (uint64_t value = 1; value <= 3; ++value) {
      wgpuQueueSkuaWaitForFence(gpu.queue, fence, value);
      gpu.runCompute(kIncrement, {buffer});
    }
    wgpuQueueOnSubmittedWorkDone(gpu.queue, done(kSpontaneous));
    wgpuSkuaSharedFenceOnReached(fence, 100, reached(kSpontaneous));
    wgpuBufferDestroy(buffer);
    EXPECT_NE(memoryOf(gpu.device).awaitingGPUBytes, 0U);
  }
  EXPECT_TRUE(done.arrives() && reached.arrives());
  EXPECT_TRUE(eventually([&] { return liveVulkanObjects("Semaphore") <= semaphores; }));
}

}  // namespace
}  // namespace skua::test
