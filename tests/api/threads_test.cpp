// Threads: one that is stuck, in the driver or in a callback, holds up no other.

#include <deque>
#include <mutex>

#include "observe.h"

namespace skua::test {
namespace {

class Threads : public GpuTest {
 protected:
  CommandBuffer increment(const Buffer& buffer) const {
    const CommandEncoder encoder = createEncoder();
    dispatch(encoder, pipeline, bindGroup(pipeline, {buffer}));
    return finish(encoder);
  }

  // Everything short of using the VkQueue.
  void createEncodeMapAndDestroy() const {
    const Buffer buffer = bufferWith({1});
    const Texture texture = createTexture({4, 4, 1});
    const Buffer mappable = createBuffer(4, kReadback);
    increment(buffer);
    write(buffer, 0, {2});
    writeTexture(texture, Words(16).data());
    mapWhole(mappable, WGPUMapMode_Read, {nullptr, kSpontaneous});
    wgpuBufferUnmap(mappable);
    wgpuBufferDestroy(buffer);
    wgpuTextureDestroy(texture);
    wgpuInstanceProcessEvents(instance);
    memoryOf(device);
  }

  const ComputePipeline pipeline = computePipeline(kIncrement);
  const Buffer counter = bufferWith({0});
};

TEST_F(Threads, AWaiterOnLongWorkHoldsUpNobody) {
  GpuHold gpu(device);
  submit(increment(counter));
  Hold hold("vkWaitSemaphores");
  const Task waiter([&] { waitForQueue(); });
  EXPECT_TRUE(hold.caught());
  const Task other([&] {
    createEncodeMapAndDestroy();
    submit(increment(counter));
  });
  EXPECT_TRUE(other.finishes());
  hold.release();
  gpu.release();
  EXPECT_EQ(read(counter), Words{2});
}

TEST_F(Threads, ASlowSubmitHoldsUpOnlyOtherSubmits) {
  const CommandBuffer commands = increment(counter);
  Hold hold("vkQueueSubmit2");
  const Task submitter([&] { submit(commands); });
  EXPECT_TRUE(hold.caught());
  const Task other([&] { createEncodeMapAndDestroy(); });
  EXPECT_TRUE(other.finishes());

  // Its flush finds the VkQueue busy, and must still happen with no further call.
  Outcome done;
  write(counter, 0, {10});
  wgpuQueueOnSubmittedWorkDone(queue, done(kSpontaneous));
  hold.release();
  EXPECT_TRUE(done.arrives());
  EXPECT_EQ(read(counter), Words{10});
}

// The driver and the layers may still be reading the command buffer, so it must not be recycled.
TEST_F(Threads, WorkIsNotDoneUntilTheDriverHasReturnedFromItsSubmit) {
  const CommandBuffer commands = increment(counter);
  waitForQueue();
  Hold hold("vkQueueSubmit2", Hold::Point::AfterDriver);
  const Task submitter([&] { submit(commands); });
  EXPECT_TRUE(hold.caught());
  Outcome done;
  wgpuQueueOnSubmittedWorkDone(queue, done(kSpontaneous));
  leaveTimeForMistakes();
  wgpuInstanceProcessEvents(instance);
  EXPECT_FALSE(done.fired());
  hold.release();
  EXPECT_TRUE(done.arrives());
  EXPECT_EQ(read(counter), Words{1});
}

TEST_F(Threads, AThreadThatIsStuckInTheDriverHoldsUpNobody) {
  const std::pair<const char*, std::function<void()>> cases[] = {
      {"vkEndCommandBuffer", [&] { increment(counter); }},
      {"vkAllocateMemory", [&] { createBuffer(40 * kMiB); }},
      {"vkFreeMemory", [&] { wgpuBufferDestroy(createBuffer(40 * kMiB)); }},
      {"vkCreateComputePipelines",
       [&] { computePipeline("@compute @workgroup_size(3, 5) fn stuck() {}"); }}};
  for (const auto& [entry, call] : cases) {
    SCOPED_TRACE(entry);
    Hold hold(entry);
    const Task stuck(call);
    EXPECT_TRUE(hold.caught());
    const Task other([&] {
      createEncodeMapAndDestroy();
      const Buffer buffer = bufferWith({1});
      submit(increment(buffer));
      EXPECT_EQ(read(buffer), Words{2});
    });
    EXPECT_TRUE(other.finishes());
    hold.release();
  }
}

TEST_F(Threads, DestroyLeavesFreeingABlockToAnotherThread) {
  const Buffer buffer = createBuffer(40 * kMiB);
  Hold hold("vkFreeMemory");
  const Task destroyer([&] { wgpuBufferDestroy(buffer); });
  EXPECT_TRUE(hold.caught());
  EXPECT_TRUE(destroyer.finishes());
  hold.release();
}

TEST_F(Threads, AProgramsMutexAroundCallsThatStartNoFutureIsSafeToTakeInCallbacks) {
  std::timed_mutex mutex;
  std::atomic<int> entered = 0;
  std::deque<Outcome> outcomes;
  GpuHold gpu(device);
  std::unique_lock lock(mutex);
  for (int i = 0; i < 4; ++i) {
    submit(increment(counter));
    Outcome& outcome = outcomes.emplace_back([&] {
      ++entered;
      const std::lock_guard inCallback(mutex);
    });
    wgpuQueueOnSubmittedWorkDone(queue, outcome(kSpontaneous));
  }
  gpu.release();
  EXPECT_TRUE(eventually([&] { return entered > 0; }));

  const Task other([&] {
    createEncodeMapAndDestroy();
    submit(increment(counter));
    EXPECT_EQ(read(counter), Words{5});
  });
  EXPECT_TRUE(other.finishes());
  lock.unlock();
  EXPECT_TRUE(outcomes.back().arrives());
}

TEST_F(Threads, AWaitEndsThoughAnEarlierCallbackWaitsForTheWaitersMutex) {
  std::mutex mutex;
  std::atomic<bool> entered = false;
  Outcome blocked([&] {
    entered = true;
    const std::lock_guard inCallback(mutex);
  });
  GpuHold gpu(device);
  std::unique_lock lock(mutex);
  submit(increment(counter));
  wgpuQueueOnSubmittedWorkDone(queue, blocked(kSpontaneous));
  gpu.release();
  EXPECT_TRUE(eventually([&] { return entered.load(); }));

  // The write's flush finds the queue busy, and the thread that would retry it is in the callback.
  const CommandBuffer commands = increment(counter);
  const Buffer written = createBuffer(4, kReadback);
  Hold inSubmit("vkQueueSubmit2");
  const Task submitter([&] { submit(commands); });
  EXPECT_TRUE(inSubmit.caught());
  write(written, 0, {7});
  Outcome later;
  const WGPUFuture future = wgpuQueueOnSubmittedWorkDone(queue, later(kWaitAnyOnly));
  inSubmit.release();

  EXPECT_EQ(waitFor(instance, future, kPatienceNs), WGPUWaitStatus_Success);
  lock.unlock();
  EXPECT_TRUE(blocked.arrives());
}

TEST_F(Threads, SpontaneousCallbacksNeverRunInsideAnotherCall) {
  GpuHold gpu(device);
  submit(increment(counter));
  Outcome done;
  wgpuQueueOnSubmittedWorkDone(queue, done(kSpontaneous));
  Hold completion("vkGetSemaphoreCounterValue");
  EXPECT_TRUE(completion.caught());
  gpu.release();
  submit(increment(counter));
  EXPECT_EQ(read(counter), Words{2});
  createEncodeMapAndDestroy();
  EXPECT_FALSE(done.fired());
  completion.release();
  EXPECT_TRUE(done.arrives());
}

TEST_F(Threads, AnEncoderMayMoveBetweenThreads) {
  const BindGroup group = bindGroup(pipeline, {counter});
  CommandEncoder encoder;
  ComputePassEncoder pass;
  CommandBuffer commands;
  const std::function<void()> steps[] = {
      [&] { encoder = createEncoder(); },
      [&] { pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr); },
      [&] { wgpuComputePassEncoderSetPipeline(pass, pipeline); },
      [&] { wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, nullptr); },
      [&] { wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1); },
      [&] { wgpuComputePassEncoderEnd(pass); },
      [&] { commands = finish(encoder); },
      [&] { encoder.reset(); },
      [&] { submit(commands); }};
  for (const auto& step : steps) EXPECT_TRUE(Task(step).finishes());
  EXPECT_EQ(read(counter), Words{1});
}

TEST_F(Threads, FourWaitersAndASubmitterDeliverEachCallbackOnce) {
  constexpr uint32_t kCount = 200;
  std::deque<Outcome> outcomes(kCount);
  std::vector<WGPUFuture> futures(kCount);
  std::atomic<uint32_t> published = 0;
  std::deque<Task> waiters;
  for (const uint64_t timeout : {uint64_t{0}, kMillisecondNs, UINT64_MAX, UINT64_MAX}) {
    waiters.emplace_back([&, timeout] {
      for (uint32_t i = 0; i < kCount; ++i) {
        ASSERT_TRUE(eventually([&] {
          if (published <= i) return false;
          const WGPUWaitStatus status = waitFor(instance, futures[i], timeout);
          EXPECT_TRUE(status == WGPUWaitStatus_Success ||
                      (status == WGPUWaitStatus_TimedOut && timeout != UINT64_MAX));
          return status == WGPUWaitStatus_Success;
        }));
        EXPECT_TRUE(outcomes[i].fired());
      }
    });
  }
  for (uint32_t i = 0; i < kCount; ++i) {
    submit(increment(counter));
    const auto mode = static_cast<WGPUCallbackMode>(kWaitAnyOnly + i % 3);
    futures[i] = wgpuQueueOnSubmittedWorkDone(queue, outcomes[i](mode));
    ++published;
  }
  waiters.clear();
  EXPECT_EQ(read(counter), Words{kCount});
}

TEST_F(Threads, EightThreadsCreateAndReleaseInstancesDevicesAndPipelines) {
  std::deque<Task> tasks;
  for (uint32_t i = 0; i < 8; ++i) {
    tasks.emplace_back([i] {
      for (int round = 0; round < 2; ++round) {
        const Gpu gpu({.instance = createInstance()});
        const Buffer buffer = gpu.bufferWith({i});
        gpu.runCompute(kIncrement, {buffer});
        EXPECT_EQ(gpu.read(buffer), Words{i + 1});
      }
    });
  }
}

}  // namespace
}  // namespace skua::test
