// What skua.h adds to drawing, textures and queries.

#include <algorithm>
#include "objects.h"

namespace skua::test {
namespace {

using Counts = std::vector<uint64_t>;

constexpr WGPUBufferUsage kIndirect = WGPUBufferUsage_Indirect | WGPUBufferUsage_CopyDst;

// ---- Multi-draws ----

// Vertex n is a point in pixel n of the target.
class MultiDraws : public ObjectTest {
 protected:
  explicit MultiDraws(const Gpu& gpu = shared(true)) : ObjectTest(gpu) {}

  void beginPoints() {
    begin();
    wgpuRenderPassEncoderSetPipeline(pass, points);
  }

  const RenderPipeline points =
      renderPipeline(R"(
    @vertex fn place(@builtin(vertex_index) n: u32) -> @builtin(position) vec4f {
      return vec4f(f32(n) / 2 - 0.75, 0, 0, 1);
    }
    @fragment fn white() -> @location(0) vec4f { return vec4f(1); })",
                     {.primitive = {.topology = WGPUPrimitiveTopology_PointList}});
};

TEST_F(MultiDraws, TheCountIsTheLesserOfTheBuffersAndTheMaximum) {
  const Buffer draws = bufferWith({9, 1, 1, 3, 0, 1, 1, 0, 0, 1, 1, 1, 0}, kIndirect);
  const Buffer counts = bufferWith({0, 1, UINT32_MAX}, kIndirect);
  const auto draw = [&](uint32_t most, WGPUBuffer count, uint64_t offset) {
    beginPoints();
    wgpuRenderPassEncoderSkuaMultiDrawIndirect(pass, draws, 4, most, count, offset);
    end();
    return pixels();
  };
  EXPECT_EQ(draw(3, nullptr, 0), (Words{kWhite, kWhite, 0, kWhite}));
  EXPECT_EQ(draw(3, counts, 0), Words(4));
  EXPECT_EQ(draw(3, counts, 4), (Words{0, 0, 0, kWhite}));
  EXPECT_EQ(draw(2, counts, 8), (Words{kWhite, 0, 0, kWhite}));
  EXPECT_EQ(draw(0, counts, 8), Words(4));
}

TEST_F(MultiDraws, ACountDoesNotLimitLaterDraws) {
  const Buffer draws = bufferWith({1, 1, 0, 0, 1, 1, 1, 0, 1, 1, 2, 0, 1, 1, 3, 0}, kIndirect);
  const Buffer counts = bufferWith({0, 1}, kIndirect);
  for (const uint32_t count : {0, 1}) {
    beginPoints();
    wgpuRenderPassEncoderSkuaMultiDrawIndirect(pass, draws, 0, 2, counts, 4 * uint64_t{count});
    wgpuRenderPassEncoderDrawIndirect(pass, draws, 32);
    wgpuRenderPassEncoderDrawIndirect(pass, draws, 48);
    end();
    EXPECT_EQ(pixels(), (Words{count * kWhite, 0, kWhite, kWhite}));
  }
}

TEST_F(MultiDraws, IndexedOnesPastTheBoundIndicesDoNothing) {
  const Buffer indices = bufferWith({0, 3, 2, 1, 0}, WGPUBufferUsage_Index);
  Words arguments(5 * 200);
  const Words last = {1, 1, 0, 0, 0, 2, 1, 2, 0, 0, 1, 1, UINT32_MAX, 0, 0, 1, 1, 1, 0, 0};
  std::copy(last.begin(), last.end(), arguments.end() - std::ssize(last));
  const Buffer draws = bufferWith(arguments, kIndirect);
  beginPoints();
  wgpuRenderPassEncoderSetIndexBuffer(pass, indices, WGPUIndexFormat_Uint32, 4, 12);
  wgpuRenderPassEncoderSkuaMultiDrawIndexedIndirect(pass, draws, 0, 200, nullptr, 0);
  end();
  EXPECT_EQ(pixels(), (Words{0, 0, kWhite, kWhite}));
}

TEST_F(MultiDraws, TheirBuffersMustHoldThem) {
  const Buffer draws = createBuffer(32, kIndirect);
  const auto draw = [&](uint32_t most, WGPUBuffer count, uint64_t offset) {
    beginPoints();
    wgpuRenderPassEncoderSkuaMultiDrawIndirect(pass, draws, 0, most, count, offset);
    end();
  };
  EXPECT_INVALID("48 bytes at offset 0 do not fit", draw(3, nullptr, 0));
  EXPECT_INVALID("exceeds 1048576", draw(UINT32_MAX, nullptr, 0));
  EXPECT_INVALID("the count: 4 bytes at offset 32", draw(2, draws, 32));
  EXPECT_INVALID("needs the usage Indirect", draw(2, createBuffer(4), 0));
}

Gpu deviceWithOnly(WGPUFeatureName feature) {
  Gpu gpu = Gpu::shared();
  gpu.adapter = requestAdapter(gpu.instance);
  gpu.device =
      requestDevice(gpu.adapter, {.requiredFeatureCount = 1, .requiredFeatures = &feature});
  gpu.queue = wgpuDeviceGetQueue(gpu.device);
  return gpu;
}

class MultiDrawsAlone : public MultiDraws {
 protected:
  MultiDrawsAlone() : MultiDraws(deviceWithOnly(WGPUFeatureName_SkuaMultiDrawIndirect)) {}
};

TEST_F(MultiDrawsAlone, OneWithAFirstInstanceDoesNothing) {
  beginPoints();
  wgpuRenderPassEncoderSkuaMultiDrawIndirect(pass, bufferWith({1, 1, 0, 1, 1, 1, 1, 0}, kIndirect),
                                             0, 2, nullptr, 0);
  end();
  EXPECT_EQ(pixels(), (Words{0, kWhite, 0, 0}));
}

// ---- Queries ----

class ExtraQueries : public AllFeaturesObjectTest {
 protected:
  QuerySet newStatistics(WGPUSkuaStatistic statistics, uint32_t count) const {
    WGPUSkuaQuerySetStatistics wanted{{nullptr, WGPUSType_SkuaQuerySetStatistics}, statistics};
    const WGPUQuerySetDescriptor desc{
        &wanted.chain, {}, WGPUQueryType_SkuaPipelineStatistics, count};
    return wgpuDeviceCreateQuerySet(device, &desc);
  }

  // Debian's lavapipe lacks them, and must then refuse them.
  bool refusesStatistics() const {
    if (wgpuDeviceHasFeature(device, WGPUFeatureName_SkuaPipelineStatistics)) return false;
    EXPECT_INVALID("need the feature", newStatistics(WGPUSkuaStatistic_ClipperInvocations, 1));
    return true;
  }

  Counts resolve(WGPUQuerySet set, uint32_t first, uint32_t count, uint32_t values = 1) const {
    const Buffer results =
        createBuffer(uint64_t{8} * count * values, kStorage | WGPUBufferUsage_QueryResolve);
    const CommandEncoder resolver = createEncoder();
    wgpuCommandEncoderResolveQuerySet(resolver, set, first, count, results, 0);
    submit(resolver);
    return read<uint64_t>(results);
  }

  const ComputePipeline idle = computePipeline("@compute @workgroup_size(5) fn main() {}");
};

TEST_F(ExtraQueries, StatisticsCountWhatLiesBetweenTheirBeginningAndEnd) {
  if (refusesStatistics()) return;
  const QuerySet set = newStatistics(
      WGPUSkuaStatistic_VertexShaderInvocations | WGPUSkuaStatistic_ComputeShaderInvocations, 4);
  begin();
  wgpuRenderPassEncoderSkuaBeginStatisticsQuery(pass, set, 1);
  wgpuRenderPassEncoderSetPipeline(pass, renderPipeline(kPaintWhite));
  wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
  wgpuRenderPassEncoderSkuaEndStatisticsQuery(pass);
  wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
  wgpuRenderPassEncoderEnd(pass);

  const ComputePassEncoder compute = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
  wgpuComputePassEncoderSetPipeline(compute, idle);
  wgpuComputePassEncoderDispatchWorkgroups(compute, 1, 1, 1);
  wgpuComputePassEncoderSkuaBeginStatisticsQuery(compute, set, 3);
  wgpuComputePassEncoderDispatchWorkgroups(compute, 2, 3, 1);
  wgpuComputePassEncoderSkuaEndStatisticsQuery(compute);
  wgpuComputePassEncoderEnd(compute);
  submit(encoder);
  EXPECT_EQ(resolve(set, 1, 3, 2), (Counts{3, 0, 0, 0, 0, 30}));
}

// This order of commands crashes lavapipe 22.3.
TEST_F(ExtraQueries, StatisticsMayBeginAfterConstantsWerePushedAndBeforeAnyRenderPipeline) {
  if (refusesStatistics()) return;
  const QuerySet set = newStatistics(WGPUSkuaStatistic_ComputeShaderInvocations, 1);
  const Buffer arguments = bufferWith({2, 1, 1}, kIndirect);
  encoder = createEncoder();
  const ComputePassEncoder compute = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
  wgpuComputePassEncoderSetPipeline(compute, idle);
  wgpuComputePassEncoderDispatchWorkgroupsIndirect(compute, arguments, 0);
  wgpuComputePassEncoderSkuaBeginStatisticsQuery(compute, set, 0);
  wgpuComputePassEncoderDispatchWorkgroupsIndirect(compute, arguments, 0);
  wgpuComputePassEncoderSkuaEndStatisticsQuery(compute);
  wgpuComputePassEncoderEnd(compute);
  submit(encoder);
  EXPECT_EQ(resolve(set, 0, 1), Counts{10 + 1}) << "the check of the arguments counts too";
}

TEST_F(ExtraQueries, StatisticsNeitherNestNorRepeatNorStayOpen) {
  if (refusesStatistics()) return;
  EXPECT_INVALID("are empty or have unknown bits", newStatistics(0, 1));
  EXPECT_INVALID("are empty or have unknown bits", newStatistics(0x20, 1));
  EXPECT_INVALID("go together", newQuerySet(WGPUQueryType_SkuaPipelineStatistics, 1));
  const QuerySet set = newStatistics(WGPUSkuaStatistic_ClipperInvocations, 2);
  const auto open = [&](uint32_t index) {
    wgpuRenderPassEncoderSkuaBeginStatisticsQuery(pass, set, index);
  };
  const auto close = [&] { wgpuRenderPassEncoderSkuaEndStatisticsQuery(pass); };
  EXPECT_INVALID_IN_PASS("no statistics query has begun", close());
  EXPECT_INVALID_IN_PASS("End: the statistics query 1 has not ended", open(1));
  EXPECT_INVALID_IN_PASS("Query: the statistics query 0 has not ended", open(0); open(1));
  EXPECT_INVALID_IN_PASS("the query 1 of a set twice", open(1); close(); open(1); close());
  EXPECT_INVALID_IN_PASS("query 2 is not among the 2", open(2));
  EXPECT_INVALID_IN_PASS("not Timestamp", wgpuRenderPassEncoderSkuaWriteTimestamp(pass, set, 0));
}

TEST_F(ExtraQueries, TimestampsInsidePassesAreWrittenInOrder) {
  const QuerySet set = newQuerySet(WGPUQueryType_Timestamp, 4);
  begin();
  wgpuRenderPassEncoderSkuaWriteTimestamp(pass, set, 2);
  wgpuRenderPassEncoderEnd(pass);
  const ComputePassEncoder compute = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
  wgpuComputePassEncoderSetPipeline(compute, idle);
  for (const uint32_t index : {1, 0}) {
    wgpuComputePassEncoderDispatchWorkgroups(compute, 1, 1, 1);
    wgpuComputePassEncoderSkuaWriteTimestamp(compute, set, index);
  }
  wgpuComputePassEncoderEnd(compute);
  submit(encoder);
  const Counts times = resolve(set, 0, 4);
  EXPECT_EQ(times[3], 0U);
  EXPECT_GT(times[2], 0U);
  EXPECT_GE(times[1], times[2]);
  EXPECT_GE(times[0], times[1]);
}

// ---- Textures, samplers and polygons ----

using Extras = AllFeaturesObjectTest;
using PlainDevice = ObjectTest;

TEST_F(PlainDevice, AClearZeroesJustItsRangeAndKeepsItsPlaceAmongCopies) {
  const Texture texture = newTexture({.size = {2, 1, 3}, .mipLevelCount = 2});
  writeTexture(texture, sequence(6, 1).data());
  writeTexture(texture, sequence(3, 7).data(), {.mip = 1});
  const Buffer copies = createBuffer(8);
  const auto copyOut = [&](uint64_t offset) {
    const WGPUTexelCopyTextureInfo from{.texture = texture, .origin = {0, 0, 1}};
    const WGPUTexelCopyBufferInfo to{{offset, 256, 1}, copies};
    const WGPUExtent3D texel{1, 1, 1};
    wgpuCommandEncoderCopyTextureToBuffer(encoder, &from, &to, &texel);
  };
  encoder = createEncoder();
  copyOut(0);
  const WGPUSkuaSubresourceRange range{{}, 0, 1, 1, WGPU_ARRAY_LAYER_COUNT_UNDEFINED};
  wgpuCommandEncoderSkuaClearTexture(encoder, texture, &range);
  copyOut(4);
  submit(encoder);
  EXPECT_EQ(read(copies), (Words{3, 0}));
  EXPECT_EQ(as<uint32_t>(readTexture(texture)), (Words{1, 2, 0, 0, 0, 0}));
  EXPECT_EQ(as<uint32_t>(readTexture(texture, {.mip = 1})), sequence(3, 7));

  const auto clear = [&](const WGPUSkuaSubresourceRange* part) {
    encoder = createEncoder();
    wgpuCommandEncoderSkuaClearTexture(encoder, texture, part);
    submit(encoder);
  };
  clear(nullptr);
  EXPECT_EQ(as<uint32_t>(readTexture(texture, {.mip = 1})), Words(3));
  const WGPUSkuaSubresourceRange tooDeep{{}, 1, 2, 0, 1};
  const WGPUSkuaSubresourceRange ofDepth{WGPUTextureAspect_DepthOnly, 0, 1, 0, 1};
  EXPECT_INVALID("2 mip levels from 1 are not among the 2", clear(&tooDeep));
  EXPECT_INVALID("has no aspect DepthOnly", clear(&ofDepth));
}

const std::string kSamplerAndTexture = R"(
  @group(0) @binding(1) var s: sampler;
  @group(0) @binding(2) var t: texture_2d<f32>;)";

TEST_F(PlainDevice, ABorderHasItsColour) {
  const Texture red = newTexture({.size = {1, 1, 1}});
  writeTexture(red, Words{0xFF0000FF}.data());
  const auto sample = [&](WGPUSkuaBorderColor color, const std::string& u) {
    WGPUSkuaSamplerBorder border{{nullptr, WGPUSType_SkuaSamplerBorder}, color};
    const Sampler sampler = newSampler({.nextInChain = &border.chain,
                                        .addressModeU = WGPUAddressMode_SkuaClampToBorder,
                                        .maxAnisotropy = 1});
    return evaluate(kSamplerAndTexture, "textureSampleLevel(t, s, vec2f(" + u + ", 0.5), 0)",
                    {sampler, viewOf(red)});
  };
  using Color = std::vector<float>;
  EXPECT_EQ(sample(WGPUSkuaBorderColor_OpaqueWhite, "0.5"), (Color{1, 0, 0, 1}));
  EXPECT_EQ(sample(WGPUSkuaBorderColor_OpaqueWhite, "2"), (Color{1, 1, 1, 1}));
  EXPECT_EQ(sample(WGPUSkuaBorderColor_OpaqueBlack, "2"), (Color{0, 0, 0, 1}));
  EXPECT_EQ(sample(WGPUSkuaBorderColor_TransparentBlack, "-1"), Color(4));
  EXPECT_INVALID("color has the unknown value", sample({}, "2"));
}

TEST_F(Extras, SixteenBitNormalisedFormatsAreFiltered) {
  const Texture texture = newTexture({.size = {2, 1, 1}, .format = WGPUTextureFormat_R16Unorm});
  writeTexture(texture, Words{0xFFFF0000}.data(), {.blockBytes = 2});
  const Sampler linear = newSampler(
      {.magFilter = WGPUFilterMode_Linear, .minFilter = WGPUFilterMode_Linear, .maxAnisotropy = 1});
  EXPECT_NEAR(evaluate(kSamplerAndTexture, "textureSampleLevel(t, s, vec2f(0.5), 0)",
                       {linear, viewOf(texture)})[0],
              0.5, 0.01);
}

// How many of 16 x 16 pixels a triangle with its corners in three of them paints.
size_t paintedWith(const Gpu& gpu, WGPUSkuaPolygonMode mode) {
  WGPUSkuaPolygonState polygon{{nullptr, WGPUSType_SkuaPolygonState}, mode};
  const RenderPipeline pipeline =
      gpu.renderPipeline(R"(
    @vertex fn place(@builtin(vertex_index) n: u32) -> @builtin(position) vec4f {
      return vec4f((vec2f(vec2(n & 1, n >> 1)) * 2 - 1) * 13 / 16, 0, 1);
    }
    @fragment fn white() -> @location(0) vec4f { return vec4f(1); })",
                         {.primitive = {.nextInChain = &polygon.chain}});
  const Texture texture = gpu.createTexture({16, 16, 1});
  const CommandEncoder encoder = gpu.createEncoder();
  const RenderPassEncoder pass =
      Gpu::beginRenderPass(encoder, {Gpu::cleared(Gpu::viewOf(texture))});
  wgpuRenderPassEncoderSetPipeline(pass, pipeline);
  wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
  wgpuRenderPassEncoderEnd(pass);
  gpu.submit(encoder);
  const Words painted = as<uint32_t>(gpu.readTexture(texture));
  return std::count(painted.begin(), painted.end(), kWhite);
}

TEST_F(Extras, ATriangleIsDrawnAsItsAreaItsEdgesOrItsCorners) {
  EXPECT_NEAR(paintedWith(*this, WGPUSkuaPolygonMode_Fill), 85, 8);
  EXPECT_NEAR(paintedWith(*this, WGPUSkuaPolygonMode_Line), 39, 4);
  EXPECT_EQ(paintedWith(*this, WGPUSkuaPolygonMode_Point), 3U);
  EXPECT_INVALID("polygon mode has the unknown value", paintedWith(*this, {}));
}

TEST_F(PlainDevice, TheExtrasThatHaveAFeatureNeedIt) {
  EXPECT_INVALID("SkuaPolygonModes", paintedWith(*this, WGPUSkuaPolygonMode_Line));
  EXPECT_INVALID("needs the feature", newTexture({.format = WGPUTextureFormat_R16Unorm}));
  EXPECT_INVALID_IN_PASS("SkuaMultiDrawIndirect",
                         wgpuRenderPassEncoderSkuaMultiDrawIndirect(
                             pass, createBuffer(16, kIndirect), 0, 1, nullptr, 0));
}

}  // namespace
}  // namespace skua::test
