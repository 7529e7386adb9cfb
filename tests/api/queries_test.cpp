// Query sets: their rules, and the conversion of timestamps to nanoseconds.

#include <algorithm>
#include "objects.h"

namespace skua::test {
namespace {

using Queries = ObjectTest;
using Ticks = std::vector<uint64_t>;

constexpr auto kOcclusion = WGPUQueryType_Occlusion;
constexpr auto kTimestamp = WGPUQueryType_Timestamp;
constexpr uint32_t kNoQuery = WGPU_QUERY_SET_INDEX_UNDEFINED;
constexpr WGPUBufferUsage kResolvable = Gpu::kStorage | WGPUBufferUsage_QueryResolve;

Ticks resolve(const Gpu& gpu, WGPUQuerySet set, uint32_t first, uint32_t count) {
  const Buffer results = gpu.createBuffer(uint64_t{8} * count, kResolvable);
  const CommandEncoder encoder = gpu.createEncoder();
  wgpuCommandEncoderResolveQuerySet(encoder, set, first, count, results, 0);
  gpu.submit(encoder);
  return gpu.read<uint64_t>(results);
}

TEST_F(Queries, ASetHasUpTo4096OfAKnownType) {
  for (const uint32_t count : {0, 4096}) {
    const QuerySet set = newQuerySet(kOcclusion, count);
    EXPECT_EQ(wgpuQuerySetGetType(set), kOcclusion);
    EXPECT_EQ(wgpuQuerySetGetCount(set), count);
  }
  EXPECT_INVALID("count 4097 exceeds 4096", newQuerySet(kOcclusion, 4097));
  EXPECT_INVALID("type has the unknown value", newQuerySet({}, 1));
  EXPECT_INVALID("need the feature TimestampQuery", newQuerySet(kTimestamp, 1));
}

TEST_F(Queries, OcclusionQueriesNeitherNestNorRepeatNorStayOpen) {
  const QuerySet set = newQuerySet(kOcclusion, 2);
  constexpr int kEnd = -1;
  const std::pair<const char*, std::vector<int>> cases[] = {
      {"query 2 is not among the 2", {2, kEnd}},
      {"no occlusion query has begun", {kEnd}},
      {"BeginOcclusionQuery: the occlusion query 0 has not ended", {0, 1, kEnd, kEnd}},
      {"End: the occlusion query 1 has not ended", {1}},
      {"has written the query 1 already", {1, kEnd, 1, kEnd}}};
  for (const auto& [error, steps] : cases) {
    begin({cleared(targetView)}, nullptr, set);
    for (const int step : steps) {
      step == kEnd ? wgpuRenderPassEncoderEndOcclusionQuery(pass)
                   : wgpuRenderPassEncoderBeginOcclusionQuery(pass, step);
    }
    EXPECT_INVALID(error, end());
  }
  EXPECT_INVALID_IN_PASS("occlusionQuerySet is null",
                         wgpuRenderPassEncoderBeginOcclusionQuery(pass, 0));
}

TEST_F(Queries, AnOcclusionQueryCountsOnlySamplesThatPassAndSeesBundles) {
  const QuerySet set = newQuerySet(kOcclusion, 4096);
  const RenderBundleEncoder recorder = newBundleEncoder();
  wgpuRenderBundleEncoderSetPipeline(recorder, renderPipeline(kPaintWhite));
  wgpuRenderBundleEncoderDraw(recorder, 3, 1, 0, 0);
  const RenderBundle bundle = finishBundle(recorder);
  const WGPURenderBundle raw = bundle;
  begin({cleared(targetView)}, nullptr, set);
  for (const uint32_t width : {0, 1}) {
    wgpuRenderPassEncoderSetScissorRect(pass, 0, 0, width, 1);
    wgpuRenderPassEncoderBeginOcclusionQuery(pass, 4094 + width);
    wgpuRenderPassEncoderExecuteBundles(pass, 1, &raw);
    wgpuRenderPassEncoderEndOcclusionQuery(pass);
  }
  end();
  const Ticks counts = resolve(*this, set, 4094, 2);
  EXPECT_EQ(counts[0], 0U);
  EXPECT_GT(counts[1], 0U);
}

// Queries are reset and saved in runs, so these cross the ends of the words that hold their states.
TEST_F(Queries, EachResolveSeesTheWritesBeforeItAndNoOthers) {
  constexpr uint32_t kCount = 200;
  const QuerySet set = newQuerySet(kOcclusion, kCount);
  const RenderPipeline white = renderPipeline(kPaintWhite);
  std::vector<bool> isHit(kCount);
  std::vector<std::pair<Buffer, std::vector<bool>>> resolves;
  encoder = createEncoder();
  // A workaround keeps from the driver the queries that come before any pipeline.
  const auto write = [&](uint32_t first, uint32_t end, uint32_t hitsOneIn) {
    const WGPURenderPassColorAttachment color = cleared(targetView);
    const WGPURenderPassDescriptor desc{
        .colorAttachmentCount = 1, .colorAttachments = &color, .occlusionQuerySet = set};
    pass = wgpuCommandEncoderBeginRenderPass(encoder, &desc);
    if (hitsOneIn != 0) wgpuRenderPassEncoderSetPipeline(pass, white);
    for (uint32_t i = end; i-- > first;) {
      isHit[i] = hitsOneIn != 0 && i % hitsOneIn == 0;
      wgpuRenderPassEncoderBeginOcclusionQuery(pass, i);
      if (isHit[i]) wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
      wgpuRenderPassEncoderEndOcclusionQuery(pass);
    }
    wgpuRenderPassEncoderEnd(pass);
  };
  const auto resolveRange = [&](uint32_t first, uint32_t end) {
    resolves.emplace_back(createBuffer(uint64_t{8} * (end - first), kResolvable),
                          std::vector(isHit.begin() + first, isHit.begin() + end));
    wgpuCommandEncoderResolveQuerySet(encoder, set, first, end - first, resolves.back().first, 0);
  };
  const auto resolveAll = [&] { resolveRange(0, kCount); };
  write(0, 190, 1);
  submit(encoder);

  encoder = createEncoder();
  resolveAll();
  write(10, 70, 0);
  write(60, 130, 2);
  write(128, 140, 3);
  resolveAll();
  write(0, 64, 5);
  resolveRange(0, 64);
  resolveRange(64, 130);
  resolveRange(60, 65);
  write(63, 129, 7);
  resolveRange(63, 129);
  submit(encoder);

  encoder = createEncoder();
  resolveAll();
  submit(encoder);
  for (const auto& [results, expected] : resolves) {
    const Ticks counts = read<uint64_t>(results);
    EXPECT_EQ(std::vector<bool>(counts.begin(), counts.end()), expected);
  }
}

TEST_F(Queries, EachBrokenRuleOfAResolveIsNamed) {
  const QuerySet set = newQuerySet(kOcclusion, 4, "counts");
  const Buffer results = createBuffer(272, kResolvable);
  const auto run = [&](uint32_t first, uint32_t count, WGPUBuffer to, uint64_t offset) {
    encoder = createEncoder();
    wgpuCommandEncoderResolveQuerySet(encoder, set, first, count, to, offset);
    submit(encoder);
  };
  run(2, 2, results, 256);
  EXPECT_INVALID("0 queries from 4 are not among the 4", run(4, 0, results, 0));
  EXPECT_INVALID("3 queries from 2 are not among the 4", run(2, 3, results, 0));
  EXPECT_INVALID("no multiple of 256", run(0, 1, results, 8));
  EXPECT_INVALID("24 bytes at offset 256", run(0, 3, results, 256));
  EXPECT_INVALID("needs the usage QueryResolve", run(0, 1, createBuffer(8), 0));
  wgpuQuerySetDestroy(set);
  EXPECT_INVALID("query set \"counts\" is destroyed", run(0, 0, results, 0));
}

class Timestamps : public AllFeaturesObjectTest {
 protected:
  void SetUp() override {
    if (!wgpuDeviceHasFeature(device, WGPUFeatureName_TimestampQuery)) {
      GTEST_SKIP() << "the adapter has no timestamps";
    }
  }

  void runPass(const WGPUPassTimestampWrites& writes) {
    const WGPURenderPassColorAttachment color = cleared(targetView);
    begin({.colorAttachmentCount = 1, .colorAttachments = &color, .timestampWrites = &writes});
    end();
  }
};

TEST_F(Timestamps, APassMayWriteEitherEndAlone) {
  const QuerySet set = newQuerySet(kTimestamp, 3);
  runPass({nullptr, set, 2, kNoQuery});
  runPass({nullptr, set, kNoQuery, 0});
  const Ticks times = resolve(*this, set, 0, 3);
  EXPECT_GT(times[2], 0U);
  EXPECT_GE(times[0], times[2]);
  EXPECT_EQ(times[1], 0U);
}

TEST_F(Timestamps, OfManyPassesShareOneResetAndOneCopy) {
  const QuerySet set = newQuerySet(kTimestamp, 200);
  const uint64_t resets = callCount("vkCmdResetQueryPool");
  const uint64_t copies = callCount("vkCmdCopyQueryPoolResults");
  encoder = createEncoder();
  for (uint32_t i = 100; i-- > 0;) {
    const WGPUPassTimestampWrites writes{nullptr, set, 2 * i + 1, 2 * i};
    const WGPUComputePassDescriptor desc{.timestampWrites = &writes};
    wgpuComputePassEncoderEnd(
        ComputePassEncoder(wgpuCommandEncoderBeginComputePass(encoder, &desc)));
  }
  submit(encoder);
  EXPECT_EQ(callCount("vkCmdResetQueryPool") - resets, 1U);
  EXPECT_EQ(callCount("vkCmdCopyQueryPoolResults") - copies, 1U);
  const Ticks times = resolve(*this, set, 0, 200);
  EXPECT_GT(times.back(), 0U);
  EXPECT_TRUE(std::is_sorted(times.rbegin(), times.rend()));
}

TEST_F(Timestamps, OneThatIsWrittenAgainHasTheLaterTime) {
  const QuerySet set = newQuerySet(kTimestamp, 2);
  const Buffer earlier = createBuffer(16, kResolvable);
  encoder = createEncoder();
  for (const uint32_t index : {0, 1}) wgpuCommandEncoderWriteTimestamp(encoder, set, index);
  wgpuCommandEncoderResolveQuerySet(encoder, set, 0, 2, earlier, 0);
  wgpuCommandEncoderClearBuffer(encoder, createBuffer(4 * kMiB), 0, 4 * kMiB);
  for (const uint32_t index : {0, 1, 0}) wgpuCommandEncoderWriteTimestamp(encoder, set, index);
  submit(encoder);
  const Ticks before = read<uint64_t>(earlier);
  const Ticks after = resolve(*this, set, 0, 2);
  EXPECT_LE(before[0], before[1]);
  EXPECT_LT(before[1], after[1]);
  EXPECT_LE(after[1], after[0]);
}

TEST_F(Timestamps, EachBrokenRuleIsNamed) {
  const QuerySet set = newQuerySet(kTimestamp, 2);
  const QuerySet occlusion = newQuerySet(kOcclusion, 2);
  EXPECT_INVALID("must differ", runPass({nullptr, set, 1, 1}));
  EXPECT_INVALID("one must be set", runPass({nullptr, set, kNoQuery, kNoQuery}));
  EXPECT_INVALID("query 2 is not among the 2", runPass({nullptr, set, 0, 2}));
  EXPECT_INVALID("querySet is null", runPass({nullptr, nullptr, 0, 1}));
  EXPECT_INVALID("has Occlusion queries, not Timestamp", runPass({nullptr, occlusion, 0, 1}));
  EXPECT_INVALID("has Timestamp queries", begin({cleared(targetView)}, nullptr, set); end());
  encoder = createEncoder();
  wgpuCommandEncoderWriteTimestamp(encoder, set, 2);
  EXPECT_INVALID("query 2 is not among the 2", finish(encoder));
  wgpuQuerySetDestroy(set);
  EXPECT_INVALID("is destroyed", runPass({nullptr, set, kNoQuery, 0}));
}

// A clock that ticks every 52.25 ns, and whose query i reads kReadings[i].
constexpr uint64_t kReadings[] = {4, 0xFFFFFFFC, 0x0123456789ABC0};

void getSlowClock(VkPhysicalDevice physical, VkPhysicalDeviceProperties* properties) {
  DRIVER_ENTRY(vkGetPhysicalDeviceProperties)(physical, properties);
  properties->limits.timestampPeriod = 52.25;
}

void copyReadings(VkCommandBuffer commands, VkQueryPool, uint32_t first, uint32_t count,
                  VkBuffer buffer, VkDeviceSize offset, VkDeviceSize stride, VkQueryResultFlags) {
  DRIVER_ENTRY(vkCmdUpdateBuffer)(commands, buffer, offset, count * stride, &kReadings[first]);
}

TEST_F(Timestamps, TicksAreConvertedToNanosecondsInSixtyFourBits) {
  const Replacement properties("vkGetPhysicalDeviceProperties", getSlowClock);
  const Replacement results("vkCmdCopyQueryPoolResults", copyReadings);
  const Gpu slow({.allFeatures = true, .instance = createInstance()});
  const WGPUQuerySetDescriptor desc{.type = kTimestamp, .count = 3};
  const QuerySet set = wgpuDeviceCreateQuerySet(slow.device, &desc);
  const CommandEncoder writer = slow.createEncoder();
  Ticks expected;
  for (uint32_t i = 0; i < 3; ++i) {
    wgpuCommandEncoderWriteTimestamp(writer, set, i);
    expected.push_back(kReadings[i] / 4 * 209);
  }
  slow.submit(writer);
  EXPECT_EQ(resolve(slow, set, 0, 3), expected);
  EXPECT_EQ(resolve(slow, set, 2, 1), Ticks{expected[2]});
}

}  // namespace
}  // namespace skua::test
