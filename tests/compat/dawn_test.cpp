// libwebgpu_dawn, through its own headers.

#include <algorithm>
#include <array>
#include <cstring>

#include "program.h"

namespace program {
namespace {

using Feature = wgpu::FeatureName;

static_assert(uint32_t(Feature::MultiDrawIndirect) == WGPUFeatureName_MultiDrawIndirect);
static_assert(uint32_t(Feature::Unorm16TextureFormats) == WGPUFeatureName_Unorm16TextureFormats);
static_assert(uint32_t(Feature::ChromiumExperimentalSubgroupMatrix) ==
              WGPUFeatureName_ChromiumExperimentalSubgroupMatrix);

TEST_F(Program, ADeviceHasJustThoseOfDawnsFeaturesThatItAskedFor) {
  EXPECT_TRUE(adapter.HasFeature(Feature::ImplicitDeviceSynchronization));
  ASSERT_EQ(connect({Feature::ImplicitDeviceSynchronization, Feature::Unorm16TextureFormats}), "");
  wgpu::SupportedFeatures list;
  device.GetFeatures(&list);
  EXPECT_EQ(std::vector(list.features, list.features + list.featureCount),
            (std::vector{Feature::CoreFeaturesAndLimits, Feature::ImplicitDeviceSynchronization,
                         Feature::Unorm16TextureFormats}));
  EXPECT_FALSE(device.HasFeature(Feature::MultiDrawIndirect));
  EXPECT_EQ(read(newRow(wgpu::TextureFormat::RG16Unorm)), Words(4));
}

TEST_F(Program, AFeatureThatIsNotBuiltIsRefused) {
  EXPECT_NE(connect({static_cast<Feature>(0x50001)}).find("0x50001"), std::string::npos);
}

TEST_F(Program, SixtyFourBitAtomicsHaveDawnsName) {
  if (!adapter.HasFeature(Feature::AtomicVec2uMinMax)) {
    GTEST_SKIP() << "the adapter has no 64-bit atomics";
  }
  ASSERT_EQ(connect({Feature::AtomicVec2uMinMax}), "");
  EXPECT_TRUE(wgpuDeviceHasFeature(device.Get(), WGPUFeatureName_AtomicVec2uMinMax));
}

TEST_F(Program, LanguageFeaturesHaveDawnsNumbers) {
  using Name = wgpu::WGSLLanguageFeatureName;
  wgpu::SupportedWGSLLanguageFeatures list;
  instance.GetWGSLLanguageFeatures(&list);
  std::vector<uint32_t> numbers;
  for (size_t i = 0; i < list.featureCount; ++i) {
    EXPECT_TRUE(instance.HasWGSLLanguageFeature(list.features[i]));
    numbers.push_back(static_cast<uint32_t>(list.features[i]));
  }
  // Whether it has that one depends on the adapters.
  const auto arrays =
      std::remove(numbers.begin(), numbers.end(), uint32_t(Name::SizedBindingArray));
  EXPECT_EQ(arrays != numbers.end(),
            bool(instance.HasWGSLLanguageFeature(Name::SizedBindingArray)));
  numbers.erase(arrays, numbers.end());
  std::sort(numbers.begin(), numbers.end());
  EXPECT_EQ(numbers, (Words{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 0x50007}));
  static_assert(uint32_t(Name::BufferView) == WGPUWGSLLanguageFeatureName_BufferView);
  static_assert(uint32_t(Name::FragmentDepth) == WGPUWGSLLanguageFeatureName_FragmentDepth);
  static_assert(uint32_t(Name::SwizzleAssignment) == WGPUWGSLLanguageFeatureName_SwizzleAssignment);
  EXPECT_FALSE(instance.HasWGSLLanguageFeature(static_cast<Name>(0x50006)));
  EXPECT_FALSE(instance.HasWGSLLanguageFeature(static_cast<Name>(0x534B0001)));
}

TEST_F(Program, SizedBindingArraysNeedNoFeatureAndTakeAnEntryForEachElement) {
  if (!instance.HasWGSLLanguageFeature(wgpu::WGSLLanguageFeatureName::SizedBindingArray)) {
    GTEST_SKIP() << "an adapter has no binding arrays";
  }
  ASSERT_EQ(connect(), "");
  wgpu::ComputePipelineDescriptor desc;
  desc.compute.module = compile(R"(
    requires sized_binding_array;
    @group(0) @binding(0) var rows: binding_array<texture_2d<f32>, 2>;
    @group(0) @binding(2) var<storage, read_write> x: array<u32, 2>;
    @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
      x[i] = pack4x8unorm(textureLoad(rows[i], vec2(0), 0));
    })");
  const wgpu::ComputePipeline pipeline = device.CreateComputePipeline(&desc);
  wgpu::BindGroupEntry entries[3];
  for (uint32_t i = 0; i < 3; ++i) entries[i].binding = i;
  entries[0].textureView = newRow().CreateView();
  entries[1].textureView = paint([](auto& pass) { pass.Draw(1); }).CreateView();
  entries[2].buffer = bufferWith({7, 7}, wgpu::BufferUsage::Storage | kCopies);
  const wgpu::BindGroupDescriptor group{nullptr, {}, pipeline.GetBindGroupLayout(0), 3, entries};
  submit([&](auto& encoder) {
    const wgpu::ComputePassEncoder pass = encoder.BeginComputePass();
    pass.SetPipeline(pipeline);
    pass.SetBindGroup(0, device.CreateBindGroup(&group));
    pass.DispatchWorkgroups(1);
    pass.End();
  });
  EXPECT_EQ(read(entries[2].buffer), (Words{0, kWhite}));
}

TEST_F(Program, MatrixProductsAreListedOnlyWithTheirFeature) {
  WGPUAdapterPropertiesSubgroupMatrixConfigs list =
      WGPU_ADAPTER_PROPERTIES_SUBGROUP_MATRIX_CONFIGS_INIT;
  list.configCount = 99;
  WGPUAdapterInfo info = WGPU_ADAPTER_INFO_INIT;
  info.nextInChain = &list.chain;
  ASSERT_EQ(wgpuAdapterGetInfo(adapter.Get(), &info), WGPUStatus_Success);
  EXPECT_EQ(info.nextInChain, &list.chain);
  EXPECT_EQ(info.backendType, WGPUBackendType_Vulkan);
  const bool isOffered = adapter.HasFeature(Feature::ChromiumExperimentalSubgroupMatrix);
  EXPECT_EQ(list.configCount != 0, isOffered);
  EXPECT_EQ(connect({Feature::ChromiumExperimentalSubgroupMatrix}).empty(), isOffered);
  wgpuAdapterPropertiesSubgroupMatrixConfigsFreeMembers(list);
  wgpuAdapterInfoFreeMembers(info);
}

TEST_F(Program, ADevicesMatrixProductsAreSkuasAndOutliveIt) {
  if (!adapter.HasFeature(Feature::ChromiumExperimentalSubgroupMatrix)) {
    GTEST_SKIP() << "the adapter has no subgroup matrices";
  }
  ASSERT_EQ(connect({Feature::ChromiumExperimentalSubgroupMatrix}), "");
  EXPECT_TRUE(device.HasFeature(Feature::ChromiumExperimentalSubgroupMatrix));
  EXPECT_TRUE(device.HasFeature(Feature::Subgroups));

  // Skua's own struct has the same layout, and follows Dawn's in the chain.
  wgpu::AdapterPropertiesSubgroupMatrixConfigs list;
  wgpu::AdapterPropertiesSubgroupMatrixConfigs skuas;
  skuas.sType = static_cast<wgpu::SType>(0x534B0009);
  list.nextInChain = &skuas;
  wgpu::AdapterInfo info;
  info.nextInChain = &list;
  ASSERT_TRUE(device.GetAdapterInfo(&info));
  const std::vector expected(skuas.configs, skuas.configs + skuas.configCount);
  device = nullptr;
  adapter = nullptr;
  instance = nullptr;
  ASSERT_FALSE(expected.empty());
  ASSERT_EQ(list.configCount, expected.size());
  EXPECT_EQ(std::memcmp(list.configs, expected.data(), expected.size() * sizeof expected[0]), 0);
}

TEST_F(Program, AnInfoWhoseChainHasAStrangerARepeatOrACircleIsRefused) {
  wgpu::AdapterPropertiesSubgroupMatrixConfigs list;
  wgpu::AdapterPropertiesSubgroupMatrixConfigs repeat;
  wgpu::ChainedStructOut stranger{nullptr, wgpu::SType::ShaderSourceWGSL};
  wgpu::AdapterInfo info;
  info.nextInChain = &list;
  for (auto* next : std::array<wgpu::ChainedStructOut*, 3>{&stranger, &repeat, &list}) {
    list.nextInChain = next;
    EXPECT_FALSE(adapter.GetInfo(&info));
    EXPECT_EQ(info.nextInChain, &list);
    EXPECT_EQ(list.configCount, 0U);
  }
}

TEST_F(Program, OnlyTheNegativeBitcastIsLenient) {
  ASSERT_EQ(connect(), "");
  EXPECT_EQ(errorOf([&] { compile("const a = bitcast<u32>(-1);"); }), "");
  EXPECT_NE(errorOf([&] { compile("const a = 1 | 2 % 3;"); }), "");
}

TEST_F(Program, PrintHasDawnsSpelling) {
  ASSERT_EQ(connect(), "");
  EXPECT_EQ(errorOf([&] { compile("requires chromium_print; fn f() { print(vec2(1, 2)); }"); }),
            "");
  wgpu::ComputePipelineDescriptor desc;
  desc.compute.module = compile("@compute @workgroup_size(1) fn main() { print(6 * 7); }");
  const wgpu::CommandEncoder encoder = device.CreateCommandEncoder();
  const wgpu::ComputePassEncoder pass = encoder.BeginComputePass();
  pass.SetPipeline(device.CreateComputePipeline(&desc));
  pass.DispatchWorkgroups(1);
  pass.End();
  const wgpu::CommandBuffer commands = encoder.Finish();
  testing::internal::CaptureStderr();
  device.GetQueue().Submit(1, &commands);
  read(newRow(wgpu::TextureFormat::RGBA8Unorm));
  EXPECT_NE(testing::internal::GetCapturedStderr().find("print: 6 * 7 = 42"), std::string::npos);
}

TEST_F(Program, TogglesAreAcceptedEverywhere) {
  const char* const names[] = {"allow_unsafe_apis", "disable_robustness", "disable_workgroup_init"};
  const wgpu::DawnTogglesDescriptor toggles{{nullptr, 3, names, 1, names}};
  wgpu::InstanceDescriptor instanceDesc;
  instanceDesc.nextInChain = &toggles;
  EXPECT_TRUE(wgpu::CreateInstance(&instanceDesc));
  const wgpu::RequestAdapterOptions options{&toggles};
  instance.RequestAdapter(&options, kAtOnce,
                          [&](auto, wgpu::Adapter found, auto) { adapter = found; });
  wgpu::DeviceDescriptor desc;
  desc.nextInChain = &toggles;
  ASSERT_EQ(connect({}, desc), "");
  EXPECT_EQ(compute(compile(kDouble), {3, 4}), (Words{6, 8}));
}

// The index is past its array but inside the buffer, so what it reaches is known either way.
TEST_F(Program, DisableRobustnessTakesTheClampAway) {
  const char* const name = "disable_robustness";
  for (const size_t enabled : {0, 1}) {
    const wgpu::DawnTogglesDescriptor toggles{{nullptr, enabled, &name}};
    wgpu::DeviceDescriptor desc;
    desc.nextInChain = &toggles;
    instance.RequestAdapter(nullptr, kAtOnce,
                            [&](auto, wgpu::Adapter found, auto) { adapter = found; });
    ASSERT_EQ(connect({}, desc), "");
    const Words result = compute(compile(R"(
      struct Data { index: u32, items: array<u32, 2>, after: u32 }
      @group(0) @binding(0) var<storage, read_write> data: Data;
      @compute @workgroup_size(1) fn main() { data.index = data.items[data.index]; })"),
                                 {2, 10, 11, 12});
    EXPECT_EQ(result[0], enabled ? 12U : 11U);
  }
}

TEST_F(Program, AChainWithAStrangerOrACircleIsRefused) {
  wgpu::DawnTogglesDescriptor toggles;
  const wgpu::ShaderSourceWGSL stranger;
  wgpu::InstanceDescriptor desc;
  desc.nextInChain = &toggles;
  for (const wgpu::ChainedStruct* next : {static_cast<const wgpu::ChainedStruct*>(&stranger),
                                          static_cast<const wgpu::ChainedStruct*>(&toggles)}) {
    toggles.nextInChain = next;
    EXPECT_FALSE(wgpu::CreateInstance(&desc));
  }
}

TEST_F(Program, ItIsAsStrictAsTheStandard) {
  ASSERT_EQ(connect(), "");
  EXPECT_NE(errorOf([&] { compile("const a = 1 | 2 % 3;"); }), "");
}

TEST_F(Program, ATickDeliversCallbacks) {
  ASSERT_EQ(connect(), "");
  bool done = false;
  device.GetQueue().OnSubmittedWorkDone(wgpu::CallbackMode::AllowProcessEvents,
                                        [&](auto, auto) { done = true; });
  device.Tick();
  EXPECT_TRUE(done);
  EXPECT_EQ(device.GetAdapter().Get(), adapter.Get());
  EXPECT_EQ(adapter.GetInstance().Get(), instance.Get());
}

TEST_F(Program, TheLogGoesToADevicesCallbackUntilItIsReleased) {
  ASSERT_EQ(connect(), "");
  std::vector<wgpu::LoggingType> lines;
  device.SetLoggingCallback(
      [&](wgpu::LoggingType type, wgpu::StringView) { lines.push_back(type); });
  wgpu::Device(device).Tick();
  wgpuBufferUnmap(nullptr);
  device = nullptr;
  wgpuBufferUnmap(nullptr);
  EXPECT_EQ(lines, std::vector{wgpu::LoggingType::Error});
}

TEST_F(Program, TheLoggingCallbackMayCauseALineAndReleaseItsDevice) {
  ASSERT_EQ(connect(), "");
  int lines = 0;
  const auto onLine = [](WGPULoggingType, WGPUStringView, void* lines, void* device) {
    if (++*static_cast<int*>(lines) == 1) return wgpuBufferUnmap(nullptr);
    *static_cast<wgpu::Device*>(device) = nullptr;
  };
  wgpuDeviceSetLoggingCallback(device.Get(), {nullptr, onLine, &lines, &device});
  wgpuBufferUnmap(nullptr);
  wgpuBufferUnmap(nullptr);
  EXPECT_EQ(lines, 2);
}

TEST_F(Program, MultiDrawsAndTimestampsInsidePasses) {
  ASSERT_EQ(connect({Feature::MultiDrawIndirect,
                     Feature::ChromiumExperimentalTimestampQueryInsidePasses}),
            "");
  const wgpu::QuerySetDescriptor desc{nullptr, {}, wgpu::QueryType::Timestamp, 2};
  const wgpu::QuerySet times = device.CreateQuerySet(&desc);
  const wgpu::Buffer draws = bufferWith({1, 1, 3, 0, 1, 1, 1, 0}, wgpu::BufferUsage::Indirect);
  const wgpu::Buffer indexed =
      bufferWith({1, 1, 0, 0, 0, 1, 1, 1, 0, 0}, wgpu::BufferUsage::Indirect);
  EXPECT_EQ(read(paint([&](auto& pass) {
              pass.MultiDrawIndirect(draws, 0, 2);
              pass.WriteTimestamp(times, 0);
              pass.SetIndexBuffer(bufferWith({2, 0}, wgpu::BufferUsage::Index),
                                  wgpu::IndexFormat::Uint32);
              pass.MultiDrawIndexedIndirect(indexed, 0, 2, draws, 4);
            })),
            (Words{0, kWhite, kWhite, kWhite}));
  compute(compile(kDouble), {0, 0}, [&](auto& pass, auto) { pass.WriteTimestamp(times, 1); });
  const Words halves = resolve(times, 2);
  EXPECT_TRUE((halves[0] | halves[1]) != 0 && (halves[2] | halves[3]) != 0);
}

TEST(Procs, AreTheLibrarysOwn) {
  EXPECT_EQ(wgpu::GetProcAddress("wgpuDeviceTick"), reinterpret_cast<WGPUProc>(wgpuDeviceTick));
  EXPECT_EQ(wgpu::GetProcAddress("wgpuCreateInstance"),
            reinterpret_cast<WGPUProc>(wgpuCreateInstance));
  EXPECT_EQ(wgpu::GetProcAddress("malloc"), nullptr);
  EXPECT_EQ(wgpu::GetProcAddress("wgpuDevicePoll"), nullptr);
}

}  // namespace
}  // namespace program
