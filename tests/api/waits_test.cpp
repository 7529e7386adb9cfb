// Waits behind many short submissions, which the waiting thread follows by itself.

#include "futures.h"

namespace skua::test {
namespace {

class Waits : public Futures {
 protected:
  static constexpr int kSubmissions = 2000;

  // They write a mappable buffer, so that the queue gathers none of them.
  void queueSubmissions(int count) const {
    const Buffer buffer = createBuffer(4, kReadback);
    for (int i = 0; i < count; ++i) {
      const CommandEncoder encoder = createEncoder();
      wgpuCommandEncoderClearBuffer(encoder, buffer, 0, 4);
      submit(encoder);
    }
  }

  // Lets the GPU finish one submission in each millisecond, until the waiter is done or none is
  // left. `interrupt` is called when the waiter has seen a few of them finish.
  void trickle(const Task& waiter, const std::function<void()>& interrupt = {}) {
    for (uint64_t count = 1; count <= gpu.submissions() && !waiter.isDone(); ++count) {
      gpu.allow(count);
      if (count == 5 && interrupt) interrupt();
      sleepMilliseconds(1);
    }
    EXPECT_TRUE(waiter.finishes());
  }

  void TearDown() override {
    gpu.release();
    waitForQueue();
  }

  GpuHold gpu{device};
};

TEST_F(Waits, EndWithTheLastSubmissionInEveryMode) {
  for (const WGPUCallbackMode mode : {kWaitAnyOnly, kProcessEvents, kSpontaneous}) {
    queueSubmissions(20);
    const Buffer buffer = createBuffer(4, kReadback);
    write(buffer, 0, {7});
    Outcome mapped;
    const WGPUFuture future = mapWhole(buffer, WGPUMapMode_Read, mapped(mode));
    const Task waiter([&] {
      wait(future);
      EXPECT_TRUE(mapped.fired());
      uint32_t word = 0;
      EXPECT_EQ(wgpuBufferReadMappedRange(buffer, 0, &word, 4), WGPUStatus_Success);
      EXPECT_EQ(word, 7U);
    });
    trickle(waiter);
  }
}

TEST_F(Waits, TimeOutThoughSubmissionsKeepFinishing) {
  queueSubmissions(kSubmissions);
  const WGPUFuture last = submitWork(*this);
  trickle(Task(
      [&] { EXPECT_EQ(waitFor(instance, last, 5 * kMillisecondNs), WGPUWaitStatus_TimedOut); }));
}

TEST_F(Waits, EndWhenTheirMapIsAborted) {
  queueSubmissions(kSubmissions);
  const Buffer buffer = createBuffer(4, kReadback);
  Outcome mapped;
  const WGPUFuture future = mapWhole(buffer, WGPUMapMode_Read, mapped(kWaitAnyOnly));
  const WGPUFuture last = wgpuQueueOnSubmittedWorkDone(queue, {nullptr, kWaitAnyOnly});
  trickle(Task([&] { wait(future); }), [&] { wgpuBufferUnmap(buffer); });
  EXPECT_EQ(mapped.status, WGPUMapAsyncStatus_Aborted);
  EXPECT_EQ(waitFor(instance, last, 0), WGPUWaitStatus_TimedOut);
}

// The callback runs on the device's thread, so the timeout does not wait for it.
TEST_F(Waits, TimeOutWhileTheirSpontaneousCallbackRuns) {
  std::atomic<bool> mayReturn = false;
  Outcome done([&] { EXPECT_TRUE(eventually([&] { return mayReturn.load(); })); });
  queueSubmissions(5);
  const WGPUFuture future = submitWork(*this, done(kSpontaneous));
  trickle(Task([&] {
    EXPECT_EQ(waitFor(instance, future, 100 * kMillisecondNs), WGPUWaitStatus_TimedOut);
  }));
  gpu.release();
  mayReturn = true;
  wait(future);
  EXPECT_TRUE(done.fired());
}

}  // namespace
}  // namespace skua::test
