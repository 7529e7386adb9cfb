// webgpu_cpp.h, as C++17.

#include <skua/skua.h>

#include <array>

#include "program.h"

namespace program {
namespace {

using Usage = wgpu::BufferUsage;

static_assert(sizeof(wgpu::Buffer) == sizeof(WGPUBuffer));
static_assert(static_cast<uint32_t>(wgpu::TextureDimension::e3D) == WGPUTextureDimension_3D);
static_assert((kCopies & Usage::CopySrc) && !(kCopies & Usage::Index));
static_assert((kCopies & ~Usage::CopySrc) == Usage::CopyDst && (kCopies & Usage::Index) == 0);
static_assert(((kCopies & Usage::CopySrc) | Usage::Index) == (Usage::CopySrc ^ Usage::Index));
static_assert(wgpu::OptionalBool(std::nullopt) == wgpu::OptionalBool::Undefined);
static_assert(std::optional<bool>(wgpu::OptionalBool(false).operator std::optional<bool>()) ==
              false);
static_assert(wgpu::StringView().IsUndefined() && !wgpu::StringView("").IsUndefined());
static_assert(std::string_view(wgpu::StringView("abc", 2)) == "ab");

TEST(Structs, StartWithTheDefaultsOfCAndLieAsItsDo) {
  const wgpu::SamplerDescriptor sampler;
  const WGPUSamplerDescriptor& asC = sampler;
  EXPECT_EQ(asC.lodMaxClamp, 32);
  EXPECT_EQ(asC.maxAnisotropy, 1);
  EXPECT_EQ(asC.label.length, WGPU_STRLEN);

  const wgpu::BindGroupLayoutEntry entry;
  EXPECT_EQ(entry.buffer.type, wgpu::BufferBindingType::BindingNotUsed);
  EXPECT_EQ(wgpu::BufferBindingLayout().type, wgpu::BufferBindingType::Undefined);

  const wgpu::ShaderSourceSPIRV source{{nullptr, 7, nullptr}};
  const WGPUShaderSourceSPIRV& chained = source;
  EXPECT_EQ(chained.chain.sType, WGPUSType_ShaderSourceSPIRV);
  EXPECT_EQ(chained.codeSize, 7U);
}

TEST_F(Program, ComputesAndDraws) {
  ASSERT_EQ(connect(), "");
  EXPECT_EQ(compute(compile(kDouble), {3, 4}), (Words{6, 8}));
  EXPECT_EQ(read(paint([](auto& pass) { pass.Draw(2); })), (Words{kWhite, kWhite, 0, 0}));
}

TEST_F(Program, HandlesOwnOneReferenceEach) {
  ASSERT_EQ(connect(), "");
  const auto liveSamplers = [&] {
    WGPUSkuaMemoryReport report = WGPU_SKUA_MEMORY_REPORT_INIT;
    wgpuDeviceSkuaGetMemoryReport(device.Get(), 0, &report);
    const uint64_t count = report.tallies[WGPUSkuaObjectType_Sampler - 1].count;
    wgpuSkuaMemoryReportFreeMembers(report);
    return count;
  };
  wgpu::Sampler first = device.CreateSampler();
  wgpu::Sampler copy = first;
  wgpu::Sampler fromC = first.Get();
  wgpu::Sampler& same = copy;
  copy = same;
  copy = std::move(same);
  first = device.CreateSampler();
  fromC = nullptr;
  EXPECT_EQ(liveSamplers(), 2U);
  copy = wgpu::Sampler::Acquire(first.MoveToCHandle());
  EXPECT_TRUE(first == nullptr && copy != nullptr);
  EXPECT_EQ(liveSamplers(), 1U);
  copy = {};
  EXPECT_EQ(liveSamplers(), 0U);
}

TEST_F(Program, AnOutputOwnsItsMembersAndCanBeMovedAndFilledAgain) {
  wgpu::AdapterInfo info;
  ASSERT_TRUE(adapter.GetInfo(&info));
  const std::string name = text(info.device);
  EXPECT_FALSE(name.empty());
  EXPECT_EQ(adapter.GetInfo(&info), wgpu::Status::Success);
  const wgpu::AdapterInfo moved = std::move(info);
  EXPECT_EQ(text(moved.device), name);

  wgpu::CompatibilityModeLimits perStage;
  wgpu::Limits limits;
  limits.nextInChain = &perStage;
  ASSERT_TRUE(adapter.GetLimits(&limits));
  EXPECT_EQ(perStage.maxStorageBuffersInVertexStage, limits.maxStorageBuffersPerShaderStage);
}

void countCall(wgpu::QueueWorkDoneStatus, wgpu::StringView, int* calls) { ++*calls; }

TEST_F(Program, ACallbackIsAnyCallableAndIsFreedAfterItsCall) {
  ASSERT_EQ(connect(), "");
  const wgpu::Queue queue = device.GetQueue();
  constexpr auto kLater = wgpu::CallbackMode::AllowProcessEvents;
  int calls = 0;
  const auto owned = std::make_shared<int>(10);
  queue.OnSubmittedWorkDone(kLater, countCall, &calls);
  queue.OnSubmittedWorkDone(
      kLater, [](auto, const char* message, int* n) { *n += !*message; }, &calls);
  queue.OnSubmittedWorkDone(kLater, [&calls, owned](auto, auto) { calls += *owned; });
  queue.OnSubmittedWorkDone(
      kLater, [&calls, only = std::make_unique<int>(100)](auto, auto) mutable { calls += *only; });
  EXPECT_EQ(owned.use_count(), 2);
  instance.ProcessEvents();
  EXPECT_EQ(calls, 112);
  EXPECT_EQ(owned.use_count(), 1);

  const auto small = [&calls, this] { return device ? calls : 0; };
  static_assert(wgpu::detail::Packed<std::decay_t<decltype(small)>>::kIsInline);
}

TEST_F(Program, TheLostCallbackSeesItsDevice) {
  WGPUDevice seen = nullptr;
  wgpu::DeviceDescriptor desc;
  desc.SetDeviceLostCallback(kAtOnce,
                             [&](const wgpu::Device& lost, auto, auto) { seen = lost.Get(); });
  ASSERT_EQ(connect({}, desc), "");
  device.Destroy();
  EXPECT_EQ(seen, device.Get());
}

}  // namespace
}  // namespace program
