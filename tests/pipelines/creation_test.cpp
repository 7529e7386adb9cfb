// Shader modules, layouts, programmable stages, asynchronous creation and the cache.

#include <optional>

#include "support/driver.h"
#include "support/gpu.h"

namespace skua::test {
namespace {

constexpr std::string_view kStore = R"(
  @group(0) @binding(0) var<storage, read_write> out: u32;
  override value = 1u;
  @compute @workgroup_size(1) fn main() { out = value; })";

constexpr WGPUShaderStage kCompute = WGPUShaderStage_Compute;

// What the callback of an asynchronous creation was given.
struct Outcome {
  std::optional<WGPUCreatePipelineAsyncStatus> status;
  ComputePipeline pipeline;
  std::string message;
};

class Creation : public OwnDeviceTest {
 protected:
  using OwnDeviceTest::OwnDeviceTest;

  BindGroupLayout groupLayout(const std::vector<WGPUBindGroupLayoutEntry>& entries) {
    const WGPUBindGroupLayoutDescriptor desc = {.entryCount = entries.size(),
                                                .entries = entries.data()};
    return wgpuDeviceCreateBindGroupLayout(device, &desc);
  }

  PipelineLayout layoutOf(const std::vector<WGPUBindGroupLayout>& groups, uint32_t immediates = 0) {
    const WGPUPipelineLayoutDescriptor desc = {.bindGroupLayoutCount = groups.size(),
                                               .bindGroupLayouts = groups.data(),
                                               .immediateSize = immediates};
    return wgpuDeviceCreatePipelineLayout(device, &desc);
  }

  ComputePipeline pipelineOf(WGPUShaderModule module, WGPUStringView entryPoint) {
    const WGPUComputePipelineDescriptor desc = {
        .compute = {.module = module, .entryPoint = entryPoint}};
    return wgpuDeviceCreateComputePipeline(device, &desc);
  }

  WGPUFuture start(std::string_view wgsl, double value, Outcome& outcome) {
    const ShaderModule module = createShader(wgsl);
    const std::string key = "value";
    const WGPUConstantEntry constant = {.key = view(key), .value = value};
    const WGPUComputePipelineDescriptor desc = {.compute = {.module = module,
                                                            .entryPoint = WGPU_STRING_VIEW_INIT,
                                                            .constantCount = 1,
                                                            .constants = &constant}};
    return wgpuDeviceCreateComputePipelineAsync(
        device, &desc,
        {.mode = WGPUCallbackMode_WaitAnyOnly,
         .callback =
             [](WGPUCreatePipelineAsyncStatus status, WGPUComputePipeline pipeline,
                WGPUStringView message, void* out, void*) {
               *static_cast<Outcome*>(out) = {status, pipeline, std::string(text(message))};
             },
         .userdata1 = &outcome});
  }

  uint32_t run(const ComputePipeline& pipeline) {
    const Buffer out = createBuffer(4);
    const CommandEncoder encoder = createEncoder();
    dispatch(encoder, pipeline, bindGroup(pipeline, {out}));
    submit(encoder);
    return read(out)[0];
  }

  std::vector<std::string> messagesOf(WGPUShaderModule module) {
    std::vector<std::string> messages;
    wait(wgpuShaderModuleGetCompilationInfo(
        module, {.mode = WGPUCallbackMode_WaitAnyOnly,
                 .callback =
                     [](WGPUCompilationInfoRequestStatus, const WGPUCompilationInfo* info,
                        void* out, void*) {
                       for (size_t i = 0; i < info->messageCount; ++i) {
                         const WGPUCompilationMessage& message = info->messages[i];
                         const char* type =
                             message.type == WGPUCompilationMessageType_Error ? "error" : "warning";
                         static_cast<std::vector<std::string>*>(out)->push_back(
                             type + (" " + std::to_string(message.lineNum)) + ":" +
                             std::to_string(message.linePos));
                       }
                     },
                 .userdata1 = &messages}));
    return messages;
  }
};

TEST_F(Creation, ModulesGiveTheirErrorsAndWarnings) {
  ShaderModule broken;
  EXPECT_INVALID("2:11: error", broken = createShader("\nconst a = missing;"));
  EXPECT_EQ(messagesOf(broken), std::vector<std::string>{"error 2:11"});
  EXPECT_INVALID("missing", pipelineOf(broken, WGPU_STRING_VIEW_INIT));
  EXPECT_EQ(messagesOf(createShader("diagnostic(off, no_such_rule);")),
            std::vector<std::string>{"warning 1:17"});
  EXPECT_TRUE(messagesOf(createShader(kStore)).empty());
  EXPECT_INVALID("f16", createShader("enable f16;"));

  const WGPUShaderModuleDescriptor empty = {};
  EXPECT_INVALID("no source", ShaderModule(wgpuDeviceCreateShaderModule(device, &empty)));
}

TEST_F(Creation, EntryPointIsFoundByNameOrAsTheOnlyOne) {
  const ShaderModule module = createShader(R"(
    @group(0) @binding(0) var<storage, read_write> out: u32;
    @compute @workgroup_size(1) fn one() { out = 1; }
    @compute @workgroup_size(1) fn two() { out = 2; }
    @fragment fn shade() {})");
  EXPECT_EQ(run(pipelineOf(module, view("one"))), 1U);
  EXPECT_EQ(run(pipelineOf(module, view("two"))), 2U);
  EXPECT_INVALID("both 'one' and 'two'", pipelineOf(module, WGPU_STRING_VIEW_INIT));
  EXPECT_INVALID("no entry point 'three'", pipelineOf(module, view("three")));
  EXPECT_INVALID("WGPU_STRING_VIEW_INIT", pipelineOf(module, {}));
  EXPECT_INVALID("for the fragment stage", pipelineOf(module, view("shade")));
  EXPECT_INVALID("no compute entry point", computePipeline("@fragment fn f() {}"));
  EXPECT_INVALID("module is null", pipelineOf(nullptr, {}));
}

TEST_F(Creation, WorkgroupsKeepWithinTheLimits) {
  EXPECT_INVALID("maxComputeWorkgroupSizeZ 64",
                 computePipeline("@compute @workgroup_size(1, 1, 65) fn f() {}"));
  EXPECT_INVALID("272 invocations", computePipeline("@compute @workgroup_size(16, 17) fn f() {}"));
  EXPECT_INVALID("16400 bytes", computePipeline(R"(
    var<workgroup> data: array<u32, 4097>;
    @compute @workgroup_size(1) fn f() { data[0] = 1; })"));
}

TEST_F(Creation, ResourcesMustMatchTheLayout) {
  const struct {
    const char* declaration;
    WGPUBindGroupLayoutEntry entry;
    const char* error;
  } cases[] = {
      {"var<uniform> r: u32",
       {.binding = 1, .buffer = {.type = WGPUBufferBindingType_Uniform}},
       "no such binding"},
      {"var<uniform> r: u32",
       {.visibility = WGPUShaderStage_Vertex, .buffer = {.type = WGPUBufferBindingType_Uniform}},
       "visible only to Vertex"},
      {"var<uniform> r: u32",
       {.sampler = {.type = WGPUSamplerBindingType_Filtering}},
       "needs a buffer, but the layout has a sampler"},
      {"var<storage> r: u32",
       {.buffer = {.type = WGPUBufferBindingType_Storage}},
       "type ReadOnlyStorage"},
      {"var<uniform> r: vec4u",
       {.buffer = {.type = WGPUBufferBindingType_Uniform, .minBindingSize = 12}},
       "needs 16 bytes"},
      {"var r: sampler_comparison",
       {.sampler = {.type = WGPUSamplerBindingType_Filtering}},
       "type Comparison"},
      {"var r: sampler", {.sampler = {.type = WGPUSamplerBindingType_NonFiltering}}, nullptr},
      {"var r: texture_2d<i32>",
       {.texture = {.sampleType = WGPUTextureSampleType_Uint}},
       "sampleType Sint"},
      {"var r: texture_2d<f32>",
       {.texture = {.sampleType = WGPUTextureSampleType_Depth}},
       "has Depth"},
      {"var r: texture_depth_2d",
       {.texture = {.sampleType = WGPUTextureSampleType_Float}},
       "sampleType Depth"},
      {"var r: texture_3d<f32>",
       {.texture = {.sampleType = WGPUTextureSampleType_Float}},
       "viewDimension 3D"},
      {"var r: texture_multisampled_2d<u32>",
       {.texture = {.sampleType = WGPUTextureSampleType_Uint}},
       "multisampled in the shader"},
      {"var r: texture_storage_2d<r32uint, write>",
       {.storageTexture = {.access = WGPUStorageTextureAccess_ReadWrite,
                           .format = WGPUTextureFormat_R32Uint}},
       nullptr},
      {"var r: texture_storage_2d<r32uint, read>",
       {.storageTexture = {.access = WGPUStorageTextureAccess_ReadWrite,
                           .format = WGPUTextureFormat_R32Uint}},
       "needs ReadOnly access"},
      {"var r: texture_storage_2d<r32sint, write>",
       {.storageTexture = {.access = WGPUStorageTextureAccess_WriteOnly,
                           .format = WGPUTextureFormat_R32Uint}},
       "format R32Sint"},
  };
  for (auto [declaration, entry, error] : cases) {
    SCOPED_TRACE(declaration);
    if (!entry.visibility) entry.visibility = kCompute;
    const PipelineLayout layout = layoutOf({groupLayout({entry})});
    const std::string wgsl = std::string("@group(0) @binding(0) ") + declaration +
                             "; @compute @workgroup_size(1) fn f() { _ = r; }";
    computePipeline(wgsl);  // The automatic layout always suits.
    if (error) {
      EXPECT_INVALID(error, computePipeline(wgsl, layout));
    } else {
      computePipeline(wgsl, layout);
    }
  }
}

TEST_F(Creation, OnlyFloatTexturesMeetFilteringSamplers) {
  EXPECT_INVALID("only Float can be filtered", computePipeline(R"(
    @group(0) @binding(0) var t: texture_depth_2d;
    @group(0) @binding(1) var s: sampler;
    @compute @workgroup_size(1) fn f() { _ = textureSampleLevel(t, s, vec2f(), 0); })"));
}

TEST_F(Creation, PipelineLayoutRules) {
  std::vector<WGPUBindGroupLayoutEntry> entries;
  for (uint32_t i = 0; i < 5; ++i)
    entries.push_back(
        {.binding = i, .visibility = kCompute, .buffer = {.type = WGPUBufferBindingType_Storage}});
  const BindGroupLayout five = groupLayout(entries);
  EXPECT_INVALID("maxStorageBuffersPerShaderStage", layoutOf({five, five}));
  EXPECT_INVALID("maxBindGroups 4", layoutOf({nullptr, nullptr, nullptr, nullptr, five}));
  EXPECT_INVALID("multiple of 4", layoutOf({}, 6));
  EXPECT_INVALID("maxImmediateSize", layoutOf({}, 68));
  EXPECT_INVALID(
      "pipeline layout is 8",
      computePipeline("var<immediate> v: vec4u; @compute @workgroup_size(1) fn f() { _ = v; }",
                      layoutOf({}, 8)));

  const ComputePipeline automatic = computePipeline(kStore);
  const BindGroupLayout own = wgpuComputePipelineGetBindGroupLayout(automatic, 0);
  EXPECT_INVALID("automatic layout", layoutOf({own}));
  EXPECT_INVALID("maxBindGroups",
                 BindGroupLayout(wgpuComputePipelineGetBindGroupLayout(automatic, 4)));
  EXPECT_INVALID(
      "@group(4)",
      computePipeline(
          "@group(4) @binding(0) var s: sampler; @compute @workgroup_size(1) fn f() { _ = s; }"));
}

TEST_F(Creation, GroupsAndBindingsMayHaveGaps) {
  const ComputePipeline pipeline = computePipeline(R"(
    @group(2) @binding(900) var<storage, read_write> out: u32;
    @group(2) @binding(7) var<storage> source: u32;
    @compute @workgroup_size(1) fn main() { out = source + 1; })");
  const Buffer out = createBuffer(4);
  const Buffer source = bufferWith({41});
  const WGPUBindGroupEntry entries[] = {{.binding = 900, .buffer = out, .size = 4},
                                        {.binding = 7, .buffer = source, .size = 4}};
  const BindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 2);
  const WGPUBindGroupDescriptor desc = {.layout = layout, .entryCount = 2, .entries = entries};
  const BindGroup group = wgpuDeviceCreateBindGroup(device, &desc);

  const CommandEncoder encoder = createEncoder();
  const ComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
  wgpuComputePassEncoderSetPipeline(pass, pipeline);
  wgpuComputePassEncoderSetBindGroup(pass, 2, group, 0, nullptr);
  wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
  wgpuComputePassEncoderEnd(pass);
  submit(encoder);
  EXPECT_EQ(read(out), Words{42});
}

TEST_F(Creation, AutomaticLayoutMergesTheStages) {
  const auto shader = [](const std::string& vertexType, const std::string& fragmentType) {
    return "@group(0) @binding(0) var<uniform> a: vec4f; @group(0) @binding(0) var<uniform> b: "
           "mat4x4f;"
           "@group(0) @binding(1) var c: " +
           vertexType + "; @group(0) @binding(1) var d: " + fragmentType +
           ";"
           "@vertex fn v() -> @builtin(position) vec4f { _ = c; return a; }"
           "@fragment fn f() -> @location(0) vec4f { _ = d; return b[3]; }";
  };
  EXPECT_INVALID("disagree", renderPipeline(shader("texture_2d<f32>", "texture_2d<u32>")));
  const RenderPipeline pipeline = renderPipeline(shader("texture_2d<f32>", "texture_2d<f32>"));
  const TextureView texture =
      viewOf(createTexture({1, 1, 1}, WGPUTextureFormat_R32Float, WGPUTextureUsage_TextureBinding));
  bindGroup(pipeline, {createBuffer(64, WGPUBufferUsage_Uniform), texture});
  EXPECT_INVALID("64", bindGroup(pipeline, {createBuffer(16, WGPUBufferUsage_Uniform), texture}));
}

TEST_F(Creation, TheSamePipelineIsCompiledOnce) {
  const uint64_t before = callCount("vkCreateComputePipelines");
  for (int i = 0; i < 1000; ++i) computePipeline(kStore);
  EXPECT_EQ(callCount("vkCreateComputePipelines") - before, 1U);

  // Other constants make another pipeline, and of those that nobody holds only a few are kept.
  const int64_t live = liveVulkanObjects("Pipeline");
  for (uint32_t value = 0; value < 40; ++value) {
    const ComputePipeline pipeline =
        computePipeline(kStore, nullptr, {{.key = view("value"), .value = value * 1.0}});
    if (value % 13 == 0) {
      EXPECT_EQ(run(pipeline), value);
    }
  }
  EXPECT_LE(liveVulkanObjects("Pipeline") - live, 20);
}

TEST_F(Creation, EqualSamplersShareOneOfTheDriversFew) {
  const int64_t before = liveVulkanObjects("Sampler");
  std::vector<Sampler> samplers;
  WGPUSamplerDescriptor desc = WGPU_SAMPLER_DESCRIPTOR_INIT;
  for (int i = 0; i < 5000; ++i) {
    desc.lodMaxClamp = static_cast<float>(i % 3);
    samplers.emplace_back(wgpuDeviceCreateSampler(device, &desc));
  }
  EXPECT_EQ(liveVulkanObjects("Sampler") - before, 3);
}

TEST_F(Creation, AsyncCompilesOffTheCallersThreadAndNeedsNoDescriptor) {
  std::vector<Outcome> outcomes(32);
  std::vector<WGPUFuture> futures;
  {
    const Hold hold("vkCreateComputePipelines");
    for (Outcome& outcome : outcomes)
      futures.push_back(start(kStore, static_cast<double>(futures.size()), outcome));
    ASSERT_TRUE(hold.caught());
  }
  for (uint32_t i = 0; i < outcomes.size(); ++i) {
    wait(futures[i]);
    ASSERT_EQ(outcomes[i].status, WGPUCreatePipelineAsyncStatus_Success);
    EXPECT_EQ(outcomes[i].message, "");
  }
  EXPECT_EQ(run(outcomes[31].pipeline), 31U);
}

TEST_F(Creation, AsyncErrorsGoToTheCallbackAlone) {
  Outcome outcome;
  wait(start(kStore, -1, outcome));
  EXPECT_EQ(outcome.status, WGPUCreatePipelineAsyncStatus_ValidationError);
  EXPECT_TRUE(hasError(outcome.message, "value"));
  EXPECT_FALSE(outcome.pipeline);

  const Fault fault("vkCreateComputePipelines", VK_ERROR_UNKNOWN);
  wait(start(kStore, 1, outcome));
  EXPECT_EQ(outcome.status, WGPUCreatePipelineAsyncStatus_InternalError);
  EXPECT_ERROR(WGPUErrorFilter_Internal, "VK_ERROR_UNKNOWN", computePipeline(kStore));
}

TEST_F(Creation, AsyncOnALostDeviceGivesAnInvalidPipeline) {
  wgpuDeviceDestroy(device);
  for (const double value : {1.0, -1.0}) {
    Outcome outcome;
    wait(start(kStore, value, outcome));
    EXPECT_EQ(outcome.status, WGPUCreatePipelineAsyncStatus_Success);
    EXPECT_TRUE(outcome.pipeline);
  }
}

}  // namespace
}  // namespace skua::test
