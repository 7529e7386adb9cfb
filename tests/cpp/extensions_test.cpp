// Skua's extensions as methods, structs and enum values of webgpu_cpp.h, with no name from C.

#ifndef _WIN32
#include <poll.h>
#endif

// Programs that multiply matrices often have these macros, so no header may use their names.
#define M 1
#define N 2
#define K 3
#include <webgpu/webgpu_cpp.h>
#undef M
#undef N
#undef K

#include "program.h"

namespace program {
namespace {

using Usage = wgpu::BufferUsage;

TEST_F(Program, AMultiDrawTakesItsCountFromABufferIfItHasOne) {
  ASSERT_EQ(connect({wgpu::FeatureName::SkuaMultiDrawIndirect}), "");
  const wgpu::Buffer draws = bufferWith({1, 1, 0, 0, 1, 1, 3, 0}, Usage::Indirect);
  const wgpu::Buffer count = bufferWith({1}, Usage::Indirect);
  EXPECT_EQ(read(paint([&](auto& pass) { pass.SkuaMultiDrawIndirect(draws, 0, 2); })),
            (Words{kWhite, 0, 0, kWhite}));
  EXPECT_EQ(read(paint([&](auto& pass) { pass.SkuaMultiDrawIndirect(draws, 0, 2, count); })),
            (Words{kWhite, 0, 0, 0}));
}

TEST_F(Program, AChainedStructSetsItsOwnType) {
  ASSERT_EQ(connect({wgpu::FeatureName::SkuaPolygonModes}), "");
  const wgpu::SkuaPolygonState points{{nullptr, wgpu::SkuaPolygonMode::Point}};
  EXPECT_EQ(read(paint([](auto& pass) { pass.Draw(3); },
                       {&points, wgpu::PrimitiveTopology::TriangleList})),
            (Words{kWhite, kWhite, kWhite, 0}));
}

TEST_F(Program, ATextureIsClearedWholeOrInPart) {
  ASSERT_EQ(connect(), "");
  const wgpu::Texture row = paint([](auto& pass) { pass.Draw(4); });
  wgpu::SkuaSubresourceRange range;
  range.baseMipLevel = 2;
  EXPECT_NE(errorOf([&] { submit([&](auto& encoder) { encoder.SkuaClearTexture(row, &range); }); }),
            "");
  EXPECT_EQ(read(row), Words(4, kWhite));
  submit([&](auto& encoder) { encoder.SkuaClearTexture(row); });
  EXPECT_EQ(read(row), Words(4, 0));
}

TEST_F(Program, AReusableCommandBufferRunsAtEachSubmit) {
  ASSERT_EQ(connect(), "");
  const wgpu::Buffer source = bufferWith({1}, Usage::CopySrc | Usage::CopyDst);
  const wgpu::Buffer copy = bufferWith({0}, Usage::CopySrc | Usage::CopyDst);
  const wgpu::CommandEncoder encoder = device.CreateCommandEncoder();
  encoder.CopyBufferToBuffer(source, 0, copy, 0, 4);
  const wgpu::SkuaCommandBufferReuse reuse{{nullptr, true}};
  const wgpu::CommandBufferDescriptor desc{&reuse};
  const wgpu::CommandBuffer commands = encoder.Finish(&desc);
  for (const uint32_t value : {7U, 8U}) {
    device.GetQueue().WriteBuffer(source, 0, &value, sizeof value);
    device.GetQueue().Submit(1, &commands);
    EXPECT_EQ(read(copy), Words{value});
  }
}

TEST_F(Program, TheAdaptersInfoFillsInItsMatrixProducts) {
  if (!adapter.HasFeature(wgpu::FeatureName::SkuaSubgroupMatrix)) {
    GTEST_SKIP() << "the adapter has no subgroup matrices";
  }
  wgpu::SkuaSubgroupMatrixConfigs list;
  wgpu::AdapterInfo info;
  info.nextInChain = &list;
  ASSERT_TRUE(adapter.GetInfo(&info));
  ASSERT_GT(list.configCount, 0U);
  EXPECT_GT(list.configs[0].sizeK, 0U);
  ASSERT_EQ(connect({wgpu::FeatureName::SkuaSubgroupMatrix}), "");
  EXPECT_TRUE(device.HasFeature(wgpu::FeatureName::Subgroups));
}

TEST_F(Program, TheMemoryReportOwnsItsListsAndFillsItsExtension) {
  ASSERT_EQ(connect(), "");
  const wgpu::Buffer buffer = bufferWith(Words(1024), Usage::Storage);
  buffer.SetLabel("words");
  wgpu::SkuaSpareMemory spare;
  spare.totalBytes = UINT64_MAX;
  wgpu::SkuaMemoryReport report;
  report.nextInChain = &spare;
  ASSERT_TRUE(device.SkuaGetMemoryReport(8, &report));
  EXPECT_EQ(report.budgetBytes, wgpu::kSkuaNoMemoryBudget);
  EXPECT_LT(spare.totalBytes, UINT64_MAX);

  device.SkuaSetMemoryBudget(1 << 20);
  ASSERT_TRUE(device.SkuaGetMemoryReport(8, &report));
  const wgpu::SkuaMemoryReport moved = std::move(report);
  EXPECT_EQ(moved.budgetBytes, 1U << 20);
  ASSERT_EQ(moved.resourceCount, 1U);
  EXPECT_EQ(moved.resources[0].type, wgpu::SkuaObjectType::Buffer);
  EXPECT_EQ(text(moved.resources[0].label), "words");
}

#ifndef _WIN32
TEST_F(Program, AReadyFutureRaisesTheDescriptor) {
  const wgpu::Future future = instance.SkuaCreateUserFuture(
      wgpu::CallbackMode::AllowProcessEvents, [](wgpu::SkuaUserFutureStatus, wgpu::StringView) {});
  pollfd events{instance.SkuaGetEventFD(), POLLIN, 0};
  EXPECT_EQ(poll(&events, 1, 0), 0);
  EXPECT_TRUE(instance.SkuaCompleteUserFuture(future));
  EXPECT_EQ(poll(&events, 1, 0), 1);
  instance.ProcessEvents();
}
#endif

TEST_F(Program, AUserFutureCallsACallableAndWakesTheLoop) {
  std::vector<wgpu::SkuaUserFutureStatus> statuses;
  const wgpu::Future future = instance.SkuaCreateUserFuture(
      wgpu::CallbackMode::AllowProcessEvents,
      [&](wgpu::SkuaUserFutureStatus status, wgpu::StringView) { statuses.push_back(status); });
  int wakes = 0;
  const uint64_t id = instance.SkuaAddWakeCallback([](int* count) { ++*count; }, &wakes);
  EXPECT_EQ(wakes, 0);
  EXPECT_TRUE(instance.SkuaCompleteUserFuture(future));
  EXPECT_EQ(wakes, 1);
  EXPECT_TRUE(instance.SkuaRemoveWakeCallback(id));
  instance.ProcessEvents();
  EXPECT_EQ(statuses, std::vector{wgpu::SkuaUserFutureStatus::Success});
  EXPECT_FALSE(instance.SkuaCompleteUserFuture(future));
}

TEST(Log, GoesToACallableUntilItIsTakenAway) {
  const auto createFaultyInstance = [] {
    const wgpu::SkuaLenienceOptions options{{nullptr, ~wgpu::SkuaLenience::WGSL}};
    const wgpu::InstanceDescriptor desc{&options};
    EXPECT_FALSE(wgpu::CreateInstance(&desc));
  };
  std::string lines;
  wgpu::SkuaSetLogLevel(wgpu::SkuaLogLevel::Warning);
  wgpu::SkuaSetLogCallback(
      [](wgpu::SkuaLogLevel, wgpu::StringView message, std::string* to) { *to += text(message); },
      &lines);
  createFaultyInstance();
  EXPECT_NE(lines.find("unknown bits"), lines.npos) << lines;

  lines.clear();
  wgpu::SkuaSetLogCallback(nullptr);
  createFaultyInstance();
  EXPECT_EQ(lines, "");
}

}  // namespace
}  // namespace program
