// Futures: the callback modes, WaitAny and ProcessEvents, cancellation, and Skua's additions.

#ifndef _WIN32
#include <poll.h>
#endif

#include <algorithm>
#include <ctime>
#include <deque>
#include <set>

#include "futures.h"

namespace skua::test {
namespace {

using testing::IsSubstring;

// One future of every asynchronous call. Their statuses share the numbers of these two.
class EveryCall {
 public:
  static constexpr uint32_t kSuccess = 1;
  static constexpr uint32_t kCancelled = 2;

  EveryCall(const Gpu& gpu, WGPUCallbackMode mode) {
    const auto next = [&] { return outcomes.emplace_back()(mode); };
    const auto add = [&](WGPUFuture future) { list.push_back({future}); };
    const ShaderModule compute = gpu.createShader(kIncrement);
    const ShaderModule vertex = gpu.createShader(kCoverTarget);
    const WGPUDepthStencilState depth{.format = WGPUTextureFormat_Depth16Unorm,
                                      .depthWriteEnabled = WGPUOptionalBool_False};
    const WGPUComputePipelineDescriptor computeDesc{
        .compute = {.module = compute, .entryPoint = view("main")}};
    const WGPURenderPipelineDescriptor renderDesc{
        .vertex = {.module = vertex, .entryPoint = view("cover")},
        .depthStencil = &depth,
        .multisample = WGPU_MULTISAMPLE_STATE_INIT};
    buffer_ = gpu.createBuffer(16, Gpu::kReadback);
    gpu.write(buffer_, 0, {1, 2, 3, 4});
    wgpuDevicePushErrorScope(gpu.device, WGPUErrorFilter_Validation);

    add(wgpuInstanceRequestAdapter(gpu.instance, nullptr, next()));
    add(wgpuAdapterRequestDevice(requestAdapter(gpu.instance), nullptr, next()));
    add(wgpuDevicePopErrorScope(gpu.device, next()));
    add(wgpuShaderModuleGetCompilationInfo(compute, next()));
    add(wgpuDeviceCreateComputePipelineAsync(gpu.device, &computeDesc, next()));
    add(wgpuDeviceCreateRenderPipelineAsync(gpu.device, &renderDesc, next()));
    add(mapWhole(buffer_, WGPUMapMode_Read, next()));
    add(wgpuQueueOnSubmittedWorkDone(gpu.queue, next()));
    add(wgpuInstanceSkuaCreateUserFuture(gpu.instance, next()));
    wgpuInstanceSkuaCompleteUserFuture(gpu.instance, list.back().future);
  }

  size_t fired() const {
    return std::count_if(outcomes.begin(), outcomes.end(),
                         [](const Outcome& outcome) { return outcome.fired(); });
  }

  void expectSuccess() const {
    for (size_t i = 0; i < outcomes.size(); ++i) {
      EXPECT_EQ(outcomes[i].status, kSuccess) << "call " << i << ": " << outcomes[i].message;
      EXPECT_TRUE(outcomes[i].messageIsNull) << "call " << i;
    }
  }

  std::deque<Outcome> outcomes;
  std::vector<WGPUFutureWaitInfo> list;

 private:
  Buffer buffer_;
};

// ---- The three modes ----

TEST_F(Futures, WaitAnyOnlyFiresOnlyInAWaitThatListsIt) {
  EveryCall calls(*this, kWaitAnyOnly);
  waitForQueue();
  leaveTimeForMistakes();
  wgpuInstanceProcessEvents(instance);
  EXPECT_EQ(calls.fired(), 0U);

  for (size_t i = 0; i < calls.list.size(); ++i) {
    wait(calls.list[i].future);
    EXPECT_EQ(calls.fired(), i + 1);
    EXPECT_EQ(calls.outcomes[i].thread, std::this_thread::get_id());
  }
  calls.expectSuccess();
}

TEST_F(Futures, AllowProcessEventsFiresThereAndNotByItself) {
  EveryCall calls(*this, kProcessEvents);
  waitForQueue();
  leaveTimeForMistakes();
  EXPECT_EQ(calls.fired(), 0U);
  EXPECT_TRUE(eventually([&] {
    wgpuInstanceProcessEvents(instance);
    return calls.fired() == calls.list.size();
  }));
  calls.expectSuccess();
  for (const Outcome& outcome : calls.outcomes) {
    EXPECT_EQ(outcome.thread, std::this_thread::get_id());
  }
}

TEST_F(Futures, AllowSpontaneousFiresWithNoFurtherCall) {
  GpuHold gpu(device);
  EveryCall calls(*this, kSpontaneous);
  EXPECT_LT(calls.fired(), calls.list.size());
  gpu.release();
  EXPECT_TRUE(eventually([&] { return calls.fired() == calls.list.size(); }));
  calls.expectSuccess();
}

TEST_F(Futures, WaitAnyDeliversEveryModeOnceAndKeepsReportingIt) {
  std::set<uint64_t> ids = {0};
  for (const WGPUCallbackMode mode : {kWaitAnyOnly, kProcessEvents, kSpontaneous}) {
    EveryCall calls(*this, mode);
    for (WGPUFutureWaitInfo& info : calls.list) {
      wait(info.future);
      EXPECT_TRUE(ids.insert(info.future.id).second);
    }
    EXPECT_EQ(calls.fired(), calls.list.size());
    wgpuInstanceProcessEvents(instance);
    EXPECT_EQ(waitAny(calls.list, 0), WGPUWaitStatus_Success);
    for (const WGPUFutureWaitInfo& info : calls.list) EXPECT_TRUE(info.completed);
  }
}

TEST_F(Futures, ASpontaneousResultThatIsReadyFiresInsideTheCall) {
  const Buffer buffer = createBuffer(16, kReadback);
  read(buffer);
  Outcome mapped;
  mapWhole(buffer, WGPUMapMode_Read, mapped(kSpontaneous));
  EXPECT_TRUE(mapped.fired());
  Outcome done;
  wgpuQueueOnSubmittedWorkDone(queue, done(kSpontaneous));
  EXPECT_TRUE(done.fired());
}

TEST_F(Futures, ModeZeroIsSpontaneousWithAWarning) {
  Outcome outcome;
  EXPECT_PRED_FORMAT2(IsSubstring, "mode is no WGPUCallbackMode",
                      logOf([&] { readyFuture(outcome(WGPUCallbackMode{})); }));
  EXPECT_TRUE(outcome.fired());
}

TEST_F(Futures, ANullCallbackStillGivesAFuture) {
  const Buffer buffer = createBuffer(16, kReadback);
  const int64_t devices = liveVulkanObjects("Device");
  wait(mapWhole(buffer, WGPUMapMode_Read, {nullptr, kWaitAnyOnly}));
  EXPECT_EQ(wgpuBufferGetMapState(buffer), WGPUBufferMapState_Mapped);
  wait(wgpuAdapterRequestDevice(requestAdapter(instance), nullptr, {nullptr, kWaitAnyOnly}));
  EXPECT_EQ(liveVulkanObjects("Device"), devices) << "a device that nobody receives is released";
}

// ---- WaitAny ----

TEST_F(Futures, CompletedIsSetForExactlyTheCompleteFutures) {
  const WGPUFuture earlier = readyFuture();
  wait(earlier);
  Outcome outcome;
  const WGPUFuture ready = readyFuture(outcome(kWaitAnyOnly));
  std::vector<WGPUFutureWaitInfo> list = {{userFuture(), true}, {earlier}, {ready}, {ready}};
  EXPECT_EQ(waitAny(list, UINT64_MAX), WGPUWaitStatus_Success);
  for (size_t i = 0; i < list.size(); ++i) EXPECT_EQ(list[i].completed, i > 0) << i;
}

TEST_F(Futures, AnEmptyListSucceedsAndAnUnknownIdIsAnError) {
  EXPECT_EQ(wgpuInstanceWaitAny(instance, 0, nullptr, 0), WGPUWaitStatus_Success);
  EXPECT_EQ(wgpuInstanceWaitAny(instance, 0, nullptr, UINT64_MAX), WGPUWaitStatus_Success);
  for (const uint64_t id : {uint64_t{0}, uint64_t{1} << 60}) {
    EXPECT_PRED_FORMAT2(IsSubstring, "no future", logOf([&] {
                          EXPECT_EQ(waitFor(instance, {id}, 0), WGPUWaitStatus_Error);
                        }));
  }
}

TEST_F(Futures, PollingNeedsNoFeatureAndHasNoLimit) {
  instance = createInstance({});
  std::vector<WGPUFutureWaitInfo> list(1000);
  for (WGPUFutureWaitInfo& info : list) info.future = userFuture();
  EXPECT_EQ(waitAny(list, 0), WGPUWaitStatus_TimedOut);
  complete(list.back().future);
  EXPECT_PRED_FORMAT2(IsSubstring, "TimedWaitAny", logOf([&] {
                        EXPECT_EQ(waitFor(instance, list.back().future, 1), WGPUWaitStatus_Error);
                      }));
  EXPECT_EQ(waitAny(list, 0), WGPUWaitStatus_Success);
  EXPECT_TRUE(list.back().completed);
}

TEST_F(Futures, ATimedWaitTakesUpToTheRequestedCount) {
  WGPUInstanceLimits limits = WGPU_INSTANCE_LIMITS_INIT;
  ASSERT_EQ(wgpuGetInstanceLimits(&limits), WGPUStatus_Success);
  EXPECT_GE(limits.timedWaitAnyMaxCount, 65536U);
  logOf([&] {
    EXPECT_FALSE(
        createInstance({WGPUInstanceFeatureName_TimedWaitAny}, limits.timedWaitAnyMaxCount + 1));
  });

  for (const size_t requested : {0, 65536}) {
    instance = createInstance({WGPUInstanceFeatureName_TimedWaitAny}, requested);
    std::vector<WGPUFutureWaitInfo> list(std::max<size_t>(requested, 64));
    for (WGPUFutureWaitInfo& info : list) info.future = userFuture();
    EXPECT_EQ(waitAny(list, kMillisecondNs), WGPUWaitStatus_TimedOut);
    const WGPUFuture last = list.back().future;
    const Task completer([&] { complete(last); });
    EXPECT_EQ(waitAny(list, kPatienceNs), WGPUWaitStatus_Success);
    EXPECT_TRUE(list.back().completed);
    list.push_back({last});
    EXPECT_PRED_FORMAT2(IsSubstring, "timedWaitAnyMaxCount",
                        logOf([&] { EXPECT_EQ(waitAny(list, 1), WGPUWaitStatus_Error); }));
  }
}

TEST_F(Futures, ATimedWaitAcrossSourcesIsAnError) {
  const Gpu& other = shared(true);
  GpuHold held(device);
  GpuHold otherHeld(other.device);
  const WGPUFuture work = submitWork(*this);
  const WGPUFuture cpu = wgpuInstanceRequestAdapter(instance, nullptr, {nullptr, kWaitAnyOnly});
  std::vector<WGPUFutureWaitInfo> twoQueues = {{work}, {submitWork(other)}};
  std::vector<WGPUFutureWaitInfo> queueAndCpu = {{work}, {cpu}};
  EXPECT_PRED_FORMAT2(IsSubstring, "SkuaMixedWaitAny", logOf([&] {
                        EXPECT_EQ(waitAny(twoQueues, 1), WGPUWaitStatus_Error);
                        EXPECT_EQ(waitAny(queueAndCpu, 1), WGPUWaitStatus_Error);
                      }));
  EXPECT_EQ(waitAny(twoQueues, 0), WGPUWaitStatus_TimedOut);
  EXPECT_EQ(waitAny(queueAndCpu, 0), WGPUWaitStatus_Success);

  std::vector<WGPUFutureWaitInfo> allowed = {
      {work}, {wgpuDeviceGetLostFuture(other.device)}, {userFuture()}};
  EXPECT_EQ(waitAny(allowed, 1), WGPUWaitStatus_TimedOut);
}

TEST_F(Futures, TheLargestTimeoutsDoNotWrapAround) {
  for (const uint64_t timeout : {UINT64_MAX, UINT64_MAX - 1, uint64_t{INT64_MAX}}) {
    GpuHold gpu(device);
    const WGPUFuture work = submitWork(*this);
    const Task waiter([&] { EXPECT_EQ(waitFor(instance, work, timeout), WGPUWaitStatus_Success); });
    leaveTimeForMistakes();
    EXPECT_FALSE(waiter.isDone());
    gpu.release();
  }
}

TEST_F(Futures, TheTimeoutCoversWaitingAndNotCallbacks) {
  Outcome slow(leaveTimeForMistakes);
  Outcome next;
  std::vector<WGPUFutureWaitInfo> list = {{readyFuture(slow(kWaitAnyOnly))},
                                          {readyFuture(next(kWaitAnyOnly))}};
  EXPECT_EQ(waitAny(list, 1), WGPUWaitStatus_Success);
  EXPECT_TRUE(slow.fired() && next.fired() && list[0].completed && list[1].completed);
}

TEST_F(Futures, AWaitForTheGpuSleeps) {
  const auto cpuTime = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<uint64_t>(time.tv_sec) * 1000 * kMillisecondNs + time.tv_nsec;
  };
  constexpr uint64_t kTimeout = 500 * kMillisecondNs;
  const GpuHold gpu(device);
  const WGPUFuture work = submitWork(*this);
  const uint64_t before = cpuTime();
  EXPECT_EQ(waitFor(instance, work, kTimeout), WGPUWaitStatus_TimedOut);
  EXPECT_LT(cpuTime() - before, kTimeout / 5) << "the waiter spins";
}

TEST_F(Futures, AWaitEndsOnlyAfterTheCallbackOnAnotherThreadHasReturned) {
  std::atomic<bool> entered = false;
  std::atomic<bool> mayReturn = false;
  Outcome outcome([&] {
    entered = true;
    EXPECT_TRUE(eventually([&] { return mayReturn.load(); }));
  });
  const WGPUFuture future = readyFuture(outcome(kProcessEvents));
  const Task deliverer([&] { wgpuInstanceProcessEvents(instance); });
  EXPECT_TRUE(eventually([&] { return entered.load(); }));
  EXPECT_EQ(waitFor(instance, future, kMillisecondNs), WGPUWaitStatus_TimedOut);
  mayReturn = true;
  wait(future);
  EXPECT_TRUE(outcome.fired());
}

TEST_F(Futures, AWaitForAMapEndsWhenAnotherThreadAbortsIt) {
  const GpuHold gpu(device);
  const Buffer buffer = createBuffer(4, kReadback);
  write(buffer, 0, {7});
  Outcome mapped;
  const WGPUFuture future = mapWhole(buffer, WGPUMapMode_Read, mapped(kWaitAnyOnly));
  const Task waiter([&] { wait(future); });
  sleepMilliseconds(20);
  wgpuBufferUnmap(buffer);
  EXPECT_TRUE(waiter.finishes());
  EXPECT_EQ(mapped.status, WGPUMapAsyncStatus_Aborted);
}

// ---- Inside callbacks ----

TEST_F(Futures, AnyCallIsLegalInsideANonSpontaneousCallback) {
  for (const WGPUCallbackMode mode : {kWaitAnyOnly, kProcessEvents}) {
    WGPUFuture self{};
    Outcome inner;
    Outcome outer([&] {
      const Buffer buffer = bufferWith({1});
      runCompute(kIncrement, {buffer});
      EXPECT_EQ(read(buffer), Words{2});
      wgpuBufferDestroy(buffer);
      readyFuture(inner(kProcessEvents));
      wgpuInstanceProcessEvents(instance);
      EXPECT_TRUE(inner.fired());
      EXPECT_EQ(waitFor(instance, self, kPatienceNs), WGPUWaitStatus_Success);
    });
    self = submitWork(*this, outer(mode));
    waitForQueue();
    wgpuInstanceProcessEvents(instance);
    wait(self);
  }
}

TEST_F(Futures, ASpontaneousCallbackCanReadItsMappedRange) {
  GpuHold gpu(device);
  const Buffer buffer = createBuffer(4, kReadback);
  write(buffer, 0, {42});
  uint32_t seen = 0;
  Outcome mapped([&] {
    const void* range = wgpuBufferGetConstMappedRange(buffer, 0, 4);
    if (range) seen = *static_cast<const uint32_t*>(range);
  });
  mapWhole(buffer, WGPUMapMode_Read, mapped(kSpontaneous));
  gpu.release();
  ASSERT_TRUE(mapped.arrives());
  EXPECT_EQ(seen, 42U);
  EXPECT_NE(mapped.thread, std::this_thread::get_id());
}

TEST_F(Futures, AWaitInsideASpontaneousCallbackDoesNotWaitForItsOwnThread) {
  GpuHold gpu(device);
  Outcome outcome([&] { wait(submitWork(*this)); });
  submitWork(*this, outcome(kSpontaneous));
  gpu.release();
  EXPECT_TRUE(outcome.arrives());
}

TEST_F(Futures, ProcessEventsEndsThoughEachCallbackStartsAnother) {
  Outcome second;
  Outcome first([&] { readyFuture(second(kProcessEvents)); });
  readyFuture(first(kProcessEvents));
  wgpuInstanceProcessEvents(instance);
  EXPECT_TRUE(first.fired() && !second.fired());
  wgpuInstanceProcessEvents(instance);
}

// ---- Cancellation ----

TEST(Cancellation, ReleasingTheInstanceCancelsWhatIsOutstanding) {
  Outcome lost;
  Instance instance = createInstance();
  Gpu gpu({.instance = instance, .lost = lost(kWaitAnyOnly)});
  instance.reset();
  const GpuHold held(gpu.device);
  const EveryCall waited(gpu, kWaitAnyOnly);
  const EveryCall processed(gpu, kProcessEvents);
  Outcome spontaneous;
  submitWork(gpu, spontaneous(kSpontaneous));
  EXPECT_EQ(waited.fired() + processed.fired() + spontaneous.fired() + lost.fired(), 0U);

  gpu.instance.reset();
  for (const EveryCall* calls : {&waited, &processed}) {
    for (size_t i = 0; i < calls->outcomes.size(); ++i) {
      const Outcome& outcome = calls->outcomes[i];
      EXPECT_EQ(outcome.status, EveryCall::kCancelled) << "call " << i;
      EXPECT_FALSE(outcome.adapter || outcome.device || outcome.computePipeline ||
                   outcome.renderPipeline);
    }
  }
  EXPECT_EQ(spontaneous.status, WGPUQueueWorkDoneStatus_CallbackCancelled);
  EXPECT_FALSE(spontaneous.message.empty());
  EXPECT_EQ(lost.status, WGPUDeviceLostReason_CallbackCancelled);
}

TEST(Cancellation, GoesFromTheOldestFutureToTheNewest) {
  Gpu gpu({.instance = createInstance()});
  const GpuHold held(gpu.device);
  std::array<Outcome, 8> outcomes;
  for (Outcome& outcome : outcomes) submitWork(gpu, outcome(kProcessEvents));
  gpu.instance.reset();
  for (size_t i = 1; i < outcomes.size(); ++i) EXPECT_GT(outcomes[i].order, outcomes[i - 1].order);
}

TEST(Cancellation, ADeviceOutlivesItsInstanceWithSpontaneousFuturesOnly) {
  Gpu gpu({.instance = createInstance()});
  gpu.instance.reset();
  const Buffer buffer = gpu.createBuffer(4, Gpu::kReadback);
  gpu.write(buffer, 0, {42});

  Outcome cancelled;
  mapWhole(buffer, WGPUMapMode_Read, cancelled(kProcessEvents));
  ASSERT_TRUE(cancelled.arrives());
  EXPECT_EQ(cancelled.status, WGPUMapAsyncStatus_CallbackCancelled);
  EXPECT_EQ(wgpuBufferGetMapState(buffer), WGPUBufferMapState_Unmapped);

  Outcome mapped;
  mapWhole(buffer, WGPUMapMode_Read, mapped(kSpontaneous));
  ASSERT_TRUE(mapped.arrives());
  uint32_t word = 0;
  EXPECT_EQ(wgpuBufferReadMappedRange(buffer, 0, &word, 4), WGPUStatus_Success);
  EXPECT_EQ(word, 42U);
}

TEST_F(Futures, ACallbackMayReleaseTheInstanceThatDeliversIt) {
  for (const WGPUCallbackMode mode : {kWaitAnyOnly, kProcessEvents, kSpontaneous}) {
    instance = createInstance();
    Outcome releases([&] { instance.reset(); });
    Outcome other;
    userFuture(other(kProcessEvents));
    const WGPUFuture future = readyFuture(releases(mode));
    if (mode == kWaitAnyOnly) wait(future);
    if (mode == kProcessEvents) wgpuInstanceProcessEvents(instance);
    EXPECT_EQ(other.status, WGPUSkuaUserFutureStatus_CallbackCancelled);
  }
}

TEST_F(Futures, AFewAreFoundAmongManyThatHaveComeAndGone) {
  std::array<Outcome, 40> kept;
  std::vector<WGPUFuture> futures;
  for (Outcome& outcome : kept) {
    futures.push_back(userFuture(outcome(kWaitAnyOnly)));
    for (size_t i = 0; i < (futures.size() == 10 ? 10'000 : 63); ++i) {
      wgpuQueueOnSubmittedWorkDone(queue, {.mode = kProcessEvents});
    }
    waitForQueue();
    wgpuInstanceProcessEvents(instance);
  }
  for (size_t i = 0; i < kept.size(); ++i) {
    EXPECT_EQ(waitFor(instance, futures[i], 0), WGPUWaitStatus_TimedOut);
    EXPECT_EQ(wgpuInstanceSkuaCompleteUserFuture(instance, futures[i]), WGPUStatus_Success);
    EXPECT_EQ(waitFor(instance, futures[i], 0), WGPUWaitStatus_Success);
    EXPECT_TRUE(kept[i].fired());
  }
}

// ---- Skua's additions ----

TEST(MixedWait, OneTimedWaitCoversTwoQueuesAndTheCpu) {
  const Instance instance = createInstance({WGPUInstanceFeatureName_SkuaMixedWaitAny});
  const Gpu gpus[] = {Gpu({.instance = instance}), Gpu({.instance = instance})};
  const ShaderModule module = gpus[0].createShader(kIncrement);
  const WGPUComputePipelineDescriptor desc{.compute = {nullptr, module, view("main")}};
  GpuHold first(gpus[0].device);
  GpuHold second(gpus[1].device);
  Hold compiler("vkCreateComputePipelines");
  std::vector<WGPUFutureWaitInfo> list = {
      {submitWork(gpus[0])},
      {wgpuDeviceCreateComputePipelineAsync(gpus[0].device, &desc, {nullptr, kWaitAnyOnly})},
      {submitWork(gpus[1])}};
  const std::function<void()> releases[] = {[&] { first.release(); }, [&] { compiler.release(); },
                                            [&] { second.release(); }};
  for (; !list.empty(); list.pop_back()) {
    EXPECT_EQ(wgpuInstanceWaitAny(instance, list.size(), list.data(), kMillisecondNs),
              WGPUWaitStatus_TimedOut);
    const Task releaser([&] {
      leaveTimeForMistakes();
      releases[list.size() - 1]();
    });
    EXPECT_EQ(wgpuInstanceWaitAny(instance, list.size(), list.data(), kPatienceNs),
              WGPUWaitStatus_Success);
    for (size_t i = 0; i < list.size(); ++i) EXPECT_EQ(list[i].completed, i + 1 == list.size());
  }
}

TEST_F(Futures, AUserFutureInterruptsAWaitForTheGpu) {
  const GpuHold gpu(device);
  const WGPUFuture interrupt = userFuture();
  std::vector<WGPUFutureWaitInfo> list = {{submitWork(*this)}, {interrupt}};
  const Task waiter([&] { EXPECT_EQ(waitAny(list, kPatienceNs), WGPUWaitStatus_Success); });
  leaveTimeForMistakes();
  complete(interrupt);
  ASSERT_TRUE(waiter.finishes());
  EXPECT_TRUE(!list[0].completed && list[1].completed);
}

TEST_F(Futures, OnlyAPendingUserFutureCanBeCompleted) {
  const GpuHold gpu(device);
  for (const WGPUFuture future : {readyFuture(), submitWork(*this), WGPUFuture{0}}) {
    logOf(
        [&] { EXPECT_EQ(wgpuInstanceSkuaCompleteUserFuture(instance, future), WGPUStatus_Error); });
  }
}

#ifndef _WIN32
bool isReadable(int descriptor, int milliseconds) {
  pollfd entry{descriptor, POLLIN};
  return poll(&entry, 1, milliseconds) == 1;
}

TEST(EventDescriptor, IsReadableExactlyWhileProcessEventsHasACallback) {
  const Gpu gpu({.instance = createInstance()});
  Outcome early;
  wgpuInstanceRequestAdapter(gpu.instance, nullptr, early(kProcessEvents));
  GpuHold held(gpu.device);
  Outcome done;
  submitWork(gpu, done(kProcessEvents));
  const int descriptor = wgpuInstanceSkuaGetEventFD(gpu.instance);
  ASSERT_GE(descriptor, 0);
  EXPECT_EQ(wgpuInstanceSkuaGetEventFD(gpu.instance), descriptor);
  EXPECT_TRUE(isReadable(descriptor, 0));
  wgpuInstanceProcessEvents(gpu.instance);
  wgpuInstanceRequestAdapter(gpu.instance, nullptr, {nullptr, kWaitAnyOnly});
  EXPECT_FALSE(isReadable(descriptor, 50));

  held.release();
  EXPECT_TRUE(isReadable(descriptor, kPatienceNs / kMillisecondNs));
  EXPECT_FALSE(done.fired());
  wgpuInstanceProcessEvents(gpu.instance);
  EXPECT_TRUE(done.fired());
  EXPECT_FALSE(isReadable(descriptor, 0));

  gpu.wait(submitWork(gpu, {nullptr, kProcessEvents}));
  EXPECT_FALSE(isReadable(descriptor, 0)) << "WaitAny delivered it";
}
#endif

// ---- Pipelines ----

TEST_F(Futures, AsyncPipelinesCompileOffTheCallersThreadFromFreedDescriptors) {
  constexpr uint32_t kCount = 32;
  std::deque<Outcome> outcomes;
  std::vector<WGPUFuture> futures;
  Hold compiler("vkCreateComputePipelines");
  for (uint32_t i = 0; i < kCount; ++i) {
    const ShaderModule module = createShader(R"(
      override value_to_store: u32;
      @group(0) @binding(0) var<storage, read_write> word: u32;
      @compute @workgroup_size(1) fn store_the_value() { word = value_to_store; })");
    std::string names[] = {"value_to_store", "store_the_value"};
    WGPUConstantEntry constant{nullptr, view(names[0]), 1000.0 + i};
    const WGPUComputePipelineDescriptor desc{
        .compute = {nullptr, module, view(names[1]), 1, &constant}};
    futures.push_back(
        wgpuDeviceCreateComputePipelineAsync(device, &desc, outcomes.emplace_back()(kWaitAnyOnly)));
    for (std::string& name : names) std::fill(name.begin(), name.end(), '?');
    constant = {};
  }
  EXPECT_TRUE(compiler.caught());
  compiler.release();

  for (const WGPUFuture future : futures) wait(future);
  const Buffer word = createBuffer(4);
  for (uint32_t i = 0; i < kCount; ++i) {
    const ComputePipeline& pipeline = outcomes[i].computePipeline;
    ASSERT_TRUE(pipeline) << outcomes[i].message;
    const CommandEncoder encoder = createEncoder();
    dispatch(encoder, pipeline, bindGroup(pipeline, {word}));
    submit(encoder);
    EXPECT_EQ(read(word), Words{1000 + i});
  }
}

TEST_F(Futures, AFailedAsyncPipelineHasAMessageAndRaisesNoDeviceError) {
  const ShaderModule module = createShader(kIncrement);
  const WGPUComputePipelineDescriptor desc{.compute = {nullptr, module, view("missing")}};
  Outcome outcome;
  wait(wgpuDeviceCreateComputePipelineAsync(device, &desc, outcome(kWaitAnyOnly)));
  EXPECT_EQ(outcome.status, WGPUCreatePipelineAsyncStatus_ValidationError);
  EXPECT_PRED_FORMAT2(IsSubstring, "missing", outcome.message);
  EXPECT_FALSE(outcome.computePipeline);
}

}  // namespace
}  // namespace skua::test
