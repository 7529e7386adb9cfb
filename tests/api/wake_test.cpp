// Wake callbacks: when they are called, where, and what their removal guarantees.

#include <stdexcept>

#include "futures.h"

namespace skua::test {
namespace {

// An event loop that counts its wake-ups.
class Loop {
 public:
  explicit Loop(WGPUInstance instance, std::function<void()> inside = {})
      : inside_(std::move(inside)),
        instance_(instance),
        id_(wgpuInstanceSkuaAddWakeCallback(instance, wake, this, &wakes_)) {
    EXPECT_NE(id_, 0U);
  }
  ~Loop() {
    if (instance_) remove();
  }

  int wakes() const { return wakes_; }
  [[nodiscard]] bool reaches(int count) const {
    return eventually([&] { return wakes_ >= count; });
  }
  void remove() {
    EXPECT_EQ(wgpuInstanceSkuaRemoveWakeCallback(std::exchange(instance_, nullptr), id_),
              WGPUStatus_Success);
  }
  void leaveToTheInstance() { instance_ = nullptr; }

 private:
  static void wake(void* self, void* wakes) {
    Loop& loop = *static_cast<Loop*>(self);
    EXPECT_EQ(wakes, &loop.wakes_) << "userdata2";
    ++loop.wakes_;
    if (loop.inside_) loop.inside_();
  }

  std::atomic<int> wakes_{0};
  const std::function<void()> inside_;
  WGPUInstance instance_;
  const uint64_t id_;
};

void makeReady(WGPUInstance instance, Outcome* outcome = nullptr) {
  WGPUSkuaUserFutureCallbackInfo info{nullptr, kProcessEvents};
  if (outcome) info = (*outcome)(kProcessEvents);
  wgpuInstanceSkuaCompleteUserFuture(instance, wgpuInstanceSkuaCreateUserFuture(instance, info));
}

// Keeps a callback from returning until it is opened.
class Gate {
 public:
  void operator()() const {
    EXPECT_TRUE(eventually([&] { return isOpen_.load(); }));
  }
  void open() { isOpen_ = true; }

 private:
  std::atomic<bool> isOpen_{false};
};

class Wake : public testing::Test {
 protected:
  Instance instance = createInstance();
};

TEST_F(Wake, ComesOnceUntilEventsAreProcessed) {
  const Loop loop(instance);
  EXPECT_EQ(loop.wakes(), 0);
  for (int round = 1; round <= 3; ++round) {
    Outcome outcomes[3];
    for (Outcome& outcome : outcomes) makeReady(instance, &outcome);
    EXPECT_EQ(loop.wakes(), round);
    EXPECT_FALSE(outcomes[0].fired());
    wgpuInstanceProcessEvents(instance);
    EXPECT_EQ(loop.wakes(), round);
  }
}

TEST_F(Wake, IsOnlyForWhatProcessEventsDelivers) {
  const Loop loop(instance);
  for (const WGPUCallbackMode mode : {kWaitAnyOnly, kSpontaneous}) {
    wgpuInstanceSkuaCompleteUserFuture(instance,
                                       wgpuInstanceSkuaCreateUserFuture(instance, {nullptr, mode}));
  }
  wgpuInstanceSkuaCreateUserFuture(instance, {nullptr, kProcessEvents});
  EXPECT_EQ(loop.wakes(), 0);
}

TEST_F(Wake, ReachesEveryLoopAndOneThatComesLate) {
  Loop first(instance);
  const Loop second(instance);
  makeReady(instance);
  const Loop late(instance);
  EXPECT_EQ(std::tuple(first.wakes(), second.wakes(), late.wakes()), std::tuple(1, 1, 1));
  first.remove();
  wgpuInstanceProcessEvents(instance);
  makeReady(instance);
  EXPECT_EQ(std::tuple(first.wakes(), second.wakes(), late.wakes()), std::tuple(1, 2, 2));
}

TEST_F(Wake, ComesAgainForWhatACallbackMakesReady) {
  const Loop loop(instance);
  Outcome second;
  Outcome first([&] { makeReady(instance, &second); });
  makeReady(instance, &first);
  wgpuInstanceProcessEvents(instance);
  EXPECT_FALSE(second.fired());
  EXPECT_EQ(loop.wakes(), 2);
  wgpuInstanceProcessEvents(instance);
  EXPECT_EQ(loop.wakes(), 2);
}

TEST_F(Wake, CallsNeverOverlapAndNoneIsLost) {
  Gate gate;
  const Loop loop(instance, std::ref(gate));
  const Task first([&] { makeReady(instance); });
  ASSERT_TRUE(loop.reaches(1));
  wgpuInstanceProcessEvents(instance);
  makeReady(instance);
  EXPECT_EQ(loop.wakes(), 1);
  gate.open();
  EXPECT_TRUE(loop.reaches(2));
}

TEST_F(Wake, RemovalWaitsForTheRunningCallAndNoOther) {
  Gate gate;
  Loop loop(instance, std::ref(gate));
  Loop other(instance);
  const Task waker([&] { makeReady(instance); });
  ASSERT_TRUE(loop.reaches(1));
  other.remove();
  const Task remover([&] { loop.remove(); });
  sleepMilliseconds(50);
  EXPECT_FALSE(remover.isDone());
  gate.open();
  EXPECT_TRUE(remover.finishes() && waker.finishes());
  EXPECT_EQ(other.wakes(), 0);
}

TEST_F(Wake, ACallbackCanRemoveItselfAndTheNext) {
  std::vector<Loop*> both;
  Loop first(instance, [&] {
    for (Loop* loop : both) loop->remove();
  });
  Loop second(instance);
  both = {&first, &second};
  makeReady(instance);
  wgpuInstanceProcessEvents(instance);
  makeReady(instance);
  EXPECT_EQ(std::tuple(first.wakes(), second.wakes()), std::tuple(1, 0));
}

TEST_F(Wake, BadCallsAndExceptionsAreLogged) {
  const std::string log = logOf([&] {
    const Loop loop(instance, [] { throw std::runtime_error("a broken loop"); });
    const Loop next(instance);
    makeReady(instance);
    EXPECT_EQ(next.wakes(), 1);
    EXPECT_EQ(wgpuInstanceSkuaAddWakeCallback(instance, nullptr, nullptr, nullptr), 0U);
    EXPECT_EQ(wgpuInstanceSkuaRemoveWakeCallback(instance, 0), WGPUStatus_Error);
    EXPECT_EQ(wgpuInstanceSkuaRemoveWakeCallback(instance, 77), WGPUStatus_Error);
    EXPECT_EQ(wgpuInstanceSkuaRemoveWakeCallback(nullptr, 1), WGPUStatus_Error);
  });
  for (const char* text : {"a broken loop", "callback is null", "no wake callback with the id 0",
                           "no wake callback with the id 77", "the handle is null"}) {
    EXPECT_TRUE(hasError(log, text));
  }
}

TEST_F(Wake, TheGpuWakesALoopThatMakesNoCall) {
  const Gpu gpu({.instance = instance});
  const Loop loop(instance);
  // The longer wait is one that the watcher thread takes over.
  for (const int milliseconds : {0, 50}) {
    const int before = loop.wakes();
    GpuHold held(gpu.device);
    Outcome done;
    submitWork(gpu, done(kProcessEvents));
    sleepMilliseconds(milliseconds);
    EXPECT_EQ(loop.wakes(), before);
    held.release();
    EXPECT_TRUE(loop.reaches(before + 1));
    EXPECT_FALSE(done.fired());
    wgpuInstanceProcessEvents(instance);
    EXPECT_TRUE(done.fired());
  }
}

TEST_F(Wake, NeverComesInsideAWaitOrASubmitThatFindsTheWorkDone) {
  const Gpu gpu({.instance = instance});
  const std::thread::id self = std::this_thread::get_id();
  const Loop loop(instance, [&] { EXPECT_NE(std::this_thread::get_id(), self); });
  // With its thread held up, the device learns of the work only through this thread's calls.
  Hold completionThread("vkWaitSemaphores");
  GpuHold held(gpu.device);
  Outcome done;
  submitWork(gpu, done(kProcessEvents));
  ASSERT_TRUE(completionThread.caught());
  held.release();
  gpu.wait(submitWork(gpu));
  completionThread.release();
  EXPECT_TRUE(loop.reaches(1));
  wgpuInstanceProcessEvents(instance);
}

TEST_F(Wake, TheLastReleaseWaitsForTheRunningCallAndRemovesAll) {
  WGPUInstance own = wgpuCreateInstance(nullptr);
  Outcome adapter;
  wgpuInstanceRequestAdapter(own, nullptr, adapter(kSpontaneous));
  Gate gate;
  Loop loop(own, std::ref(gate));
  loop.leaveToTheInstance();
  const auto request = [&] {
    wgpuAdapterRequestDevice(adapter.adapter, nullptr, {nullptr, kProcessEvents});
  };
  const Task waker(request);
  ASSERT_TRUE(loop.reaches(1));
  wgpuInstanceProcessEvents(own);
  makeReady(own);
  const Task releaser([&] { wgpuInstanceRelease(own); });
  sleepMilliseconds(1000);  // Longer than the release waits for other callbacks.
  EXPECT_FALSE(releaser.isDone());
  gate.open();
  EXPECT_TRUE(releaser.finishes() && waker.finishes());
  request();
  EXPECT_EQ(loop.wakes(), 1);
}

}  // namespace
}  // namespace skua::test
