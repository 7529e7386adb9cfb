// Where a report says that it comes from, and how, when and how often it reaches the program.

#include <algorithm>
#include <atomic>
#include <thread>

#include "base/format.h"
#include "probe_test.h"
#include "support/odd_drivers.h"

namespace skua::test {
namespace {

using Names = std::vector<std::string>;

constexpr char kFaulty[] = R"(
  @group(0) @binding(0) var<storage, read_write> out: array<u32>;
  @compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) {
    out[id.x] = 1;
  })";

constexpr char kPrinter[] = R"(enable skua_print;
  @group(0) @binding(0) var<storage, read_write> out: array<u32>;
  @compute @workgroup_size(1) fn main() { out[0]++; print(out[0]); })";

constexpr char kPoint[] = R"(enable skua_print;
  @vertex fn vertex(@builtin(instance_index) n: u32) -> @builtin(position) vec4f {
    if n != 0 { print(n); }
    return vec4f(0, 0, 0, 1);
  }
  @fragment fn fragment() -> @location(0) vec4f { return vec4f(1); })";

WGPUStringView viewOf(std::string_view text) { return {text.data(), text.size()}; }

// "2 in pass/group/group" for each print.
Names origins(const std::vector<Report>& reports) {
  Names lines;
  for (const Report& report : reports) {
    lines.push_back(format("{} in {}", report.values.at(0), report.passLabel));
    for (const std::string& group : report.debugGroups) lines.back() += "/" + group;
  }
  std::sort(lines.begin(), lines.end());
  return lines;
}

ComputePassEncoder beginPass(WGPUCommandEncoder encoder, std::string_view label) {
  const WGPUComputePassDescriptor desc{.label = viewOf(label)};
  return wgpuCommandEncoderBeginComputePass(encoder, &desc);
}

TEST(Delivery, AFaultGoesOnceToTheLogAndTheCallbackWithAllItsLabels) {
  Probed gpu;
  const ShaderModule module = gpu.createShader(kFaulty);
  wgpuShaderModuleSetLabel(module, viewOf("fill.wgsl"));
  const WGPUComputePipelineDescriptor desc{
      .label = viewOf("fill"), .compute = {.module = module, .entryPoint = WGPU_STRING_VIEW_INIT}};
  const ComputePipeline pipeline = wgpuDeviceCreateComputePipeline(gpu.device, &desc);
  const BindGroup group = gpu.bindGroup(pipeline, {gpu.createBuffer(4 * 23)});
  for (int frame = 0; frame < 3; ++frame) {
    const CommandEncoder encoder = gpu.createEncoder();
    wgpuCommandEncoderPushDebugGroup(encoder, viewOf("frame"));
    const ComputePassEncoder pass = beginPass(encoder, "post {}");
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, nullptr);
    wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
    wgpuComputePassEncoderPushDebugGroup(pass, viewOf("bloom"));
    wgpuComputePassEncoderDispatchWorkgroups(pass, 3, 1, 1);
    wgpuComputePassEncoderDispatchWorkgroups(pass, 3, 1, 1);
    wgpuComputePassEncoderPopDebugGroup(pass);
    wgpuComputePassEncoderEnd(pass);
    wgpuCommandEncoderPopDebugGroup(encoder);
    gpu.submit(encoder);
  }
  gpu.waitForQueue();

  const std::vector<Report> reports = gpu.takeReports();
  ASSERT_THAT(reports, testing::SizeIs(1));
  EXPECT_EQ(reports[0].message,
            R"(fill.wgsl:4:5: fault: the index 23 is out of bounds for 'out', whose length is 23
    4 |     out[id.x] = 1;
      |     ^~~~~~~~~
  note: first in invocation (7, 0, 0) of workgroup (2, 0, 0)
  note: of compute pipeline "fill", in compute pass "post {}", in the debug group "bloom" in "frame"
  note: 2 times in this command buffer; this place is not reported again)");
  EXPECT_THAT(gpu.takeLog(), ElementsAre(reports[0].message));
  EXPECT_EQ(reports[0].moduleLabel, "fill.wgsl");
  EXPECT_EQ(reports[0].pipelineLabel, "fill");
  EXPECT_EQ(reports[0].passLabel, "post {}");
  EXPECT_EQ(reports[0].debugGroups, (Names{"frame", "bloom"}));
  EXPECT_EQ(reports[0].column, 5U);

  gpu.runCompute(kFaulty, {gpu.createBuffer(4)});
  gpu.waitForQueue();
  EXPECT_THAT(gpu.takeReports(), ElementsAre()) << "another module with the same source";
}

TEST(Delivery, DispatchesKeepTheirPassAndGroupWhenTheyAreSorted) {
  Probed gpu(WGPUSkuaShaderFault_None);
  const ComputePipeline pipeline = gpu.computePipeline(kPrinter);
  const Buffer one = gpu.bufferWith({1, 1, 1}, WGPUBufferUsage_Indirect);
  const CommandEncoder encoder = gpu.createEncoder();
  for (const uint32_t start : {10, 20}) {
    const ComputePassEncoder pass = beginPass(encoder, format("p{}", start));
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    wgpuComputePassEncoderSetBindGroup(pass, 0, gpu.bindGroup(pipeline, {gpu.bufferWith({start})}),
                                       0, nullptr);
    wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
    wgpuComputePassEncoderPushDebugGroup(pass, viewOf("g"));
    wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass, one, 0);
    wgpuComputePassEncoderPopDebugGroup(pass);
    wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
    wgpuComputePassEncoderEnd(pass);
  }
  gpu.submit(encoder);
  gpu.waitForQueue();
  EXPECT_EQ(origins(gpu.takeReports()), (Names{"11 in p10", "12 in p10/g", "13 in p10", "21 in p20",
                                               "22 in p20/g", "23 in p20"}));
}

TEST(Delivery, ABundleReportsThePassThatExecutesIt) {
  Probed gpu(WGPUSkuaShaderFault_None);
  const RenderPipeline pipeline =
      gpu.renderPipeline(kPoint, {.primitive = {.topology = WGPUPrimitiveTopology_PointList}});
  const WGPUTextureFormat format = WGPUTextureFormat_RGBA8Unorm;
  const WGPURenderBundleEncoderDescriptor desc{
      .colorFormatCount = 1, .colorFormats = &format, .sampleCount = 1};
  const RenderBundleEncoder recorder = wgpuDeviceCreateRenderBundleEncoder(gpu.device, &desc);
  wgpuRenderBundleEncoderSetPipeline(recorder, pipeline);
  for (int i = 0; i < 100; ++i) wgpuRenderBundleEncoderDraw(recorder, 1, 1, 0, i == 50);
  wgpuRenderBundleEncoderPushDebugGroup(recorder, viewOf("trees"));
  wgpuRenderBundleEncoderDraw(recorder, 1, 1, 0, 2);
  wgpuRenderBundleEncoderPopDebugGroup(recorder);
  const RenderBundle bundle = wgpuRenderBundleEncoderFinish(recorder, nullptr);
  WGPURenderBundle handle = bundle;
  const Texture target = gpu.createTexture({1, 1, 1});

  // A bundle this large would have a secondary command buffer by the last of these.
  for (const std::string name : {"a", "b", "c"}) {
    const CommandEncoder encoder = gpu.createEncoder();
    const RenderPassEncoder pass =
        Gpu::beginRenderPass(encoder, {Gpu::cleared(Gpu::viewOf(target))});
    wgpuRenderPassEncoderSetLabel(pass, viewOf(name));
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    wgpuRenderPassEncoderPushDebugGroup(pass, viewOf("world"));
    wgpuRenderPassEncoderDraw(pass, 1, 1, 0, 3);
    wgpuRenderPassEncoderExecuteBundles(pass, 1, &handle);
    wgpuRenderPassEncoderPopDebugGroup(pass);
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    wgpuRenderPassEncoderDraw(pass, 1, 1, 0, 4);
    wgpuRenderPassEncoderEnd(pass);
    gpu.submit(encoder);
    gpu.waitForQueue();
    EXPECT_EQ(origins(gpu.takeReports()),
              (Names{"1 in " + name + "/world", "2 in " + name + "/world/trees",
                     "3 in " + name + "/world", "4 in " + name}));
  }
}

// Submits `count` times a command buffer that prints the next number.
void printInTurn(const Probed& gpu, int count) {
  const ComputePipeline pipeline = gpu.computePipeline(kPrinter);
  const CommandEncoder encoder = gpu.createEncoder();
  Gpu::dispatch(encoder, pipeline, gpu.bindGroup(pipeline, {gpu.createBuffer(4)}));
  const CommandBuffer commands = Gpu::finishReusable(encoder);
  for (int i = 0; i < count; ++i) gpu.submit(commands);
}

TEST(Delivery, EachRunOfAReusableCommandBufferReportsInOrder) {
  Probed gpu(WGPUSkuaShaderFault_None);
  printInTurn(gpu, 40);
  gpu.waitForQueue();
  const std::vector<Report> reports = gpu.takeReports();
  ASSERT_EQ(reports.size(), 40U);
  for (size_t i = 0; i < reports.size(); ++i) EXPECT_THAT(reports[i].values, ElementsAre(i + 1));
}

TEST(Delivery, AWaitEndsOnlyAfterItsReportsWhoeverDeliversThem) {
  Probed gpu(WGPUSkuaShaderFault_None);
  std::atomic<int> running = 0;
  std::atomic<int> delivered = 0;
  gpu.onReport = [&] {
    EXPECT_EQ(++running, 1);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    --running;
    ++delivered;
  };
  std::atomic<int> submitted = 0;
  std::vector<std::thread> threads(3);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (int i = 0; i < 5; ++i) {
        printInTurn(gpu, 1);
        const int before = ++submitted;
        gpu.waitForQueue();
        EXPECT_GE(delivered, before);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(delivered, 15);
}

TEST(Delivery, TheLogHasTheLastReportsWhenTheDeviceIsReleased) {
  Probed gpu(WGPUSkuaShaderFault_None);
  printInTurn(gpu, 3);
  gpu.queue = nullptr;
  gpu.device = nullptr;
  EXPECT_THAT(gpu.takeLog(), ElementsAre(HasSubstr("out[0] = 1"), HasSubstr("out[0] = 2"),
                                         HasSubstr("out[0] = 3")));
}

TEST(Delivery, ARejectedSubmitReportsNothing) {
  Probed gpu;
  const ComputePipeline pipeline = gpu.computePipeline(kPrinter);
  const Buffer kept = gpu.createBuffer(4);
  const Buffer destroyed = gpu.createBuffer(4);
  const auto record = [&](const Buffer& buffer) {
    const CommandEncoder encoder = gpu.createEncoder();
    Gpu::dispatch(encoder, pipeline, gpu.bindGroup(pipeline, {buffer}));
    if (buffer == destroyed) wgpuBufferDestroy(buffer);
    return Gpu::finish(encoder);
  };
  const CommandBuffer good = record(kept);
  const CommandBuffer bad = record(destroyed);
  const WGPUCommandBuffer both[] = {good, bad};
  wgpuDevicePushErrorScope(gpu.device, WGPUErrorFilter_Validation);
  wgpuQueueSubmit(gpu.queue, 2, both);
  EXPECT_TRUE(hasError(gpu.popError(), "destroyed"));
  gpu.submit(record(kept));
  gpu.waitForQueue();
  EXPECT_EQ(origins(gpu.takeReports()), Names{"1 in "});
}

TEST(Delivery, AProgramKeepsAllItsBindGroupsAndImmediateData) {
  Probed gpu;
  WGPULimits limits = WGPU_LIMITS_INIT;
  wgpuDeviceGetLimits(gpu.device, &limits);
  const uint32_t lastGroup = limits.maxBindGroups - 1;
  const ComputePipeline pipeline = gpu.computePipeline(
      format("struct Tail {{ @size({}) first: u32, last: u32 }}\nvar<immediate> tail: Tail;\n"
             "@group({}) @binding(0) var<storage, read_write> out: array<u32>;\n"
             "@compute @workgroup_size(1) fn main() {{ out[0] = tail.last + out[tail.last] * 0; }}",
             limits.maxImmediateSize - 4, lastGroup));
  const Buffer out = gpu.createBuffer(4);
  const CommandEncoder encoder = gpu.createEncoder();
  const ComputePassEncoder pass = beginPass(encoder, "");
  wgpuComputePassEncoderSetPipeline(pass, pipeline);
  const BindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline, lastGroup);
  wgpuComputePassEncoderSetBindGroup(pass, lastGroup, gpu.bindGroup(layout, {out}), 0, nullptr);
  const Words immediates(limits.maxImmediateSize / 4, 77);
  wgpuComputePassEncoderSetImmediates(pass, 0, immediates.data(), limits.maxImmediateSize);
  wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
  wgpuComputePassEncoderEnd(pass);
  gpu.submit(encoder);
  EXPECT_EQ(gpu.read(out), Words{77});
  EXPECT_THAT(gpu.takeReports(), ElementsAre(testing::Field(&Report::values, Numbers{77, 1})));
}

constexpr char kEveryFault[] = R"(
  var<workgroup> flag: u32;
  @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
    flag = u32(1 / f32(i));
    out[i + 100] = 1 / i;
  })";

WGPUSkuaShaderFault faultsFoundWith(WGPUSkuaShaderFault asked, const char* variable,
                                    Names* log = nullptr) {
  setenv("SKUA_SHADER_FAULTS", variable, 1);
  Listener listener(asked);
  const Gpu gpu({.chain = &listener.options.chain});
  unsetenv("SKUA_SHADER_FAULTS");
  gpu.runCompute(
      format("{}@group(0) @binding(0) var<storage, read_write> out: array<u32>;", kEveryFault),
      {gpu.createBuffer(4)});
  gpu.waitForQueue();
  WGPUSkuaShaderFault found = 0;
  for (const Report& report : listener.takeReports()) found |= report.fault;
  if (log) *log = listener.takeLog();
  return found;
}

TEST(Choosing, TheVariableAddsToWhatTheProgramAsksFor) {
  EXPECT_EQ(faultsFoundWith(WGPUSkuaShaderFault_None, "0"), WGPUSkuaShaderFault_None);
  EXPECT_EQ(faultsFoundWith(WGPUSkuaShaderFault_None, "1"), kAllFaults);
  EXPECT_EQ(faultsFoundWith(WGPUSkuaShaderFault_None, "nan race,\tbounds, division\r"), kAllFaults);
  Names log;
  EXPECT_EQ(faultsFoundWith(WGPUSkuaShaderFault_Race, "Bounds, nans,division,", &log),
            kAllFaults & ~WGPUSkuaShaderFault_Nan);
  EXPECT_THAT(log, testing::Contains(HasSubstr("SKUA_SHADER_FAULTS has \"nans\"")));
}

TEST(Choosing, BadOptionsFailTheRequest) {
  const auto request = [](WGPUSkuaShaderFault faults, uint32_t maxPrintCount) {
    return [=] { Probed(faults, maxPrintCount).waitForQueue(); };
  };
  EXPECT_THAT(request(0x10, 0), testing::ThrowsMessage<std::exception>(HasSubstr("unknown bits")));
  EXPECT_THAT(request(0, UINT32_MAX),
              testing::ThrowsMessage<std::exception>(HasSubstr("exceeds 4194304")));
}

TEST(Choosing, AShaderWithNoChecksOfItsOwnStillReports) {
  Listener listener(WGPUSkuaShaderFault_Bounds);
  WGPUSkuaShaderCheckOptions trusted{{&listener.options.chain, WGPUSType_SkuaShaderCheckOptions},
                                     WGPUSkuaShaderCheck_Robustness};
  const Gpu gpu({.chain = &trusted.chain});
  const Buffer out = gpu.createBuffer(1024);
  gpu.runCompute(kFaulty, {{out, 0, 28}});
  gpu.waitForQueue();
  EXPECT_THAT(listener.takeReports(), ElementsAre(testing::Field(&Report::values, Numbers{7, 7})));
}

TEST(OnABareDriver, VertexShadersRunAndTheLogSaysThatTheyCannotReport) {
  const BareDriver driver;
  const Instance instance = createInstance();
  Listener listener(kAllFaults);
  const Gpu gpu({.instance = instance, .chain = &listener.options.chain});
  const Texture target = gpu.createTexture({1, 1, 1});
  const CommandEncoder encoder = gpu.createEncoder();
  const RenderPassEncoder pass = Gpu::beginRenderPass(encoder, {Gpu::cleared(Gpu::viewOf(target))});
  wgpuRenderPassEncoderSetPipeline(
      pass,
      gpu.renderPipeline(kPoint, {.primitive = {.topology = WGPUPrimitiveTopology_PointList}}));
  wgpuRenderPassEncoderDraw(pass, 1, 1, 0, 1);
  wgpuRenderPassEncoderEnd(pass);
  gpu.submit(encoder);
  EXPECT_EQ(as<uint32_t>(gpu.readTexture(target)), Words{0xFFFFFFFF});
  EXPECT_THAT(listener.takeLog(),
              ElementsAre("on this driver, vertex shaders can neither report faults nor print"));
}

}  // namespace
}  // namespace skua::test
