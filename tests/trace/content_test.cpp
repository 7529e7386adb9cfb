// What a trace says, against the work that made it. The whole process is traced, and each test
// reads the file while it is still being written.

#include <fstream>
#include <nlohmann/json.hpp>

#include "api/observe.h"
#include "base/file.h"
#include "base/process.h"

namespace skua::test {
namespace {

using Json = nlohmann::json;
using Events = std::vector<Json>;
using Names = std::vector<std::string>;

struct TraceFile {
  TraceFile() { setenv("SKUA_TRACE", path.c_str(), 1); }
  ~TraceFile() {
    std::error_code ignored;
    std::filesystem::remove(toPath(path), ignored);
  }
  const std::string path =
      testing::TempDir() + "skua trace é水 " + std::to_string(processId()) + ".json";
} const traceFile;

// Another thread may be in the middle of a write.
Events readEvents() {
  Json all;
  EXPECT_TRUE(eventually([&] {
    all = Json::parse(std::ifstream(toPath(traceFile.path)), nullptr, false);
    return all.is_array();
  }));
  return all.get<Events>();
}

double startOf(const Json& event) { return event.at("ts"); }
double durationOf(const Json& event) { return event.at("dur"); }
double endOf(const Json& event) { return startOf(event) + durationOf(event); }

bool encloses(const Json& slice, const Json& event) {
  return slice.at("tid") == event.at("tid") && startOf(slice) <= startOf(event) &&
         startOf(event) <= endOf(slice);
}

Names namesOf(const Events& events) {
  Names names;
  for (const Json& event : events) names.push_back(event.at("name"));
  return names;
}

// Work that takes a while on any GPU.
constexpr std::string_view kBusy = R"(
  @group(0) @binding(0) var<storage, read_write> word: u32;
  @compute @workgroup_size(1) fn main() {
    var x = word;
    for (var i = 0; i < 20000; i++) { x = (x ^ (x >> 7)) * 2654435761 + 1; }
    word = x;
  })";

class Trace : public OwnDeviceTest {
 protected:
  Trace() : OwnDeviceTest({.allFeatures = true}) {
    waitForQueue();  // Its callback takes all earlier events to the file.
    first_ = readEvents().size();
  }

  // Finishes the work, and takes the events since the test began.
  void collect() {
    submit(createEncoder());
    waitForQueue();
    const Events all = readEvents();
    events.assign(all.begin() + static_cast<ptrdiff_t>(first_), all.end());
  }

  Events select(std::string_view category, std::string_view name = {}) const {
    Events found;
    for (const Json& event : events) {
      if (event.value("cat", "") == category &&
          (name.empty() || event.at("name").get<std::string>() == name)) {
        found.push_back(event);
      }
    }
    return found;
  }

  Json only(std::string_view category, std::string_view name) const {
    const Events found = select(category, name);
    EXPECT_EQ(found.size(), 1) << name;
    return found.at(0);
  }

  // The submit from which a flow leads to the slice.
  Json sourceOf(const Json& slice, std::string_view flowName) const {
    const Events flows = select("flow", flowName);
    for (const Json& end : flows) {
      for (const Json& start : end.at("ph") == "f" && encloses(slice, end) ? flows : Events()) {
        for (const Json& submit : select("submit")) {
          if (start.at("ph") == "s" && start.at("id") == end.at("id") && encloses(submit, start)) {
            return submit;
          }
        }
      }
    }
    return {};
  }

  void encodePass(WGPUCommandEncoder encoder, std::string_view label, uint32_t workgroups = 0,
                  const WGPUPassTimestampWrites* writes = nullptr) {
    const WGPUComputePassDescriptor desc{.label = view(label), .timestampWrites = writes};
    const ComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, &desc);
    if (workgroups != 0) {
      const ComputePipeline pipeline = computePipeline(kBusy);
      wgpuComputePipelineSetLabel(pipeline, view("spin"));
      wgpuComputePassEncoderSetPipeline(pass, pipeline);
      wgpuComputePassEncoderSetBindGroup(pass, 0, bindGroup(pipeline, {createBuffer(4)}), 0,
                                         nullptr);
      wgpuComputePassEncoderDispatchWorkgroups(pass, workgroups, 1, 1);
    }
    wgpuComputePassEncoderEnd(pass);
  }

  void submitPass(std::string_view label, uint32_t workgroups = 0) {
    const CommandEncoder encoder = createEncoder();
    encodePass(encoder, label, workgroups);
    submit(encoder);
  }

  void expectPassesToLieBetweenSubmitAndCallback() {
    for (const std::string_view label : {"one", "two", "three"}) {
      submitPass(label, 4);
      waitForQueue();
    }
    collect();
    const Events passes = select("gpu");
    ASSERT_EQ(namesOf(passes), (Names{"one", "two", "three"}));
    for (size_t i = 0; i < passes.size(); ++i) {
      const Json submit = sourceOf(passes[i], "runs");
      const Json callback = select("callback", "work done callback").at(i);
      EXPECT_EQ(submit.at("args").at("serial"), passes[i].at("args").at("serial"));
      EXPECT_EQ(sourceOf(callback, "completes"), submit);
      EXPECT_LE(startOf(submit), startOf(passes[i]));
      EXPECT_GT(durationOf(passes[i]), 0);
      EXPECT_LE(endOf(passes[i]), startOf(callback));
    }
  }

  Events events;

 private:
  size_t first_ = 0;
};

TEST_F(Trace, BeginsWithItsVersion) {
  const Json header = readEvents().at(0);
  EXPECT_EQ(header.at("name"), "skua_trace");
  EXPECT_EQ(header.at("args").at("version"), 1);
  EXPECT_EQ(header.at("pid"), processId());
}

TEST_F(Trace, HasEachCallOnTheThreadThatMadeIt) {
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
  EXPECT_EQ(only("gpu", "render pass").at("args").at("lastPipeline"), "white");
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
  EXPECT_EQ(only("gpu", "busy").at("args").at("lastPipeline"), "spin");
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
  for (size_t i = 1; i < passes.size(); ++i) {
    ASSERT_LE(endOf(passes[i - 1]), startOf(passes[i]) + 0.0005);
  }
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
  for (size_t i = 1; i < passes.size(); ++i) {
    ASSERT_LE(endOf(passes[i - 1]), startOf(passes[i]) + 0.0005);
  }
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

TEST_F(Trace, HasAWaitOnlyWhereACallHadToWait) {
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
