// The GPU's track: pipelines, debug groups, copies, barriers, and each dispatch and draw.

#include "drivers/forced.h"
#include "trace/traced.h"

namespace skua::test {
namespace {

// Each workgroup loops `rounds` times, and then adds one to the first word.
constexpr std::string_view kRounds = R"(
  override rounds: u32;
  @group(0) @binding(0) var<storage, read_write> words: array<atomic<u32>>;
  @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) index: u32) {
    var x = atomicLoad(&words[1]) + index;
    for (var i = 0u; i < rounds; i++) { x = (x ^ (x >> 7)) * 2654435761 + 1; }
    atomicXor(&words[1], x);
    if index == 0 { atomicAdd(&words[0], 1); }
  })";

Names pipelinesOf(const Events& commands) {
  Names names;
  for (const Json& each : commands) names.push_back(withoutNumber(each.at("name")));
  return names;
}

template <typename T = uint64_t>
std::vector<T> argumentsOf(const Events& events, const char* name) {
  std::vector<T> values;
  for (const Json& event : events) values.push_back(event.at("args").value(name, T()));
  return values;
}

using Numbers = std::vector<uint64_t>;

class GpuTimes : public Trace {
 protected:
  struct Kernel {
    ComputePipeline pipeline;
    Buffer words;
    BindGroup group;
  };

  // Each has a buffer of its own, so nothing orders two of them.
  Kernel kernel(std::string_view label, double rounds = 1) {
    Kernel made{computePipeline(kRounds, nullptr, {{nullptr, view("rounds"), rounds}}),
                bufferWith({0, 0})};
    wgpuComputePipelineSetLabel(made.pipeline, view(label));
    made.group = bindGroup(made.pipeline, {made.words});
    return made;
  }

  static void use(WGPUComputePassEncoder pass, const Kernel& kernel) {
    wgpuComputePassEncoderSetPipeline(pass, kernel.pipeline);
    wgpuComputePassEncoderSetBindGroup(pass, 0, kernel.group, 0, nullptr);
  }

  static void run(WGPUComputePassEncoder pass, const Kernel& kernel, uint32_t workgroups = 1) {
    use(pass, kernel);
    wgpuComputePassEncoderDispatchWorkgroups(pass, workgroups, 1, 1);
  }

  CommandEncoder passOf(const std::vector<const Kernel*>& kernels, uint32_t workgroups = 1) {
    CommandEncoder encoder = createEncoder();
    const ComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
    for (const Kernel* each : kernels) run(pass, *each, workgroups);
    wgpuComputePassEncoderEnd(pass);
    return encoder;
  }

  // It adds 1 to the red of each pixel.
  RenderPipeline painter(std::string_view label) {
    constexpr WGPUBlendComponent kAdd{WGPUBlendOperation_Add, WGPUBlendFactor_One,
                                      WGPUBlendFactor_One};
    const WGPUBlendState blend{kAdd, kAdd};
    RenderState state;
    state.targets[0].blend = &blend;
    RenderPipeline pipeline = renderPipeline(
        kCoverTarget +
            "@fragment fn red() -> @location(0) vec4f { return vec4f(1.0 / 255, 0, 0, 0); }",
        state);
    wgpuRenderPipelineSetLabel(pipeline, view(label));
    return pipeline;
  }

  RenderBundle bundleOf(const RenderPipeline& pipeline, int draws, std::string_view group = {}) {
    const WGPUTextureFormat format = WGPUTextureFormat_RGBA8Unorm;
    const WGPURenderBundleEncoderDescriptor desc{
        .colorFormatCount = 1, .colorFormats = &format, .sampleCount = 1};
    const RenderBundleEncoder encoder = wgpuDeviceCreateRenderBundleEncoder(device, &desc);
    if (!group.empty()) wgpuRenderBundleEncoderPushDebugGroup(encoder, view(group));
    wgpuRenderBundleEncoderSetPipeline(encoder, pipeline);
    for (int i = 0; i < draws; ++i) wgpuRenderBundleEncoderDraw(encoder, 3, 1, 0, 0);
    if (!group.empty()) wgpuRenderBundleEncoderPopDebugGroup(encoder);
    return wgpuRenderBundleEncoderFinish(encoder, nullptr);
  }

  static void execute(WGPURenderPassEncoder pass, WGPURenderBundle bundle) {
    wgpuRenderPassEncoderExecuteBundles(pass, 1, &bundle);
  }

  // Submits a render pass, and returns how many draws have reached its one pixel.
  uint32_t paint(const std::function<void(WGPURenderPassEncoder)>& encode) {
    const Texture target = createTexture({1, 1, 1});
    const CommandEncoder encoder = createEncoder();
    const RenderPassEncoder pass = beginRenderPass(encoder, {cleared(viewOf(target))});
    encode(pass);
    wgpuRenderPassEncoderEnd(pass);
    submit(encoder);
    return as<uint32_t>(readTexture(target)).at(0);
  }

  uint64_t barriersInTrace() const {
    uint64_t count = 0;
    for (const char* category : {"gpu", "gpu.copy"}) {
      for (const uint64_t each : argumentsOf(select(category), "barriers")) count += each;
    }
    return count;
  }
};

TEST_F(GpuTimes, APassListsEveryPipelineThatItUsedAndHowOften) {
  const Kernel a = kernel("a"), b = kernel("b"), unused = kernel("unused");
  const CommandEncoder encoder = createEncoder();
  const ComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
  for (const Kernel* each : {&a, &a, &b, &a}) run(pass, *each);
  use(pass, unused);
  wgpuComputePassEncoderEnd(pass);
  dispatch(encoder, b.pipeline, b.group);
  submit(encoder);
  collect();

  const Events passes = select("gpu");
  ASSERT_EQ(passes.size(), 2);
  EXPECT_EQ(usesIn(passes[0]), (Uses{{"a", 3}, {"b", 1}}));
  EXPECT_EQ(usesIn(passes[1]), (Uses{{"b", 1}}));
  EXPECT_EQ(select("gpu.dispatch"), Events());
}

TEST_F(GpuTimes, PipelinesWithNoLabelOrTheSameOneAreToldApart) {
  // Their list is longer than the buffer that events pass through.
  std::vector<Kernel> kernels;
  for (int i = 0; i < 60; ++i) kernels.push_back(kernel(i < 2 ? "" : std::string(300, '\1')));
  std::vector<const Kernel*> all;
  for (const Kernel& each : kernels) all.push_back(&each);
  submit(passOf(all));
  collect();

  const Json uses = only("gpu", "compute pass").at("args").at("pipelines");
  EXPECT_EQ(uses.size(), 60);
  const Json first = select("", "skua_pipeline").at(0).at("args");
  EXPECT_EQ(first.at("kind"), "compute pipeline");
  EXPECT_EQ(first.at("entryPoints"), "main");
  EXPECT_EQ(uses.at("main #" + first.at("pipeline").dump()), 1);
}

TEST_F(GpuTimes, DebugGroupsNestAcrossPasses) {
  const Kernel a = kernel("a", 1000);
  const CommandEncoder encoder = createEncoder();
  wgpuCommandEncoderPushDebugGroup(encoder, view("frame"));
  wgpuCommandEncoderClearBuffer(encoder, a.words, 0, 8);
  const ComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
  run(pass, a);
  wgpuComputePassEncoderPushDebugGroup(pass, view("layer"));
  wgpuComputePassEncoderPushDebugGroup(pass, view("empty"));
  wgpuComputePassEncoderPopDebugGroup(pass);
  run(pass, a);
  run(pass, a);
  wgpuComputePassEncoderPopDebugGroup(pass);
  wgpuComputePassEncoderEnd(pass);
  wgpuCommandEncoderPopDebugGroup(encoder);
  submit(encoder);
  collect();

  const Events groups = select("gpu.group");
  ASSERT_EQ(namesOf(groups), (Names{"frame", "layer", "empty"}));
  EXPECT_EQ(argumentsOf<std::string>(groups, "within"), (Names{"", "frame", "frame > layer"}));
  EXPECT_EQ(argumentsOf(groups, "barriers"), (Numbers{4, 2, 0}));
  const Json whole = only("gpu", "compute pass");
  EXPECT_TRUE(liesIn(select("gpu.copy").back(), groups[0]));
  EXPECT_TRUE(liesIn(whole, groups[0]) && liesIn(groups[1], whole));
  EXPECT_LT(startOf(whole), startOf(groups[1]));
  EXPECT_GT(durationOf(groups[1]), 0);
  EXPECT_EQ(durationOf(groups[2]), 0);
  EXPECT_EQ(read(a.words).at(0), 3);
}

// From its second run on, a large bundle is a secondary command buffer, unless it is timed.
TEST_F(GpuTimes, DebugGroupsAroundBundlesAndInsideThemAreTimedAtEachRun) {
  const RenderBundle plain = bundleOf(painter("plain"), 200);
  const RenderBundle grouped = bundleOf(painter("grouped"), 40, "inside");
  const uint64_t executions = callCount("vkCmdExecuteCommands");
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(240, paint([&](WGPURenderPassEncoder pass) {
                wgpuRenderPassEncoderPushDebugGroup(pass, view("around"));
                execute(pass, plain);
                execute(pass, grouped);
                wgpuRenderPassEncoderPopDebugGroup(pass);
              }));
  }
  collect();

  ASSERT_EQ(select("gpu.group").size(), 6);
  for (size_t i = 0; i < 3; ++i) {
    const Json pass = select("gpu").at(i), around = select("gpu.group", "around").at(i);
    EXPECT_EQ(usesIn(pass), (Uses{{"plain", 200}, {"grouped", 40}}));
    EXPECT_TRUE(liesIn(around, pass) && liesIn(select("gpu.group", "inside").at(i), around));
  }
  // With labels for the validation layer, a pass that has a debug group uses no secondaries.
  for (int i = 0; i < 3; ++i) EXPECT_EQ(200, paint([&](auto pass) { execute(pass, plain); }));
  EXPECT_GT(callCount("vkCmdExecuteCommands"), executions);
}

TEST_F(GpuTimes, SmallCopiesShareASliceAndALargeOneHasItsOwn) {
  const Buffer source = createBuffer(2 * kMiB), small = createBuffer(256, kStorage, "small"),
               large = createBuffer(2 * kMiB, kStorage, "large");
  const Texture texture = createTexture({4, 2, 1});
  const CommandEncoder encoder = createEncoder();
  for (uint64_t i = 0; i < 20; ++i) {
    wgpuCommandEncoderCopyBufferToBuffer(encoder, source, 8 * i, small, 8 * i, 4);
  }
  wgpuCommandEncoderCopyBufferToBuffer(encoder, source, 0, large, 0, 2 * kMiB);
  wgpuCommandEncoderClearBuffer(encoder, source, 0, 64);
  const WGPUTexelCopyBufferInfo from{{0, 256, 2}, source};
  const WGPUTexelCopyTextureInfo to{.texture = texture};
  const WGPUExtent3D size{4, 2, 1};
  wgpuCommandEncoderCopyBufferToTexture(encoder, &from, &to, &size);
  submit(encoder);
  collect();

  const Events copies = select("gpu.copy");
  ASSERT_EQ(namesOf(copies), (Names{"clears of new resources", "small", "large", "copies"}));
  EXPECT_EQ(copies[2].at("args").at("kind"), "copy to buffer");
  EXPECT_EQ(argumentsOf(copies, "copies"), (Numbers{0, 20, 1, 2}));
  EXPECT_EQ(argumentsOf(copies, "bytes"), (Numbers{0, 80, 2 * kMiB, 64 + 32}));
  EXPECT_GT(durationOf(copies[2]), 0);
  expectToFollowEachOther(copies);
}

TEST_F(GpuTimes, QueueWritesAreTimedWithTheirBytes) {
  const Buffer buffer = bufferWith(Words(1000));
  const Texture texture = createTexture({8, 8, 1});
  submit(createEncoder());
  forgetEarlierEvents();
  write(buffer, 0, Words(100, 7));
  writeTexture(texture, Words(64).data());
  collect();

  const Json writes = only("gpu.copy", "queue writes");
  EXPECT_EQ(writes.at("args").at("bytes"), 400 + 256);
  EXPECT_GT(durationOf(writes), 0);
  EXPECT_EQ(sourceOf(writes, "runs").at("args").at("serial"), writes.at("args").at("serial"));
}

TEST_F(GpuTimes, TheBarriersAreThoseThatTheDriverGetsWithoutATrace) {
  const Kernel a = kernel("a"), b = kernel("b");
  const auto work = [&] {
    const uint64_t before = callCount("vkCmdPipelineBarrier2");
    write(a.words, 0, {0});
    const CommandEncoder encoder = passOf({&a, &a, &a, &b, &b, &b});
    wgpuCommandEncoderCopyBufferToBuffer(encoder, a.words, 0, b.words, 0, 4);
    submit(encoder);
    waitForQueue();
    return callCount("vkCmdPipelineBarrier2") - before;
  };
  submit(createEncoder());
  waitForQueue();
  trace::detail::on = false;
  const uint64_t untraced = work();
  trace::detail::on = true;

  for (const uint8_t details : {0, +trace::kEachDispatch}) {
    setDetails(details);
    forgetEarlierEvents();
    work();
    collect();
    EXPECT_EQ(barriersInTrace(), untraced);
    EXPECT_EQ(only("gpu", "compute pass").at("args").at("barriers"), 3);  // The chains share them.
  }
}

TEST_F(GpuTimes, EachDispatchHasItsOwnTimeOnRequest) {
  setDetails(trace::kEachDispatch);
  const Kernel light = kernel("light", 20), heavy = kernel("heavy", 60'000);
  submit(passOf({&light, &heavy}));  // A driver may compile them at their first run.
  forgetEarlierEvents();
  submit(passOf({&light, &heavy, &light, &light}, 64));
  collect();

  const Events dispatches = select("gpu.dispatch");
  ASSERT_EQ(pipelinesOf(dispatches), (Names{"light", "heavy", "light", "light"}));
  expectToFollowEachOther(dispatches);
  const Json pass = only("gpu", "compute pass");
  EXPECT_TRUE(pass.at("args").contains("itemised"));
  for (const Json& each : dispatches) {
    EXPECT_TRUE(liesIn(each, pass));
    EXPECT_EQ(each.at("args").at("x"), 64);
    EXPECT_TRUE(each == dispatches[1] || durationOf(each) < durationOf(dispatches[1]));
  }
  EXPECT_EQ(read(light.words).at(0), 1 + 3 * 64);
}

// B is a barrier, T a timestamp and D a dispatch.
std::string steps;

TEST_F(GpuTimes, ABarrierLiesOnEitherSideOfADispatchAndItsTimestamps) {
  setDetails(trace::kEachDispatch);
  const Kernel a = kernel("a"), b = kernel("b");
  const Replacement barrier(
      "vkCmdPipelineBarrier2", +[](VkCommandBuffer commands, const VkDependencyInfo* info) {
        steps += steps.ends_with('B') ? "" : "B";
        DRIVER_ENTRY(vkCmdPipelineBarrier2)(commands, info);
      });
  const Replacement timestamp(
      "vkCmdWriteTimestamp2",
      +[](VkCommandBuffer commands, VkPipelineStageFlags2 stage, VkQueryPool pool, uint32_t query) {
        steps += 'T';
        DRIVER_ENTRY(vkCmdWriteTimestamp2)(commands, stage, pool, query);
      });
  const Replacement dispatch(
      "vkCmdDispatch", +[](VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
        steps += 'D';
        DRIVER_ENTRY(vkCmdDispatch)(commands, x, y, z);
      });
  submit(passOf({&a, &b, &a}));
  waitForQueue();
  EXPECT_NE(steps.find("BTDTBTDTBTDTB"), std::string::npos) << steps;
}

TEST_F(GpuTimes, IndirectDispatchesOfAReusableCommandBufferAreTimedAtEachRun) {
  setDetails(trace::kEachDispatch);
  const Kernel a = kernel("a");
  const Buffer arguments = bufferWith({2, 1, 1}, kStorage | WGPUBufferUsage_Indirect);
  const CommandEncoder encoder = createEncoder();
  const ComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
  use(pass, a);
  for (int i = 0; i < 100; ++i)
    wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass, arguments, 0);
  wgpuComputePassEncoderEnd(pass);
  const CommandBuffer commands = finishReusable(encoder);
  for (int i = 0; i < 3; ++i) submit(commands);
  collect();

  const Events dispatches = select("gpu.dispatch");
  EXPECT_EQ(argumentsOf<std::string>(dispatches, "kind"), Names(300, "indirect dispatch"));
  expectToFollowEachOther(dispatches);
  EXPECT_EQ(read(a.words).at(0), 600);
}

TEST_F(GpuTimes, AReusableCommandBufferThatCannotRunHasNoTimes) {
  const Kernel a = kernel("a");
  const CommandEncoder encoder = passOf({&a});
  wgpuBufferDestroy(a.words);
  EXPECT_INVALID("destroyed", submit(finishReusable(encoder)));
  collect();
  EXPECT_EQ(select("gpu"), Events());
}

TEST_F(GpuTimes, EachDrawOfEveryKindHasItsOwnTimeOnRequest) {
  setDetails(trace::kEachDraw);
  const RenderPipeline direct = painter("direct");
  const RenderBundle bundle = bundleOf(painter("bundled"), 70);
  const Buffer arguments =
      bufferWith({3, 1, 0, 0, 3, 1, 0, 0, 3, 1, 0, 0}, kStorage | WGPUBufferUsage_Indirect);
  const Buffer indices = bufferWith({0, 1, 2}, kStorage | WGPUBufferUsage_Index);
  for (int run = 0; run < 3; ++run) {
    forgetEarlierEvents();
    EXPECT_EQ(2 + 1 + 2 + 3 + 1 + 140, paint([&](WGPURenderPassEncoder pass) {
                wgpuRenderPassEncoderSetPipeline(pass, direct);
                wgpuRenderPassEncoderDraw(pass, 3, 2, 0, 0);
                wgpuRenderPassEncoderSetIndexBuffer(pass, indices, WGPUIndexFormat_Uint32, 0, 12);
                wgpuRenderPassEncoderDrawIndexed(pass, 3, 1, 0, 0, 0);
                wgpuRenderPassEncoderDrawIndirect(pass, arguments, 0);
                wgpuRenderPassEncoderDrawIndirect(pass, arguments, 16);
                wgpuRenderPassEncoderSkuaMultiDrawIndirect(pass, arguments, 0, 3, nullptr, 0);
                wgpuRenderPassEncoderSkuaMultiDrawIndirect(pass, arguments, 0, 3, arguments, 4);
                execute(pass, bundle);
                execute(pass, bundle);
              }));
    collect();

    const Events draws = select("gpu.draw");
    Names kinds = {"draw",          "indexed draw", "indirect draw",
                   "indirect draw", "multi-draw",   "multi-draw"};
    Names pipelines(kinds.size(), "direct");
    kinds.resize(kinds.size() + 140, "draw");
    pipelines.resize(kinds.size(), "bundled");
    ASSERT_EQ(argumentsOf<std::string>(draws, "kind"), kinds);
    EXPECT_EQ(pipelinesOf(draws), pipelines);
    EXPECT_EQ(draws[0].at("args").at("instances"), 2);
    EXPECT_EQ(draws[4].at("args").at("draws"), 3);
    expectToFollowEachOther(draws);
    const Json pass = only("gpu", "render pass");
    EXPECT_TRUE(liesIn(draws.front(), pass) && liesIn(draws.back(), pass));
    EXPECT_EQ(usesIn(pass), (Uses{{"direct", 8}, {"bundled", 140}}));
  }
}

// Each submit is waited for, so that lavapipe's fault does no harm with the workaround off.
TEST_F(GpuTimes, TheHostReadsTimestampsUnlessAWorkaroundHasThemCopied) {
  for (const bool isOn : {false, true}) {
    const Gpu gpu = gpuForcing("copy_trace_timestamps", isOn);
    const Buffer words = gpu.bufferWith({0});
    const ComputePipeline pipeline = gpu.computePipeline(kIncrement);
    forgetEarlierEvents();
    const uint64_t reads = callCount("vkGetQueryPoolResults");
    const uint64_t copies = callCount("vkCmdCopyQueryPoolResults");
    for (int run = 0; run < 2; ++run) {
      const CommandEncoder encoder = gpu.createEncoder();
      for (int i = 0; i < 200; ++i) dispatch(encoder, pipeline, gpu.bindGroup(pipeline, {words}));
      gpu.submit(encoder);
      gpu.waitForQueue();
    }
    EXPECT_EQ(callCount("vkGetQueryPoolResults") == reads, isOn);
    EXPECT_EQ(callCount("vkCmdCopyQueryPoolResults") != copies, isOn);
    collect();
    const Events passes = select("gpu");
    ASSERT_EQ(passes.size(), 400);
    expectToFollowEachOther(passes);
    EXPECT_GT(durationOf(passes.back()), 0);
    EXPECT_EQ(gpu.read(words), Words{400});
  }
}

}  // namespace
}  // namespace skua::test
