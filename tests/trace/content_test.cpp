// What a trace says of calls, passes, waits and memory, against the work that made it.

#include <latch>

#include "trace/traced.h"

namespace skua::test {
namespace {

TEST_F(Trace, BeginsWithItsVersion) {
  const Json header = readEvents().at(0);
  EXPECT_EQ(header.at("name"), "skua_trace");
  EXPECT_EQ(header.at("args").at("version"), 2);
  EXPECT_EQ(header.at("pid"), processId());
}

TEST_F(Trace, OnRequestHasEachCallOnTheThreadThatMadeIt) {
  setDetails(trace::kEachCall);
  const Texture target = createTexture({4, 4, 1});
  const RenderPipeline pipeline = renderPipeline(
      kCoverTarget + "@fragment fn white() -> @location(0) vec4f { return vec4f(1); }");
  uint32_t painter = 0;
  std::thread([&] {
    painter = systemThreadId();
    setSystemThreadName("painter");
    const CommandEncoder encoder = createEncoder();
    const RenderPassEncoder pass = beginRenderPass(encoder, {cleared(viewOf(target))});
    wgpuRenderPipelineSetLabel(pipeline, view("white"));
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    for (int i = 0; i < 1000; ++i) wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    wgpuRenderPassEncoderEnd(pass);
    submit(encoder);
  }).join();
  collect();

  const Events draws = select("api", "wgpuRenderPassEncoderDraw");
  EXPECT_EQ(draws.size(), 1000);
  for (const Json& draw : draws) ASSERT_EQ(draw.at("tid"), painter);
  EXPECT_EQ(only("api", "wgpuDeviceCreateTexture").at("tid"), systemThreadId());
  EXPECT_EQ(select("", "thread_name").at(0).at("tid"), painter);
  EXPECT_EQ(select("", "thread_name").at(0).at("args").at("name"), "painter");
  EXPECT_EQ(only("gpu", "render pass").at("args").at("kind"), "render pass");
  EXPECT_EQ(usesIn(only("gpu", "render pass")), (Uses{{"white", 1000}}));
  EXPECT_EQ(as<uint32_t>(readTexture(target)), Words(16, 0xFFFFFFFF));
}

TEST_F(Trace, APassTakesAsLongAsTheProgramsOwnTimestampsSay) {
  const WGPUQuerySetDescriptor desc{.type = WGPUQueryType_Timestamp, .count = 4};
  const QuerySet set = wgpuDeviceCreateQuerySet(device, &desc);
  const Buffer resolved = createBuffer(32, WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc);
  const WGPUPassTimestampWrites writes{nullptr, set, 1, 2};
  const CommandEncoder encoder = createEncoder();
  wgpuCommandEncoderWriteTimestamp(encoder, set, 0);
  encodePass(encoder, "busy", 64, &writes);
  wgpuCommandEncoderWriteTimestamp(encoder, set, 3);
  wgpuCommandEncoderResolveQuerySet(encoder, set, 0, 4, resolved, 0);
  submit(encoder);
  const std::vector<uint64_t> times = read<uint64_t>(resolved);
  collect();

  const double nanoseconds = 1000 * durationOf(only("gpu", "busy"));
  EXPECT_EQ(usesIn(only("gpu", "busy")), (Uses{{"spin", 1}}));
  ASSERT_TRUE(times[0] != 0 && times[1] < times[2]);
  EXPECT_GE(nanoseconds + 2, times[2] - times[1]);
  EXPECT_LE(nanoseconds - 2, times[3] - times[0]);
}

TEST_F(Trace, APassLiesBetweenItsSubmitAndTheCallback) {
  expectPassesToLieBetweenSubmitAndCallback();
}

TEST_F(Trace, ItDoesSoWithoutCalibratedTimestampsToo) {
  const Fault fault("vkGetCalibratedTimestampsEXT", VK_ERROR_OUT_OF_HOST_MEMORY);
  expectPassesToLieBetweenSubmitAndCallback();
}

TEST_F(Trace, HasEveryPassThatRanInOrderAndNoOther) {
  Names expected;
  std::vector<CommandBuffer> held;
  // The last of these are small enough to be translated by the submit.
  for (const size_t count : {150, 1, 64, 1, 2, 1, 1}) {
    const CommandEncoder encoder = createEncoder();
    for (size_t i = 0; i < count; ++i) {
      encodePass(encoder, expected.emplace_back(std::to_string(expected.size())));
    }
    held.push_back(finish(encoder));
  }
  const CommandEncoder abandoned = createEncoder();
  encodePass(abandoned, "never submitted");
  finish(abandoned);
  const std::vector<WGPUCommandBuffer> list(held.begin(), held.end());
  wgpuQueueSubmit(queue, list.size(), list.data());
  waitForQueue();
  submitPass(expected.emplace_back("in a recycled recording"));
  collect();

  const Events passes = select("gpu");
  EXPECT_EQ(namesOf(passes), expected);
  expectToFollowEachOther(passes);
}

TEST_F(Trace, HasEveryRunOfAReusableCommandBufferWithTimesOfItsOwn) {
  const CommandEncoder encoder = createEncoder();
  Names once;
  for (size_t i = 0; i < 70; ++i) encodePass(encoder, once.emplace_back(std::to_string(i)));
  const CommandBuffer commands = finishReusable(encoder);
  const WGPUCommandBuffer twice[] = {commands, commands};
  wgpuQueueSubmit(queue, 2, twice);
  submit(commands);
  collect();

  Names expected;
  for (int run = 0; run < 3; ++run) expected.insert(expected.end(), once.begin(), once.end());
  const Events passes = select("gpu");
  ASSERT_EQ(namesOf(passes), expected);
  expectToFollowEachOther(passes);
}

TEST_F(Trace, APassThatCannotBeTimedStillRuns) {
  const Buffer words = bufferWith({41});
  {
    const Fault fault("vkCreateQueryPool", VK_ERROR_OUT_OF_DEVICE_MEMORY);
    runCompute(kIncrement, {words});
    EXPECT_TRUE(fault.struck());
  }
  submitPass("later");
  EXPECT_EQ(read(words), Words{42});
  collect();
  EXPECT_EQ(namesOf(select("gpu")), Names{"later"});
}

TEST_F(Trace, HasEachCompileUnderItsLabelAndOnItsThread) {
  const WGPUShaderSourceWGSL source{{nullptr, WGPUSType_ShaderSourceWGSL}, view(kIncrement)};
  const WGPUShaderModuleDescriptor moduleDesc{const_cast<WGPUChainedStruct*>(&source.chain),
                                              view("source")};
  const ShaderModule module = wgpuDeviceCreateShaderModule(device, &moduleDesc);
  const WGPUComputePipelineDescriptor desc{
      .label = view("increment"), .compute = {.module = module, .entryPoint = view("main")}};
  Outcome made;
  wait(wgpuDeviceCreateComputePipelineAsync(device, &desc, made(kWaitAnyOnly)));
  collect();

  EXPECT_EQ(only("compile", "source").at("args").at("kind"), "shader module");
  EXPECT_TRUE(encloses(only("api", "wgpuDeviceCreateShaderModule"), only("compile", "source")));
  EXPECT_EQ(only("compile", "increment").at("args").at("kind"), "compute pipeline");
  EXPECT_NE(only("compile", "increment").at("tid"), systemThreadId());
}

TEST_F(Trace, CountsEveryCallThatHasNoEvent) {
  const Buffer buffer = createBuffer(4);
  const auto makeCalls = [&] {
    const CommandEncoder encoder = createEncoder();
    for (int i = 0; i < 5000; ++i) {
      wgpuBufferGetUsage(buffer);
      wgpuCommandEncoderInsertDebugMarker(encoder, view("mark"));
      wgpuQueueWriteBuffer(queue, buffer, 0, &i, 4);
    }
  };
  // The counts of a thread that has ended are there, and so are those of one that makes no more
  // calls.
  std::thread(makeCalls).join();
  std::latch isRead(1);
  const std::jthread sleeper([&] {
    makeCalls();
    isRead.wait();
  });
  // Returns how many of the calls were timed.
  const auto expectCounted = [&](const std::string& call) {
    uint64_t count = 0;
    uint64_t timed = 0;
    EXPECT_TRUE(eventually([&] {
      collect();
      count = timed = select("api", call).size();
      for (const Json& report : select("api", "short calls")) {
        const auto values = report.at("args").value(call, std::array<uint64_t, 3>{});
        count += values[0];
        timed += values[2];
      }
      return count >= 10'000;
    }));
    EXPECT_EQ(count, 10'000) << call;
    return timed;
  };
  EXPECT_LT(expectCounted("wgpuBufferGetUsage"), 1000);
  EXPECT_GT(expectCounted("wgpuCommandEncoderInsertDebugMarker"), 0);
  EXPECT_EQ(expectCounted("wgpuQueueWriteBuffer"), 10'000);
  isRead.count_down();
}

TEST_F(Trace, AReleaseThatFreesItsObjectIsNeverLeftToASample) {
  const WGPUQuerySetDescriptor desc{.type = WGPUQueryType_Occlusion, .count = 1};
  WGPUQuerySet set = wgpuDeviceCreateQuerySet(device, &desc);
  for (int i = 0; i < 5000; ++i) {
    wgpuQuerySetAddRef(set);
    wgpuQuerySetRelease(set);
  }
  const Replacement slow(
      "vkDestroyQueryPool", +[](VkDevice device, VkQueryPool pool, const VkAllocationCallbacks*) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        DRIVER_ENTRY(vkDestroyQueryPool)(device, pool, nullptr);
      });
  wgpuQuerySetRelease(set);
  collect();
  const Events releases = select("api", "wgpuQuerySetRelease");
  ASSERT_FALSE(releases.empty());
  EXPECT_GE(durationOf(releases.back()), 5000);
}

TEST_F(Trace, HasAWaitOnlyWhereACallHadToWait) {
  setDetails(trace::kEachCall);
  const Buffer buffer = createBuffer(4, kReadback);
  Outcome mapped;
  GpuHold hold(device);
  write(buffer, 0, {7});
  const WGPUFuture future = mapWhole(buffer, WGPUMapMode_Read, mapped(kWaitAnyOnly));
  EXPECT_EQ(waitFor(instance, future, 0), WGPUWaitStatus_TimedOut);
  EXPECT_EQ(waitFor(instance, future, 20'000'000), WGPUWaitStatus_TimedOut);
  hold.release();
  waitForQueue();
  wait(future);
  collect();

  const Json waited = only("wait", "wait for map");
  EXPECT_GE(durationOf(waited), 20'000);
  EXPECT_TRUE(encloses(select("api", "wgpuInstanceWaitAny").at(1), waited));
  EXPECT_EQ(sourceOf(only("callback", "map callback"), "completes").at("args"), waited.at("args"));
}

TEST_F(Trace, AnAbortedMapHasNoFlow) {
  const Buffer buffer = createBuffer(4, kReadback);
  Outcome aborted;
  GpuHold hold(device);
  write(buffer, 0, {7});
  mapWhole(buffer, WGPUMapMode_Read, aborted(kSpontaneous));
  wgpuBufferUnmap(buffer);
  hold.release();
  collect();
  EXPECT_EQ(sourceOf(only("callback", "map callback"), "completes"), Json());
}

TEST_F(Trace, TheCountersShowADestroyAndThenItsRelease) {
  const Buffer buffer = createBuffer(32 * kMiB, kStorage, "big");
  const uint64_t bytes = memoryOf(device).liveBytes;
  const uint64_t reserved = memoryOf(device).reservedBytes;
  GpuHold hold(device);
  const Fault untimed("vkCreateQueryPool",
                      VK_ERROR_OUT_OF_DEVICE_MEMORY);  // Times take memory too.
  const CommandEncoder encoder = createEncoder();
  wgpuCommandEncoderClearBuffer(encoder, buffer, 0, 4);
  submit(encoder);
  wgpuBufferDestroy(buffer);
  hold.release();
  EXPECT_TRUE(eventually([&] { return memoryOf(device).reservedBytes < reserved; }));
  EXPECT_TRUE(eventually([&] {
    collect();
    return select("memory", "driver").size() == 2;
  }));

  const Events counts = select("memory", "resources");
  ASSERT_EQ(counts.size(), 3);
  EXPECT_EQ(counts[0].at("args"), Json({{"liveBytes", bytes}, {"awaitingGPUBytes", 0}}));
  EXPECT_EQ(counts[1].at("args"), Json({{"liveBytes", 0}, {"awaitingGPUBytes", bytes}}));
  EXPECT_EQ(counts[2].at("args"), Json({{"liveBytes", 0}, {"awaitingGPUBytes", 0}}));
  const Json destroy = only("api", "wgpuBufferDestroy");
  EXPECT_EQ(destroy.at("args").at("label"), "big");
  EXPECT_TRUE(encloses(destroy, counts[1]));
  EXPECT_GT(startOf(counts[2]), endOf(destroy));
  EXPECT_EQ(select("memory", "driver").at(0).at("args").at("reservedBytes"), reserved);
  EXPECT_EQ(select("memory", "driver").at(1).at("args").at("reservedBytes"), 0);
}

TEST_F(Trace, LabelsStayText) {
  setDetails(trace::kEachCall);
  using namespace std::string_literals;
  const std::string bad = "\xEF\xBF\xBD";
  const Names whole = {R"("}]\ </script> {} %s)", "a\0b\n\t\x1b[2J\x7f\xc2\x9b"s, "größe 大 🐦",
                       std::string(256, '\1')};
  const std::pair<std::string, std::string> changed[] = {
      {"\xff<\xc0\x80>\xe5\xa4", bad + "<" + bad + bad + ">" + bad + bad},
      {"\xed\xa0\x80\xf4\x90\x80\x80", bad + bad + bad + bad + bad + bad + bad},
      {std::string(254, 'x') + "大" + std::string(100'000, 'y'), std::string(254, 'x')}};
  Names expected = whole;
  for (const std::string& label : whole) submitPass(label);
  for (const auto& [label, shown] : changed) {
    submitPass(label);
    expected.push_back(shown);
  }
  collect();

  EXPECT_EQ(namesOf(select("gpu")), expected);
  Names onCalls;
  for (const Json& call : select("api", "wgpuComputePassEncoderEnd")) {
    onCalls.push_back(call.at("args").at("label"));
  }
  EXPECT_EQ(onCalls, expected);
}

}  // namespace
}  // namespace skua::test
