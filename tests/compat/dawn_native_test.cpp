// dawn/native/DawnNative.h, dawn/platform/DawnPlatform.h and dawn/dawn_proc.h, in libwebgpu_dawn.

#include <dawn/dawn_proc.h>
#include <dawn/native/DawnNative.h>
#include <dawn/platform/DawnPlatform.h>
#include <skua/skua.h>

#include "program.h"

namespace program {
namespace {

namespace native = dawn::native;

using Lines = std::vector<std::string>;

// Adds the errors and warnings that are logged to `lines`, for as long as the instance is held.
wgpu::Instance instanceLoggingTo(Lines& lines, const wgpu::ChainedStruct* next = nullptr) {
  native::DawnInstanceDescriptor more;
  more.nextInChain = next;
  more.backendValidationLevel = native::BackendValidationLevel::Full;
  more.SetLoggingCallback(
      [](wgpu::LoggingType type, wgpu::StringView line, Lines* to) {
        if (type >= wgpu::LoggingType::Warning) to->push_back(text(line));
      },
      &lines);
  const wgpu::InstanceDescriptor desc{&more};
  return wgpu::CreateInstance(&desc);
}

TEST_F(Program, AnInstanceListsTheAdapterThatARequestGivesFirst) {
  const native::Instance lister(reinterpret_cast<native::InstanceBase*>(instance.Get()));
  const wgpu::DawnTogglesDescriptor toggles;
  wgpu::RequestAdapterOptions options{&toggles};
  std::vector<native::Adapter> adapters = lister.EnumerateAdapters(&options);
  ASSERT_FALSE(adapters.empty());
  wgpu::AdapterInfo listed;
  wgpu::AdapterInfo requested;
  ASSERT_TRUE(wgpu::Adapter(adapters[0].Get()).GetInfo(&listed) && adapter.GetInfo(&requested));
  EXPECT_EQ(text(listed.device), text(requested.device));

  device = wgpu::Device::Acquire(adapters[0].CreateDevice());
  adapters.clear();
  EXPECT_EQ(compute(compile(kDouble), {3, 4}), (Words{6, 8}));

  options.backendType = wgpu::BackendType::D3D12;
  EXPECT_TRUE(lister.EnumerateAdapters(&options).empty());
  EXPECT_FALSE(native::Adapter());
  EXPECT_FALSE(native::Instance().EnumerateAdapters().empty());
}

TEST_F(Program, EveryFeatureAndEveryToggleThatWorksIsDescribed) {
  wgpu::SupportedFeatures features;
  adapter.GetFeatures(&features);
  for (const wgpu::FeatureName feature : std::span(features.features, features.featureCount)) {
    const native::FeatureInfo* info = native::GetFeatureInfo(feature);
    ASSERT_TRUE(info && info->name && info->url);
    EXPECT_EQ(text(info->description).find("not offer"), std::string::npos) << info->name;
  }
  using Feature = wgpu::FeatureName;
  for (const auto& [feature, name] :
       {std::pair(Feature::ShaderF16, "shader-f16"),
        {Feature::AtomicVec2uMinMax, "atomic-vec2u-min-max"},
        {Feature::MSAARenderToSingleSampled, "msaa-render-to-single-sampled"},
        {Feature::SharedTextureMemoryD3D11Texture2D, "shared-texture-memory-d3d11-texture-2d"}}) {
    EXPECT_STREQ(native::GetFeatureInfo(feature)->name, name);
  }
  EXPECT_NE(text(native::GetFeatureInfo(wgpu::FeatureName::StaticSamplers)->description)
                .find("not offer"),
            std::string::npos);
  EXPECT_EQ(native::GetFeatureInfo(static_cast<wgpu::FeatureName>(0)), nullptr);

  const native::Instance lister;
  EXPECT_EQ(lister.GetToggleInfo("disable_robustness"), native::AllToggleInfos()[0]);
  EXPECT_EQ(lister.GetToggleInfo("use_dxc"), nullptr);
}

TEST_F(Program, TheTogglesUsedAreThoseThatAreOnAndHaveAnEffect) {
  const char* const names[] = {"disable_robustness", "use_dxc", "disable_workgroup_init"};
  const wgpu::DawnTogglesDescriptor toggles{{nullptr, 3, names, 1, names}};
  ASSERT_EQ(connect({}, {&toggles}), "");
  const std::vector<const char*> used = native::GetTogglesUsed(device.Get());
  EXPECT_EQ(Lines(used.begin(), used.end()), Lines{"disable_workgroup_init"});
  EXPECT_TRUE(native::GetTogglesUsed(adapter).empty());
}

TEST_F(Program, ReducingMemoryFreesWhatIsSpare) {
  ASSERT_EQ(connect(), "");
  const auto spareBytes = [&] {
    WGPUSkuaSpareMemory spare = WGPU_SKUA_SPARE_MEMORY_INIT;
    WGPUSkuaMemoryReport report = WGPU_SKUA_MEMORY_REPORT_INIT;
    report.nextInChain = &spare.chain;
    EXPECT_EQ(wgpuDeviceSkuaGetMemoryReport(device.Get(), 0, &report), WGPUStatus_Success);
    wgpuSkuaMemoryReportFreeMembers(report);
    return spare.compiledBytes;
  };
  compile(kDouble);
  EXPECT_NE(spareBytes(), 0U);
  native::PerformIdleTasks(device);
  EXPECT_FALSE(native::ReduceMemoryUsage(device.Get()));
  EXPECT_EQ(spareBytes(), 0U);
  EXPECT_EQ(compute(compile(kDouble), {3, 4}), (Words{6, 8}));
}

TEST_F(Program, TicksSayWhetherAnythingIsLeft) {
  wgpu::DeviceDescriptor desc;
  desc.SetDeviceLostCallback(wgpu::CallbackMode::AllowProcessEvents, [](auto&, auto, auto) {});
  ASSERT_EQ(connect({}, desc), "");
  const wgpu::Buffer buffer = bufferWith(Words(1 << 20), wgpu::BufferUsage::MapRead);
  bool isMapped = false;
  buffer.MapAsync(wgpu::MapMode::Read, 0, 4, wgpu::CallbackMode::AllowProcessEvents,
                  [&](auto, auto) { isMapped = true; });
  while (native::InstanceProcessEvents(instance.Get())) {
  }
  EXPECT_TRUE(isMapped);

  buffer.Unmap();
  submit([&](auto& encoder) { encoder.ClearBuffer(buffer); });
  while (native::DeviceTick(device.Get())) {
  }
  const wgpu::Future done =
      device.GetQueue().OnSubmittedWorkDone(wgpu::CallbackMode::WaitAnyOnly, [](auto, auto) {});
  EXPECT_EQ(instance.WaitAny(done, 0), wgpu::WaitStatus::Success);

  bool isDelivered = false;
  device.GetQueue().OnSubmittedWorkDone(wgpu::CallbackMode::AllowProcessEvents,
                                        [&](auto, auto) { isDelivered = true; });
  EXPECT_FALSE(isDelivered);
  EXPECT_FALSE(native::DeviceTick(device.Get()));
  EXPECT_TRUE(isDelivered);

  EXPECT_FALSE(native::IsDeviceLost(device.Get()));
  device.Destroy();
  EXPECT_TRUE(native::IsDeviceLost(device.Get()));
}

TEST_F(Program, TheLogGoesToADevicesCallbackOrElseToAnInstances) {
  ASSERT_EQ(connect(), "");
  Lines ofInstance;
  Lines ofDevice;
  wgpu::Instance listener = instanceLoggingTo(ofInstance);
  wgpuBufferUnmap(nullptr);
  device.SetLoggingCallback([&](auto, wgpu::StringView line) { ofDevice.push_back(text(line)); });
  wgpuBufferDestroy(nullptr);
  device = nullptr;
  wgpuTextureDestroy(nullptr);
  listener = nullptr;
  wgpuQuerySetDestroy(nullptr);
  EXPECT_EQ(ofInstance, (Lines{"wgpuBufferUnmap: the handle is null",
                               "wgpuTextureDestroy: the handle is null"}));
  EXPECT_EQ(ofDevice, Lines{"wgpuBufferDestroy: the handle is null"});
}

TEST(Logging, AnInstanceHearsAgainOnceLaterOnesAreGone) {
  Lines first;
  Lines later;
  const wgpu::Instance kept = instanceLoggingTo(first);
  wgpu::Instance second = instanceLoggingTo(later);
  wgpu::Instance third = instanceLoggingTo(later);
  second = nullptr;
  wgpuBufferUnmap(nullptr);
  third = nullptr;
  const wgpu::ShaderSourceWGSL stranger;
  EXPECT_FALSE(instanceLoggingTo(later, &stranger));
  wgpuBufferDestroy(nullptr);
  EXPECT_EQ(first, Lines{"wgpuBufferDestroy: the handle is null"});
  EXPECT_EQ(later.size(), 2U);
}

TEST_F(Program, ADeviceHearsAgainOnceALaterOneIsGoneOrStopsListening) {
  ASSERT_EQ(connect(), "");
  int first = 0;
  int later = 0;
  device.SetLoggingCallback([&](auto, auto) { ++first; });
  auto other = wgpu::Device::Acquire(native::Instance().EnumerateAdapters().at(0).CreateDevice());
  first = 0;
  other.SetLoggingCallback([&](auto, auto) { ++later; });
  wgpuBufferUnmap(nullptr);
  wgpuDeviceSetLoggingCallback(other.Get(), WGPU_LOGGING_CALLBACK_INFO_INIT);
  wgpuBufferUnmap(nullptr);
  other.SetLoggingCallback([&](auto, auto) { ++later; });
  other = nullptr;
  wgpuBufferUnmap(nullptr);
  device = nullptr;
  EXPECT_EQ(std::pair(first, later), std::pair(2, 1));
}

TEST(Logging, ABlocklistThatNamesAFeatureGetsAWarning) {
  Lines lines;
  const char* const name = "buffer_view";
  wgpu::DawnWGSLBlocklist blocklist{{.blocklistedFeatures = &name}};
  EXPECT_TRUE(instanceLoggingTo(lines, &blocklist));
  EXPECT_EQ(lines, Lines{});
  blocklist.blocklistedFeatureCount = 1;
  EXPECT_TRUE(instanceLoggingTo(lines, &blocklist));
  ASSERT_EQ(lines.size(), 1U);
  EXPECT_NE(lines[0].find("WGPUDawnWGSLBlocklist has no effect"), std::string::npos);
}

TEST(Logging, AnInstanceThatCannotBeMadeSaysWhyAndNoMore) {
  Lines lines;
  const wgpu::ShaderSourceWGSL stranger;
  EXPECT_FALSE(instanceLoggingTo(lines, &stranger));
  wgpuBufferUnmap(nullptr);
  ASSERT_EQ(lines.size(), 1U);
  EXPECT_NE(lines[0].find("ShaderSourceWGSL"), std::string::npos);
}

TEST(Procs, OnlyAnotherLibrarysTableIsAnError) {
  Lines lines;
  const wgpu::Instance listener = instanceLoggingTo(lines);
  DawnProcTable procs = native::GetProcs();
  EXPECT_EQ(reinterpret_cast<WGPUProc>(procs.deviceTick), wgpu::GetProcAddress("wgpuDeviceTick"));
  EXPECT_TRUE(wgpu::Instance::Acquire(procs.createInstance(nullptr)));
  EXPECT_EQ(std::memcmp(procs.version, dawnProcGetVersion(), sizeof procs.version), 0);
  dawnProcSetProcs(&procs);
  dawnProcSetProcs(nullptr);
  EXPECT_EQ(lines, Lines{});
  procs.textureViewRelease = [](WGPUTextureView) {};
  dawnProcSetProcs(&procs);
  EXPECT_EQ(lines.size(), 1U);
}

// Dawn has no names for these.
TEST_F(Program, NumbersOf64BitsComeWithSkuasNames) {
  const std::vector features = {wgpu::FeatureName(WGPUFeatureName_SkuaShaderF64),
                                wgpu::FeatureName(WGPUFeatureName_SkuaShaderInt64)};
  for (const wgpu::FeatureName feature : features) {
    if (!adapter.HasFeature(feature)) GTEST_SKIP() << "the adapter lacks 64-bit numbers";
  }
  ASSERT_EQ(connect(features), "");
  const wgpu::ShaderModule module = compile(R"(
    @group(0) @binding(0) var<storage, read_write> n: u64;
    @compute @workgroup_size(1) fn main() { n = u64(f64(n) * 3); })");
  EXPECT_EQ(compute(module, {1, 1}), (Words{3, 3}));
}

TEST(Platform, AProgramCanGiveItsOwnAndUseItsPool) {
  namespace platform = dawn::platform;
  struct Own : platform::Platform {
    std::unique_ptr<platform::WorkerTaskPool> CreateWorkerTaskPool() override {
      return platform::WorkerTaskPool::CreateDawnDefault(2);
    }
  } own;
  native::DawnInstanceDescriptor more;
  more.platform = &own;
  const wgpu::InstanceDescriptor desc{&more};
  EXPECT_FALSE(native::Instance(&desc).EnumerateAdapters().empty());

  const auto pool = own.CreateWorkerTaskPool();
  int count = 0;
  const auto task = pool->PostWorkerTask([](void* n) { ++*static_cast<int*>(n); }, &count);
  task->Wait();
  EXPECT_TRUE(task->IsComplete() && count == 1);
  const auto countToFive = [](void* n) {
    return ++*static_cast<int*>(n) < 5 ? platform::JobStatus::Continue
                                       : platform::JobStatus::Completed;
  };
  pool->PostWorkerJob(countToFive, &count)->Join();
  EXPECT_EQ(count, 5);
}

}  // namespace
}  // namespace program
