// libwgpu_native.

#include <skua/skua.h>
#include <wgpu.h>

#include <thread>

#include "program.h"

namespace program {
namespace {

wgpu::FeatureName native(WGPUNativeFeature feature) { return wgpu::FeatureName(feature); }
WGPUChainedStruct link(WGPUNativeSType type) { return {nullptr, static_cast<WGPUSType>(type)}; }

template <typename Extension>
auto* chained(Extension& extension) {
  return reinterpret_cast<wgpu::ChainedStructOut*>(&extension);
}
template <typename Extension>
const auto* chained(const Extension& extension) {
  return reinterpret_cast<const wgpu::ChainedStruct*>(&extension);
}

bool has(const std::string& message, const char* part) {
  return message.find(part) != message.npos;
}

TEST(Library, HasAVersionAndALog) {
  EXPECT_EQ(wgpuGetVersion() >> 24, 29U);
  std::vector<WGPULogLevel> lines;
  wgpuSetLogCallback([](WGPULogLevel level, WGPUStringView,
                        void* kept) { static_cast<decltype(lines)*>(kept)->push_back(level); },
                     &lines);
  for (const WGPULogLevel level : {WGPULogLevel_Off, WGPULogLevel_Trace, WGPULogLevel_Warn}) {
    wgpuSetLogLevel(level);
    EXPECT_FALSE(wgpuDevicePoll(nullptr, true, nullptr));
  }
  wgpuSetLogCallback(nullptr, nullptr);
  EXPECT_EQ(lines, std::vector(2, WGPULogLevel_Error));
}

// Python ends a thread that calls it while it shuts down, so no thread of the library's may.
TEST_F(Program, WhatAShaderPrintsReachesTheLogInsideTheProgramsOwnCalls) {
  ASSERT_EQ(connect(), "");
  std::vector<std::thread::id> threads;
  const auto note = [](WGPULogLevel, WGPUStringView, void* kept) {
    static_cast<decltype(threads)*>(kept)->push_back(std::this_thread::get_id());
  };
  wgpu::ComputePipelineDescriptor desc;
  desc.compute.module =
      compile("enable skua_print; @compute @workgroup_size(2) fn m() { print(1); }");
  const wgpu::CommandEncoder encoder = device.CreateCommandEncoder();
  const wgpu::ComputePassEncoder pass = encoder.BeginComputePass();
  pass.SetPipeline(device.CreateComputePipeline(&desc));
  pass.DispatchWorkgroups(1);
  pass.End();
  const wgpu::CommandBuffer commands = encoder.Finish();
  wgpuSetLogCallback(note, &threads);
  device.GetQueue().Submit(1, &commands);
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  wgpuDevicePoll(device.Get(), true, nullptr);
  wgpuSetLogCallback(nullptr, nullptr);
  EXPECT_EQ(threads, std::vector(2, std::this_thread::get_id()));
}

TEST_F(Program, AdaptersAreListedAndNamedAfterTheirDriver) {
  std::vector<wgpu::Adapter> all(wgpuInstanceEnumerateAdapters(instance.Get(), nullptr, nullptr));
  ASSERT_FALSE(all.empty());
  wgpuInstanceEnumerateAdapters(instance.Get(), nullptr,
                                reinterpret_cast<WGPUAdapter*>(all.data()));
  for (const wgpu::Adapter& each : all) {
    wgpu::AdapterInfo info;
    ASSERT_TRUE(each.GetInfo(&info));
    EXPECT_EQ(text(info.vendor) == "llvmpipe", has(text(info.device), "llvmpipe"));
  }
  const WGPUInstanceEnumerateAdapterOptions metal{nullptr, WGPUInstanceBackend_Metal};
  EXPECT_EQ(wgpuInstanceEnumerateAdapters(instance.Get(), &metal, nullptr), 0U);
}

TEST_F(Program, NativeLimitsAndExtrasAreAccepted) {
  const WGPUInstanceExtras instanceExtras{link(WGPUSType_InstanceExtras)};
  const wgpu::InstanceDescriptor instanceDesc{chained(instanceExtras)};
  EXPECT_TRUE(wgpu::CreateInstance(&instanceDesc));

  WGPUNativeLimits nativeLimits = WGPU_NATIVE_LIMITS_INIT;
  wgpu::Limits limits{chained(nativeLimits)};
  ASSERT_TRUE(adapter.GetLimits(&limits));
  EXPECT_EQ(limits.nextInChain, chained(nativeLimits));
  EXPECT_EQ(nativeLimits.maxBindingArrayElementsPerShaderStage != 0,
            bool(adapter.HasFeature(native(WGPUNativeFeature_TextureBindingArray))));

  limits.maxBindGroups = 2;
  const WGPUDeviceExtras extras{link(WGPUSType_DeviceExtras)};
  ASSERT_EQ(connect({}, {.nextInChain = chained(extras), .requiredLimits = &limits}), "");
  ASSERT_TRUE(device.GetLimits(&limits));
  EXPECT_EQ(limits.maxBindGroups, 2U);
}

TEST_F(Program, NativeLimitsAreFoundAnywhereInAChain) {
  WGPUNativeLimits last = WGPU_NATIVE_LIMITS_INIT;
  WGPUSkuaBindingArrayLimits second{{&last.chain, WGPUSType_SkuaBindingArrayLimits}};
  WGPUCompatibilityModeLimits first{{&second.chain, WGPUSType_CompatibilityModeLimits}};
  wgpu::Limits limits{chained(first)};
  ASSERT_TRUE(adapter.GetLimits(&limits));
  EXPECT_EQ(second.chain.next, &last.chain);
  EXPECT_EQ(last.maxNonSamplerBindings, 1'000'000U);
  EXPECT_EQ(last.maxBindingArrayElementsPerShaderStage, second.maxBindingArrayResources);
}

TEST_F(Program, BindingArraysComeFromExtrasInWgslAndInGlsl) {
  if (!adapter.HasFeature(native(WGPUNativeFeature_BufferBindingArray))) {
    GTEST_SKIP() << "the adapter has no binding arrays";
  }
  const WGPUBindGroupLayoutEntryExtras three{link(WGPUSType_BindGroupLayoutEntryExtras), 3};
  wgpu::BindGroupLayoutEntry slot{chained(three), 0, wgpu::ShaderStage::Compute};
  slot.buffer.type = wgpu::BufferBindingType::Storage;
  const wgpu::BindGroupLayoutDescriptor layoutDesc{nullptr, {}, 1, &slot};
  ASSERT_EQ(connect(), "");
  EXPECT_MENTIONS(errorOf([&] { device.CreateBindGroupLayout(&layoutDesc); }), "needs the feature");

  WGPUNativeLimits tooMany = WGPU_NATIVE_LIMITS_INIT;
  tooMany.maxBindingArrayElementsPerShaderStage = 1 << 30;
  const wgpu::Limits limits{chained(tooMany)};
  EXPECT_MENTIONS(connect({}, {.requiredLimits = &limits}), "beyond the adapter's");
  ASSERT_EQ(connect({native(WGPUNativeFeature_BufferBindingArray),
                     native(WGPUNativeFeature_PartiallyBoundBindingArray)}),
            "");
  const wgpu::BindGroupLayout layout = device.CreateBindGroupLayout(&layoutDesc);
  const auto doubled = [&](const wgpu::ShaderModule& module) {
    const wgpu::Buffer a = bufferWith({3}, wgpu::BufferUsage::Storage | kCopies);
    const wgpu::Buffer b = bufferWith({4}, wgpu::BufferUsage::Storage | kCopies);
    const WGPUBuffer buffers[] = {a.Get(), b.Get()};
    const WGPUBindGroupEntryExtras elements{link(WGPUSType_BindGroupEntryExtras), buffers, 2};
    const wgpu::BindGroupEntry entry{chained(elements)};
    const wgpu::BindGroupDescriptor group{nullptr, {}, layout, 1, &entry};
    const wgpu::PipelineLayoutDescriptor groups{nullptr, {}, 1, &layout};
    const wgpu::ComputePipelineDescriptor desc{
        nullptr, {}, device.CreatePipelineLayout(&groups), {nullptr, module}};
    submit([&](auto& encoder) {
      const wgpu::ComputePassEncoder pass = encoder.BeginComputePass();
      pass.SetPipeline(device.CreateComputePipeline(&desc));
      pass.SetBindGroup(0, device.CreateBindGroup(&group));
      pass.DispatchWorkgroups(1);
      pass.End();
    });
    return Words{read(a)[0], read(b)[0]};
  };
  EXPECT_EQ(doubled(compile(R"(
    struct Word { x: u32 }
    @group(0) @binding(0) var<storage, read_write> words: binding_array<Word>;
    @compute @workgroup_size(3) fn main(@builtin(local_invocation_index) i: u32) { words[i].x *= 2; })")),
            (Words{6, 8}));
#if SKUA_SPIRV_INPUT
  constexpr const char* kGlsl = R"(#version 450
    #extension GL_EXT_nonuniform_qualifier : require
    layout(local_size_x = 3) in;
    layout(set = 0, binding = 0) buffer Word { uint x; } words[];
    void main() { words[nonuniformEXT(gl_LocalInvocationIndex)].x *= 2; })";
  const WGPUShaderSourceGLSL source{
      link(WGPUSType_ShaderSourceGLSL), WGPUShaderStage_Compute, {kGlsl, WGPU_STRLEN}};
  const wgpu::ShaderModuleDescriptor glsl{chained(source)};
  EXPECT_EQ(doubled(device.CreateShaderModule(&glsl)), (Words{6, 8}));
#endif
}

TEST_F(Program, AFeatureThatIsNotBuiltIsNeitherListedNorGranted) {
  EXPECT_TRUE(adapter.HasFeature(native(WGPUNativeFeature_Immediates)));
  EXPECT_FALSE(adapter.HasFeature(native(WGPUNativeFeature_RayQuery)));
  EXPECT_TRUE(has(connect({native(WGPUNativeFeature_RayQuery)}), "Unsupported features"));
  ASSERT_EQ(connect({native(WGPUNativeFeature_PolygonModeLine)}), "");
  EXPECT_TRUE(device.HasFeature(native(WGPUNativeFeature_PolygonModeLine)));
  EXPECT_FALSE(device.HasFeature(native(WGPUNativeFeature_PolygonModePoint)));
}

TEST_F(Program, NumbersOf64BitsAndMoreAtomicsComeWithTheirFeatures) {
  constexpr char kShader[] = R"(
    struct Data { x: f64, most: atomic<i64>, sum: atomic<u64>, total: atomic<f32> }
    @group(0) @binding(0) var<storage, read_write> data: Data;
    @compute @workgroup_size(1) fn main() {
      data.x = 1lf + 0x1p-52;
      atomicMax(&data.most, 1li << 33);
      atomicAdd(&data.sum, 0xFFFFFFFFlu);
      atomicAdd(&data.total, 2);
    })";
  ASSERT_EQ(connect(), "");
  EXPECT_TRUE(has(errorOf([&] { compile(kShader); }), "needs the feature 'skua-shader-f64'"));
  const std::vector features = {native(WGPUNativeFeature_ShaderF64),
                                native(WGPUNativeFeature_ShaderInt64),
                                native(WGPUNativeFeature_ShaderInt64AtomicMinMax),
                                native(WGPUNativeFeature_ShaderInt64AtomicAllOps),
                                native(WGPUNativeFeature_ShaderFloat32Atomic)};
  for (const wgpu::FeatureName feature : features) {
    if (!adapter.HasFeature(feature)) GTEST_SKIP() << "the adapter lacks one of the features";
  }
  ASSERT_EQ(connect(features), "");
  EXPECT_EQ(compute(compile(kShader), {0, 0, 5, 0, 2, 0, 0, 0}),
            (Words{1, 0x3FF00000, 0, 2, 1, 1, 0x40000000, 0}));
}

TEST_F(Program, TextureAtomicsTakeTheUsageThatWgpuHasForThem) {
  ASSERT_EQ(connect({native(WGPUNativeFeature_TextureAtomic)}), "");
  wgpu::TextureDescriptor desc;
  desc.usage = wgpu::TextureUsage::StorageBinding | wgpu::TextureUsage::CopySrc |
               wgpu::TextureUsage(1 << 16);
  desc.size = {4, 1, 1};
  desc.format = wgpu::TextureFormat::R32Uint;
  const wgpu::Texture counts = device.CreateTexture(&desc);
  wgpu::ComputePipelineDescriptor kernel;
  kernel.compute.module = compile(R"(
    @group(0) @binding(0) var counts: texture_storage_2d<r32uint, atomic>;
    @compute @workgroup_size(10) fn main(@builtin(local_invocation_index) i: u32) {
      textureAtomicAdd(counts, vec2(i % 4, 0), 1u);
    })");
  const wgpu::ComputePipeline pipeline = device.CreateComputePipeline(&kernel);
  wgpu::BindGroupEntry entry;
  entry.textureView = counts.CreateView();
  const wgpu::BindGroupDescriptor group{nullptr, {}, pipeline.GetBindGroupLayout(0), 1, &entry};
  submit([&](auto& encoder) {
    const wgpu::ComputePassEncoder pass = encoder.BeginComputePass();
    pass.SetPipeline(pipeline);
    pass.SetBindGroup(0, device.CreateBindGroup(&group));
    pass.DispatchWorkgroups(1);
    pass.End();
  });
  EXPECT_EQ(read(counts), (Words{3, 3, 2, 2}));
}

// As most programs for wgpu-native are written: no callback mode, and the instance released early.
TEST_F(Program, CallbacksRunInsideARequestOrAPollOnThatThread) {
  constexpr wgpu::CallbackMode kNoMode{};
  adapter.RequestDevice(nullptr, kNoMode, [&](auto, wgpu::Device made, auto) { device = made; });
  ASSERT_TRUE(device);
  instance = nullptr;
  adapter = nullptr;

  const wgpu::Buffer buffer = bufferWith({5}, wgpu::BufferUsage::MapRead);
  std::thread::id mappedOn;
  buffer.MapAsync(wgpu::MapMode::Read, 0, 4, kNoMode,
                  [&](auto, auto) { mappedOn = std::this_thread::get_id(); });
  std::thread poller([&] { EXPECT_TRUE(wgpuDevicePoll(device.Get(), true, nullptr)); });
  const std::thread::id pollerId = poller.get_id();
  poller.join();
  EXPECT_EQ(mappedOn, pollerId);
  ASSERT_NE(buffer.GetMappedRange(), nullptr);
  EXPECT_EQ(*static_cast<uint32_t*>(buffer.GetMappedRange()), 5U);

  buffer.Unmap();
  wgpu::MapAsyncStatus status{};
  buffer.MapAsync(wgpu::MapMode::Read, 0, 4, kNoMode,
                  [&](auto outcome, auto) { status = outcome; });
  buffer.Unmap();
  EXPECT_EQ(status, wgpu::MapAsyncStatus::Aborted);
}

TEST_F(Program, APollWaitsForASubmissionIndexAndASubmitDeliversToo) {
  ASSERT_EQ(connect(), "");
  const wgpu::Queue queue = device.GetQueue();
  const WGPUSubmissionIndex first = wgpuQueueSubmitForIndex(queue.Get(), 0, nullptr);
  int done = 0;
  queue.OnSubmittedWorkDone(kAtOnce, [&](auto, auto) { ++done; });
  EXPECT_EQ(done, 0);
  wgpuDevicePoll(device.Get(), true, &first);
  EXPECT_EQ(done, 1);

  queue.OnSubmittedWorkDone(kAtOnce, [&](auto, auto) { ++done; });
  EXPECT_GT(wgpuQueueSubmitForIndex(queue.Get(), 0, nullptr), first);
  EXPECT_EQ(done, 2);
  const WGPUSubmissionIndex never = first + 1000;
  EXPECT_TRUE(wgpuDevicePoll(device.Get(), true, &never));
}

TEST_F(Program, TheLostCallbackHearsOfADestroyButNotOfARelease) {
  int calls = 0;
  wgpu::DeviceDescriptor desc;
  desc.SetDeviceLostCallback({}, [&](auto&, auto, auto) { ++calls; });
  ASSERT_EQ(connect({}, desc), "");
  ASSERT_EQ(connect({}, desc), "");
  EXPECT_EQ(calls, 0);
  device.Destroy();
  EXPECT_EQ(calls, 1);
}

TEST_F(Program, TheReportCountsWhatTheProgramHolds) {
  const auto report = [&] {
    WGPUGlobalReport whole{};
    wgpuGenerateReport(instance.Get(), &whole);
    return whole.hub;
  };
  ASSERT_EQ(connect(), "");
  wgpu::TextureView view = newRow().CreateView();
  const wgpu::QuerySetDescriptor desc{.type = wgpu::QueryType::Occlusion};
  const wgpu::QuerySet queries = device.CreateQuerySet(&desc);
  EXPECT_EQ(report().devices.numKeptFromUser, 1U);
  EXPECT_EQ(report().textures.numKeptFromUser, 0U);
  EXPECT_EQ(report().textureViews.numKeptFromUser, 1U);
  EXPECT_EQ(report().querySets.numKeptFromUser, 1U);
  view = nullptr;
  queries.Destroy();
  EXPECT_EQ(report().textureViews.numKeptFromUser + report().querySets.numKeptFromUser, 0U);
}

TEST_F(Program, OnlyTheLanguageFeaturesThatItsHeaderNamesAreListed) {
  wgpu::SupportedWGSLLanguageFeatures list;
  instance.GetWGSLLanguageFeatures(&list);
  ASSERT_EQ(list.featureCount, 11U);
  EXPECT_EQ(list.features[10], wgpu::WGSLLanguageFeatureName::ImmediateAddressSpace);
  EXPECT_FALSE(instance.HasWGSLLanguageFeature(wgpu::WGSLLanguageFeatureName::SkuaBufferView));
}

TEST_F(Program, ShadersAreLenientOrTrusted) {
  ASSERT_EQ(connect(), "");
  EXPECT_EQ(errorOf([&] { compile("const a = 1 | 2 % bitcast<u32>(-1);"); }), "");

  const wgpu::ShaderSourceWGSL source{{.code = kDouble}};
  const wgpu::ShaderModuleDescriptor desc{&source};
  const WGPUShaderModuleDescriptor& asC = desc;
  EXPECT_EQ(compute(wgpu::ShaderModule::Acquire(
                        wgpuDeviceCreateShaderModuleTrusted(device.Get(), &asC, 0)),
                    {1, 2}),
            (Words{2, 4}));
}

TEST_F(Program, AnErrorInAFunctionThatTheLayerReplacesHasItsExportedName) {
  ASSERT_EQ(connect(), "");
  const std::string error =
      errorOf([&] { wgpu::Buffer::Acquire(wgpuDeviceCreateBuffer(device.Get(), nullptr)); });
  EXPECT_EQ(error.rfind("wgpuDeviceCreateBuffer: ", 0), 0U) << error;
}

#if SKUA_SPIRV_INPUT

TEST_F(Program, ShadersMayBeGlsl) {
  ASSERT_EQ(connect(), "");
  const auto fromGlsl = [&](const char* code) {
    const WGPUShaderDefine factor{{"FACTOR", WGPU_STRLEN}, {"3u", WGPU_STRLEN}};
    const WGPUShaderSourceGLSL source{
        link(WGPUSType_ShaderSourceGLSL), WGPUShaderStage_Compute, {code, WGPU_STRLEN}, 1, &factor};
    const wgpu::ShaderModuleDescriptor desc{chained(source)};
    return device.CreateShaderModule(&desc);
  };
  EXPECT_EQ(compute(fromGlsl(R"(#version 450
    layout(local_size_x = 2) in;
    layout(set = 0, binding = 0) buffer Data { uint x[]; };
    void main() { x[gl_LocalInvocationIndex] *= FACTOR; })"),
                    {3, 4}),
            (Words{9, 12}));
  EXPECT_TRUE(
      has(errorOf([&] { fromGlsl("#version 450\nvoid main() { missing(); }"); }), "missing"));
}

TEST_F(Program, BadGlslIsAnErrorThatSaysWhy) {
  ASSERT_EQ(connect(), "");
  const auto errorFor = [&](WGPUShaderStage stage, const char* code, uint32_t defineCount) {
    const WGPUShaderSourceGLSL source{
        link(WGPUSType_ShaderSourceGLSL), stage, {code, WGPU_STRLEN}, defineCount, nullptr};
    const wgpu::ShaderModuleDescriptor desc{chained(source)};
    return errorOf([&] { device.CreateShaderModule(&desc); });
  };
  EXPECT_TRUE(has(errorFor(WGPUShaderStage_Vertex | WGPUShaderStage_Compute, "x", 0),
                  "must be exactly one, not Vertex"));
  EXPECT_TRUE(has(errorFor(WGPUShaderStage_Vertex, "x", 2), "source.defineCount is 2"));
  EXPECT_TRUE(has(errorFor(WGPUShaderStage_Vertex, "", 0), "the GLSL has 0 bytes"));
}

TEST_F(Program, SpirvNeedsNoInstanceFeature) {
  ASSERT_EQ(connect(), "");
  // A compute shader named "main" that returns at once.
  const uint32_t words[] = {
      0x07230203, 0x10000, 0,       5, 0,  0x20011, 1, 0x3000E, 0,       1, 0x5000F, 5, 1,
      0x6E69616D, 0,       0x60010, 1, 17, 1,       1, 1,       0x20013, 2, 0x30021, 3, 2,
      0x50036,    2,       1,       0, 3,  0x200F8, 4, 0x100FD, 0x10038};
  const auto errorWith = [&](uint32_t size) {
    const WGPUShaderModuleDescriptorSpirV desc{{}, size, words};
    return errorOf(
        [&] { wgpuShaderModuleRelease(wgpuDeviceCreateShaderModuleSpirV(device.Get(), &desc)); });
  };
  EXPECT_EQ(errorWith(std::size(words)), "");
  EXPECT_TRUE(has(errorWith(std::size(words) - 1), "SPIR-V cannot be used"));
}

#else

TEST_F(Program, GlslAndSpirvAreErrorsThatNameTheBuildOption) {
  ASSERT_EQ(connect(), "");
  const WGPUShaderSourceGLSL glsl{
      link(WGPUSType_ShaderSourceGLSL), WGPUShaderStage_Compute, {"void main() {}", WGPU_STRLEN}};
  const wgpu::ShaderModuleDescriptor desc{chained(glsl)};
  EXPECT_TRUE(has(errorOf([&] { device.CreateShaderModule(&desc); }), "SKUA_SPIRV_INPUT"));

  const uint32_t magic = 0x07230203;
  const WGPUShaderModuleDescriptorSpirV spirv{{}, 1, &magic};
  const std::string error = errorOf(
      [&] { wgpuShaderModuleRelease(wgpuDeviceCreateShaderModuleSpirV(device.Get(), &spirv)); });
  EXPECT_TRUE(has(error, "SKUA_SPIRV_INPUT"));
}

#endif

TEST_F(Program, MultiDrawsTakeFourArgumentsOrACountAndTexturesAreCleared) {
  ASSERT_EQ(connect(), "");
  const wgpu::Buffer draws = bufferWith({1, 1, 3, 0, 1, 1, 1, 0}, wgpu::BufferUsage::Indirect);
  const wgpu::Buffer indexed =
      bufferWith({1, 1, 0, 0, 0, 1, 1, 1, 0, 0}, wgpu::BufferUsage::Indirect);
  const wgpu::Buffer indices = bufferWith({2, 0}, wgpu::BufferUsage::Index);
  EXPECT_EQ(read(paint([&](auto& pass) {
              pass.SetIndexBuffer(indices, wgpu::IndexFormat::Uint32);
              wgpuRenderPassEncoderMultiDrawIndirect(pass.Get(), draws.Get(), 0, 2);
              wgpuRenderPassEncoderMultiDrawIndexedIndirectCount(pass.Get(), indexed.Get(), 0,
                                                                 draws.Get(), 4, 2);
            })),
            (Words{0, kWhite, kWhite, kWhite}));
  const wgpu::Texture row = paint([&](auto& pass) {
    pass.SetIndexBuffer(indices, wgpu::IndexFormat::Uint32);
    wgpuRenderPassEncoderMultiDrawIndirectCount(pass.Get(), draws.Get(), 0, draws.Get(), 4, 2);
    wgpuRenderPassEncoderMultiDrawIndexedIndirect(pass.Get(), indexed.Get(), 0, 2);
  });
  EXPECT_EQ(read(row), (Words{kWhite, 0, kWhite, kWhite}));
  EXPECT_TRUE(has(errorOf([&] {
                    paint([&](auto& pass) {
                      wgpuRenderPassEncoderMultiDrawIndirectCount(pass.Get(), draws.Get(), 0,
                                                                  nullptr, 0, 2);
                    });
                  }),
                  "countBuffer is null"));

  const WGPUImageSubresourceRange range{WGPUTextureAspect_All, 0, 1, 0, 1};
  submit([&](auto& encoder) { wgpuCommandEncoderClearTexture(encoder.Get(), row.Get(), &range); });
  EXPECT_EQ(read(row), Words(4));
}

TEST_F(Program, PolygonModesAndBordersReachTheCore) {
  ASSERT_EQ(connect({native(WGPUNativeFeature_PolygonModePoint)}), "");
  const auto corners = [&](bool conservative) {
    const WGPUPrimitiveStateExtras extras{link(WGPUSType_PrimitiveStateExtras),
                                          WGPUPolygonMode_Point, conservative};
    return read(paint([](auto& pass) { pass.Draw(3); }, {chained(extras)}));
  };
  EXPECT_EQ(corners(false), (Words{kWhite, kWhite, kWhite, 0}));
  EXPECT_NE(errorOf([&] { corners(true); }), "");

  for (const uint32_t color : {0, 1, 2, 3, 4, 5}) {
    const WGPUSamplerDescriptorExtras extras{link(WGPUSType_SamplerDescriptorExtras),
                                             static_cast<WGPUSamplerBorderColor>(color)};
    const wgpu::SamplerDescriptor desc{
        chained(extras), {}, wgpu::AddressMode(WGPUNativeAddressMode_ClampToBorder)};
    EXPECT_EQ(errorOf([&] { device.CreateSampler(&desc); }).empty(), color != 5) << color;
  }
}

// A native feature, and something that is an error without it.
struct Unlocked {
  WGPUNativeFeature feature;
  const char* wgsl = nullptr;
  wgpu::BufferUsage usage = wgpu::BufferUsage::None;
  uint32_t layers = 0;  // Of a multisampled texture, which is RG32Float if there is just one.
};

class NativeFeatures : public Program, public testing::WithParamInterface<Unlocked> {
 protected:
  void use() const {
    const Unlocked& unlocked = GetParam();
    if (unlocked.wgsl) {
      compile(unlocked.wgsl);
    } else if (unlocked.layers == 0) {
      bufferWith({}, unlocked.usage);
    } else {
      wgpu::TextureDescriptor desc;
      desc.usage = wgpu::TextureUsage::RenderAttachment;
      desc.size = {1, 1, unlocked.layers};
      desc.format =
          unlocked.layers == 1 ? wgpu::TextureFormat::RG32Float : wgpu::TextureFormat::R8Unorm;
      desc.sampleCount = 4;
      device.CreateTexture(&desc);
    }
  }
};

TEST_P(NativeFeatures, EachUnlocksWhatWgpuWritesForIt) {
  if (!adapter.HasFeature(native(GetParam().feature))) GTEST_SKIP() << "the adapter lacks it";
  ASSERT_EQ(connect(), "");
  EXPECT_NE(errorOf([&] { use(); }), "");
  instance.RequestAdapter(nullptr, kAtOnce, [&](auto, auto found, auto) { adapter = found; });
  ASSERT_EQ(connect({native(GetParam().feature)}), "");
  EXPECT_EQ(errorOf([&] { use(); }), "");
}

const Unlocked kUnlocked[] = {
    {WGPUNativeFeature_VertexWritableStorage,
     "@group(0) @binding(0) var<storage, read_write> s: u32;"
     "@vertex fn f() -> @builtin(position) vec4f { s = 1; return vec4f(); }"},
    {WGPUNativeFeature_Subgroup, "fn f() { _ = subgroupAdd(1u); }"},
    {WGPUNativeFeature_SubgroupVertex,
     "@vertex fn f() -> @builtin(position) vec4f { return subgroupAdd(vec4f()); }"},
    {WGPUNativeFeature_SubgroupBarrier, "fn f() { subgroupBarrier(); }"},
    {WGPUNativeFeature_ShaderEarlyDepthTest, "@fragment @early_depth_test(force) fn f() {}"},
    {WGPUNativeFeature_ShaderDrawIndex, "enable draw_index;"},
    {WGPUNativeFeature_ShaderBarycentrics, "@fragment fn f(@builtin(barycentric) b: vec3f) {}"},
    {WGPUNativeFeature_ShaderPerVertex,
     "@fragment fn f(@location(0) @interpolate(per_vertex) v: array<f32, 3>) {}"},
    {WGPUNativeFeature_Multiview, "@fragment fn f(@builtin(view_index) v: u32) {}"},
    {WGPUNativeFeature_MemoryDecorationCoherent,
     "@coherent @group(0) @binding(0) var<storage> s: u32;"},
    {WGPUNativeFeature_MemoryDecorationVolatile,
     "@volatile @group(0) @binding(0) var<storage> s: u32;"},
    {.feature = WGPUNativeFeature_MappablePrimaryBuffers,
     .usage = wgpu::BufferUsage::MapRead | wgpu::BufferUsage::Storage},
    {.feature = WGPUNativeFeature_TextureAdapterSpecificFormatFeatures, .layers = 1},
    {.feature = WGPUNativeFeature_MultisampleArray, .layers = 2}};

INSTANTIATE_TEST_SUITE_P(Program, NativeFeatures, testing::ValuesIn(kUnlocked),
                         [](const auto& test) { return std::to_string(test.index); });

TEST_F(Program, SubgroupsRunAsWgpuWritesThem) {
  ASSERT_EQ(
      connect({native(WGPUNativeFeature_Subgroup), native(WGPUNativeFeature_SubgroupBarrier)}), "");
  EXPECT_EQ(compute(compile(R"(
    @group(0) @binding(0) var<storage, read_write> x: array<u32, 2>;
    @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
      let sum = subgroupAdd(x[i]);
      subgroupBarrier();
      x[i] = sum * countOneBits(subgroupBallot().x);
    })"),
                    {3, 4}),
            (Words{14, 14}));
}

TEST_F(Program, ConservativeRasterisationReachesTheCore) {
  const auto feature = native(WGPUNativeFeature_ConservativeRasterization);
  if (!adapter.HasFeature(feature)) GTEST_SKIP() << "the adapter lacks it";
  ASSERT_EQ(connect({feature}), "");
  const WGPUPrimitiveStateExtras extras{link(WGPUSType_PrimitiveStateExtras), {}, true};
  EXPECT_EQ(read(paint([](auto& pass) { pass.Draw(3); }, {chained(extras)})),
            (Words{kWhite, kWhite, kWhite, 0}));
}

TEST_F(Program, TheNumberOfViewsIsANativeLimit) {
  WGPUNativeLimits nativeLimits = WGPU_NATIVE_LIMITS_INIT;
  wgpu::Limits limits{chained(nativeLimits)};
  ASSERT_TRUE(adapter.GetLimits(&limits));
  EXPECT_EQ(nativeLimits.maxMultiviewViewCount >= 6,
            adapter.HasFeature(native(WGPUNativeFeature_Multiview)));
  ASSERT_EQ(connect(), "");
  ASSERT_TRUE(device.GetLimits(&limits));
  EXPECT_EQ(nativeLimits.maxMultiviewViewCount, 0U);
}

TEST_F(Program, StatisticsComeInTheOrderOfTheirEnum) {
  const std::string refusal = connect({native(WGPUNativeFeature_PipelineStatisticsQuery)});
  if (!adapter.HasFeature(native(WGPUNativeFeature_PipelineStatisticsQuery))) {
    EXPECT_TRUE(has(refusal, "Unsupported features"));
    return;
  }
  const WGPUPipelineStatisticName names[] = {WGPUPipelineStatisticName_ComputeShaderInvocations,
                                             WGPUPipelineStatisticName_VertexShaderInvocations};
  const WGPUQuerySetDescriptorExtras extras{link(WGPUSType_QuerySetDescriptorExtras), names, 2};
  const wgpu::QuerySetDescriptor desc{
      chained(extras), {}, wgpu::QueryType(WGPUNativeQueryType_PipelineStatistics), 2};
  const wgpu::QuerySet set = device.CreateQuerySet(&desc);
  EXPECT_EQ(set.GetType(), desc.type);
  paint([&](auto& pass) {
    wgpuRenderPassEncoderBeginPipelineStatisticsQuery(pass.Get(), set.Get(), 0);
    pass.Draw(3);
    wgpuRenderPassEncoderEndPipelineStatisticsQuery(pass.Get());
  });
  compute(compile(kDouble), {0, 0}, [&](auto& pass, auto dispatch) {
    wgpuComputePassEncoderBeginPipelineStatisticsQuery(pass.Get(), set.Get(), 1);
    dispatch();
    wgpuComputePassEncoderEndPipelineStatisticsQuery(pass.Get());
  });
  EXPECT_EQ(resolve(set, 4), (Words{3, 0, 0, 0, 0, 0, 2, 0}));
}

}  // namespace
}  // namespace program
