// The options of skua.h: leniences, shader checks and the log's callback.

#include "objects.h"

namespace skua::test {
namespace {

Instance instanceAllowing(WGPUSkuaLenience leniences) {
  WGPUSkuaLenienceOptions options{{nullptr, WGPUSType_SkuaLenienceOptions}, leniences};
  return createInstance({WGPUInstanceFeatureName_TimedWaitAny}, 0, &options.chain);
}

Gpu allowing(WGPUSkuaLenience leniences) { return Gpu({.instance = instanceAllowing(leniences)}); }

using Leniences = GpuTest;

TEST_F(Leniences, LaxWgslRunsWithAWarningThatSaysWhatToChange) {
  const char* source = R"(@group(0) @binding(0) var<storage, read_write> x: u32;
    @compute @workgroup_size(1) fn main() { x = 8 | x % 4; })";
  EXPECT_INVALID("parentheses", createShader(source));

  const Gpu lax = allowing(WGPUSkuaLenience_WGSL);
  const Buffer x = lax.bufferWith({7});
  lax.runCompute(source, {x});
  EXPECT_EQ(lax.read(x), Words{11});

  std::string warning;
  const auto keep = [](WGPUCompilationInfoRequestStatus, const WGPUCompilationInfo* info,
                       void* text, void*) {
    ASSERT_EQ(info->messageCount, 1U);
    EXPECT_EQ(info->messages[0].type, WGPUCompilationMessageType_Warning);
    EXPECT_EQ(info->messages[0].lineNum, 2U);
    static_cast<std::string*>(text)->assign(info->messages[0].message.data,
                                            info->messages[0].message.length);
  };
  wgpuShaderModuleGetCompilationInfo(lax.createShader(source),
                                     {nullptr, kSpontaneous, keep, &warning});
  EXPECT_TRUE(hasError(warning, "parentheses"));
  EXPECT_TRUE(hasError(warning, "portable"));
}

TEST_F(Leniences, ANegativeNumberMayBeCastToUnsignedBits) {
  const char* source = R"(@group(0) @binding(0) var<storage, read_write> x: u32;
    @compute @workgroup_size(1) fn main() { x = bitcast<u32>(-2); })";
  EXPECT_INVALID("u32", createShader(source));

  const Gpu lax = allowing(WGPUSkuaLenience_NegativeBitcast);
  const Buffer x = lax.createBuffer(4);
  lax.runCompute(source, {x});
  EXPECT_EQ(lax.read(x), Words{0xfffffffe});
}

TEST_F(Leniences, EachInvocationMayIndexAnImmediateArrayByItself) {
  const Gpu lax = allowing(WGPUSkuaLenience_WGSL);
  const ComputePipeline pipeline = lax.computePipeline(R"(
    struct Data { base: u32, pairs: array<vec2u, 3> }
    var<immediate> data: Data;
    @group(0) @binding(0) var<storage, read_write> x: array<u32>;
    @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
      x[i] = data.base + data.pairs[i].y;
    })");
  const Buffer x = lax.createBuffer(16);
  const CommandEncoder encoder = lax.createEncoder();
  const ComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
  wgpuComputePassEncoderSetPipeline(pass, pipeline);
  wgpuComputePassEncoderSetBindGroup(pass, 0, lax.bindGroup(pipeline, {x}), 0, nullptr);
  wgpuComputePassEncoderSetImmediates(pass, 0, sequence(8, 10).data(), 32);
  wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
  wgpuComputePassEncoderEnd(pass);
  lax.submit(encoder);
  EXPECT_EQ(lax.read(x), (Words{23, 25, 27, 27}));
}

TEST_F(Leniences, AReadMappingGivesItsRangeAnyNumberOfTimes) {
  const Gpu lax = allowing(WGPUSkuaLenience_MappedRanges);
  const Buffer buffer = lax.bufferWith({5, 6}, kReadback);
  lax.map(buffer, WGPUMapMode_Read);
  for (int i = 0; i < 2; ++i) {
    const auto* words = static_cast<uint32_t*>(wgpuBufferGetMappedRange(buffer, 0, 8));
    ASSERT_NE(words, nullptr);
    EXPECT_EQ(words[1], 6U);
  }
}

TEST_F(Leniences, ABundleMayHaveNoAttachments) {
  const auto errorOn = [](const Gpu& gpu) {
    const WGPURenderBundleEncoderDescriptor desc = WGPU_RENDER_BUNDLE_ENCODER_DESCRIPTOR_INIT;
    wgpuDevicePushErrorScope(gpu.device, WGPUErrorFilter_Validation);
    const RenderBundleEncoder encoder = wgpuDeviceCreateRenderBundleEncoder(gpu.device, &desc);
    return gpu.popError();
  };
  EXPECT_TRUE(hasError(errorOn(*this), "no attachment"));
  EXPECT_EQ(errorOn(allowing(WGPUSkuaLenience_BundlesWithoutAttachments)), "");
}

TEST_F(Leniences, ADeviceOutlivesItsInstanceWithItsFutures) {
  Gpu lax = allowing(WGPUSkuaLenience_EarlyInstanceRelease);
  Outcome lost;
  Outcome done;
  const Device other =
      requestDevice(requestAdapter(lax.instance), {.deviceLostCallbackInfo = lost(kSpontaneous)});
  lax.instance = nullptr;
  EXPECT_FALSE(lost.fired());
  wgpuDeviceDestroy(other);
  EXPECT_EQ(lost.status, WGPUDeviceLostReason_Destroyed);
  wgpuQueueOnSubmittedWorkDone(lax.queue, done(kSpontaneous));
  EXPECT_TRUE(done.arrives());
}

TEST_F(Leniences, TheLastReleaseAfterAnEarlyOneProcessesEvents) {
  Outcome done;
  {
    Gpu lax = allowing(WGPUSkuaLenience_EarlyInstanceRelease);
    wgpuQueueOnSubmittedWorkDone(lax.queue, done(WGPUCallbackMode_AllowProcessEvents));
    lax.waitForQueue();
    lax.instance = nullptr;
    EXPECT_FALSE(done.fired());
  }
  EXPECT_TRUE(done.fired());
  EXPECT_EQ(done.status, WGPUQueueWorkDoneStatus_Success);
}

TEST_F(Leniences, ALimitMayBeWorseThanItsDefault) {
  WGPULimits limits = WGPU_LIMITS_INIT;
  limits.maxBufferSize = 100;
  device = requestDevice(
      requestAdapter(instance = instanceAllowing(WGPUSkuaLenience_LimitsBelowDefaults)),
      {.requiredLimits = &limits});
  EXPECT_INVALID("exceeds maxBufferSize 100", createBuffer(104));
}

TEST_F(Leniences, AnUnknownOneIsRefused) { EXPECT_EQ(instanceAllowing(0x1000), nullptr); }

// ---- Shader checks ----

size_t codeSize = 0;

VkResult measureModule(VkDevice device, const VkShaderModuleCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkShaderModule* module) {
  codeSize = info->codeSize;
  return DRIVER_ENTRY(vkCreateShaderModule)(device, info, allocator, module);
}

TEST_F(GpuTest, EachOmittedCheckLeavesLessCodeAndTheSameResult) {
  const Replacement spy("vkCreateShaderModule", measureModule);
  const auto sizeOmitting = [](WGPUSkuaShaderCheck checks) {
    WGPUSkuaShaderCheckOptions options{{nullptr, WGPUSType_SkuaShaderCheckOptions}, checks};
    const Gpu gpu({.chain = &options.chain});
    const Buffer x = gpu.bufferWith({2});
    gpu.runCompute(R"(
      @group(0) @binding(0) var<storage, read_write> x: u32;
      var<workgroup> tile: array<u32, 4>;
      @compute @workgroup_size(1) fn main() { tile[x] = 9; x = tile[2]; })",
                   {x});
    EXPECT_EQ(gpu.read(x), Words{9});
    return codeSize;
  };
  const size_t whole = sizeOmitting(WGPUSkuaShaderCheck_None);
  EXPECT_LT(sizeOmitting(WGPUSkuaShaderCheck_Robustness), whole);
  EXPECT_LT(sizeOmitting(WGPUSkuaShaderCheck_WorkgroupZeroing), whole);
  EXPECT_ANY_THROW(sizeOmitting(0x4));
}

// ---- The log ----

TEST(Log, GoesToTheCallbackDownToTheLevelThatWasSet) {
  using Lines = std::vector<std::pair<WGPUSkuaLogLevel, std::string>>;
  Lines lines;
  wgpuSkuaSetLogCallback(
      [](WGPUSkuaLogLevel level, WGPUStringView message, void*, void* kept) {
        static_cast<Lines*>(kept)->emplace_back(level, std::string(message.data, message.length));
      },
      nullptr, &lines);
  for (const auto level : {WGPUSkuaLogLevel_Off, WGPUSkuaLogLevel_Warning}) {
    wgpuSkuaSetLogLevel(level);
    wgpuBufferUnmap(nullptr);
  }
  wgpuSkuaSetLogCallback(nullptr, nullptr, nullptr);
  wgpuBufferUnmap(nullptr);
  EXPECT_EQ(lines, (Lines{{WGPUSkuaLogLevel_Error, "wgpuBufferUnmap: the handle is null"}}));
}

}  // namespace
}  // namespace skua::test
