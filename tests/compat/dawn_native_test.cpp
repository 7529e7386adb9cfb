// dawn/native/DawnNative.h and dawn/dawn_proc.h, in libwebgpu_dawn.

#include <dawn/dawn_proc.h>
#include <dawn/native/DawnNative.h>

#include "program.h"

namespace program {
namespace {

namespace native = dawn::native;

using Lines = std::vector<std::string>;

// Adds the errors that are logged to `lines`, for as long as the instance is held.
wgpu::Instance instanceLoggingTo(Lines& lines, const wgpu::ChainedStruct* next = nullptr) {
  native::DawnInstanceDescriptor more;
  more.nextInChain = next;
  more.backendValidationLevel = native::BackendValidationLevel::Full;
  more.SetLoggingCallback(
      [](wgpu::LoggingType type, wgpu::StringView line, Lines* to) {
        if (type == wgpu::LoggingType::Error) to->push_back(text(line));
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
  EXPECT_STREQ(native::GetFeatureInfo(wgpu::FeatureName::ShaderF16)->name, "shader-f16");
  EXPECT_NE(text(native::GetFeatureInfo(wgpu::FeatureName::StaticSamplers)->description)
                .find("not offer"),
            std::string::npos);
  EXPECT_EQ(native::GetFeatureInfo(static_cast<wgpu::FeatureName>(0)), nullptr);

  const native::Instance lister;
  EXPECT_EQ(lister.GetToggleInfo("disable_robustness"), native::AllToggleInfos()[0]);
  EXPECT_EQ(lister.GetToggleInfo("use_dxc"), nullptr);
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

}  // namespace
}  // namespace program
