// The event descriptor under epoll, whose edge-triggered mode wakes a loop only for what is new.

#include <sys/epoll.h>
#include <unistd.h>

#include "api/observe.h"

namespace skua::test {
namespace {

class Watch {
 public:
  Watch(WGPUInstance instance, uint32_t events) {
    epoll_event event{.events = events};
    EXPECT_EQ(epoll_ctl(epoll_, EPOLL_CTL_ADD, wgpuInstanceSkuaGetEventFD(instance), &event), 0);
  }
  ~Watch() { close(epoll_); }

  bool wakes(int milliseconds = 0) const {
    epoll_event event;
    return epoll_wait(epoll_, &event, 1, milliseconds) == 1;
  }

 private:
  const int epoll_ = epoll_create1(EPOLL_CLOEXEC);
};

class EventLoop : public testing::Test {
 protected:
  WGPUFuture makeReady(Outcome& outcome) const {
    const WGPUFuture future = wgpuInstanceSkuaCreateUserFuture(instance, outcome(kProcessEvents));
    wgpuInstanceSkuaCompleteUserFuture(instance, future);
    return future;
  }

  void expectQuiet() const {
    EXPECT_FALSE(edge.wakes());
    EXPECT_FALSE(level.wakes());
  }

  const Instance instance = createInstance();
  const Watch edge{instance, EPOLLIN | EPOLLET};
  const Watch level{instance, EPOLLIN};
};

TEST_F(EventLoop, AFutureThatACallbackMakesReadyIsANewEdge) {
  Outcome second;
  Outcome third;
  Outcome first([&] { makeReady(third); });
  makeReady(first);
  makeReady(second);
  ASSERT_TRUE(edge.wakes());
  wgpuInstanceProcessEvents(instance);
  EXPECT_FALSE(third.fired());
  EXPECT_TRUE(edge.wakes());
  wgpuInstanceProcessEvents(instance);
  EXPECT_TRUE(third.fired());
  expectQuiet();
}

TEST_F(EventLoop, WorkThatIsLeftOverIsANewEdgeEvenIfACallbackTookTheLastOne) {
  Outcome second;
  Outcome first([&] {
    makeReady(second);
    EXPECT_TRUE(edge.wakes());
  });
  makeReady(first);
  wgpuInstanceProcessEvents(instance);
  EXPECT_TRUE(edge.wakes());
  wgpuInstanceProcessEvents(instance);
  expectQuiet();
}

TEST_F(EventLoop, EachFutureIsAnEdgeWhileEarlierOnesWait) {
  Outcome outcomes[3];
  std::vector<WGPUFuture> futures;
  for (Outcome& outcome : outcomes) {
    futures.push_back(makeReady(outcome));
    EXPECT_TRUE(edge.wakes());
    EXPECT_FALSE(edge.wakes());
  }
  for (const WGPUFuture future : futures) {
    EXPECT_TRUE(level.wakes());
    EXPECT_EQ(waitFor(instance, future, 0), WGPUWaitStatus_Success);
  }
  expectQuiet();
}

TEST_F(EventLoop, AChainOfGpuWorkNeverStalls) {
  const Gpu gpu({.instance = instance});
  constexpr size_t kCount = 50;
  Outcome outcomes[kCount];
  const auto ask = [&](size_t i) {
    if (i % 3 == 0) gpu.submit(gpu.createEncoder());
    wgpuQueueOnSubmittedWorkDone(gpu.queue, outcomes[i](kProcessEvents));
  };
  for (size_t i = 0; i + 2 < kCount; ++i) outcomes[i].inside = [&, i] { ask(i + 2); };
  ask(0);
  ask(1);
  while (!outcomes[kCount - 1].fired()) {
    ASSERT_TRUE(edge.wakes(kPatienceNs / kMillisecondNs));
    wgpuInstanceProcessEvents(instance);
  }
  expectQuiet();
}

}  // namespace
}  // namespace skua::test
