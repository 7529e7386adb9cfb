// Large bundles that run again and again, which are translated once, into secondary command
// buffers. Whether or not that happens, a pass must give the same picture.

#include "objects.h"

namespace skua::test {
namespace {

constexpr auto kDepthStencil = WGPUTextureFormat_Depth24PlusStencil8;
constexpr uint32_t kManyDraws = 64;

const std::string kPaintUniform = kCoverTarget + R"(
  @group(0) @binding(0) var<uniform> color: u32;
  @fragment fn paint() -> @location(0) vec4f { return unpack4x8unorm(color); })";

class Secondaries : public ObjectTest {
 protected:
  RenderBundle painting(const RenderPipeline& with, const BundleOptions& options = {},
                        uint32_t drawCount = kManyDraws) const {
    const RenderBundleEncoder recorder = newBundleEncoder(options);
    wgpuRenderBundleEncoderSetPipeline(recorder, with);
    wgpuRenderBundleEncoderSetBindGroup(recorder, 0, bindGroup(with, {color}), 0, nullptr);
    for (uint32_t i = 0; i < drawCount; ++i) wgpuRenderBundleEncoderDraw(recorder, 3, 1, 0, 0);
    return finishBundle(recorder);
  }

  void execute(WGPURenderBundle which) const {
    wgpuRenderPassEncoderExecuteBundles(pass, 1, &which);
  }

  // Runs a pass often enough for its bundles to get secondaries, and checks the picture each time.
  // Returns how many draws the last run recorded.
  uint64_t repeat(const Words& expected, const std::function<void()>& beginAndEncode) {
    uint64_t draws = 0;
    for (int run = 0; run < 3; ++run) {
      draws = callCount("vkCmdDraw");
      beginAndEncode();
      end();
      draws = callCount("vkCmdDraw") - draws;
      EXPECT_EQ(pixels(), expected) << "run " << run;
    }
    return draws;
  }

  uint64_t repeat(const Words& expected, WGPURenderBundle which) {
    return repeat(expected, [&] {
      begin();
      execute(which);
    });
  }

  const Buffer color = bufferWith({7}, WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst);
  const RenderPipeline pipeline = renderPipeline(kPaintUniform);
  const RenderBundle bundle = painting(pipeline);
};

TEST_F(Secondaries, RecordNoDrawAndSeeTheBuffersAsTheyAreNow) {
  EXPECT_EQ(repeat(Words(4, 7), bundle), 0U);
  write(color, 0, {9});
  EXPECT_EQ(repeat(Words(4, 9), bundle), 0U);
}

TEST_F(Secondaries, AreNotMadeOfSmallBundles) {
  EXPECT_EQ(repeat(Words(4, 7), painting(pipeline, {}, 2)), 2U);
}

TEST_F(Secondaries, FollowTheViewportAndTheScissor) {
  for (int round = 0; round < 2; ++round) {
    for (uint32_t x = 0; x < 4; ++x) {
      Words expected(4);
      expected[x] = 7;
      EXPECT_EQ(0U, repeat(expected, [&] {
                  begin();
                  wgpuRenderPassEncoderSetScissorRect(pass, x, 0, 1, 1);
                  execute(bundle);
                }));
      EXPECT_EQ(0U, repeat(expected, [&] {
                  begin();
                  wgpuRenderPassEncoderSetViewport(pass, static_cast<float>(x), 0, 1, 1, 0, 1);
                  execute(bundle);
                }));
    }
  }
}

TEST_F(Secondaries, MayRunTwiceInAPassUnderDifferentStates) {
  EXPECT_EQ(0U, repeat({7, 0, 0, 7}, [&] {
              begin();
              for (const uint32_t x : {0, 3, 0}) {
                wgpuRenderPassEncoderSetScissorRect(pass, x, 0, 1, 1);
                execute(bundle);
              }
            }));
}

TEST_F(Secondaries, FollowTheBlendConstant) {
  constexpr WGPUBlendComponent kScaled{WGPUBlendOperation_Add, WGPUBlendFactor_Constant,
                                       WGPUBlendFactor_Zero};
  constexpr WGPUBlendState kBlend{kScaled, kScaled};
  const RenderBundle blended = painting(renderPipeline(
      kPaintUniform,
      {.targets = {{nullptr, WGPUTextureFormat_RGBA8Unorm, &kBlend, WGPUColorWriteMask_All}}}));
  for (const uint32_t factor : {1, 0}) {
    const WGPUColor constant{static_cast<double>(factor), 0, 0, 0};
    EXPECT_EQ(0U, repeat(Words(4, 7 * factor), [&] {
                begin();
                wgpuRenderPassEncoderSetBlendConstant(pass, &constant);
                execute(blended);
              }));
  }
}

TEST_F(Secondaries, WorkWithDepthStencilAndMultisampling) {
  WGPUDepthStencilState state = WGPU_DEPTH_STENCIL_STATE_INIT;
  state.format = kDepthStencil;
  state.depthWriteEnabled = WGPUOptionalBool_True;
  state.depthCompare = WGPUCompareFunction_LessEqual;
  state.stencilFront.compare = state.stencilBack.compare = WGPUCompareFunction_Equal;
  const RenderBundle tested = painting(
      renderPipeline(kPaintUniform, {.depthStencil = &state, .multisample = {nullptr, 4, ~0U}}),
      {.depthStencilFormat = kDepthStencil, .sampleCount = 4});

  TextureOptions options{
      .usage = WGPUTextureUsage_RenderAttachment, .size = {4, 1, 1}, .sampleCount = 4};
  const TextureView samples = newView(options);
  options.format = kDepthStencil;
  const TextureView depths = newView(options);
  WGPURenderPassColorAttachment resolved = cleared(samples);
  resolved.resolveTarget = targetView;

  const auto run = [&](float depth, uint32_t reference, uint32_t expected) {
    const WGPURenderPassDepthStencilAttachment attachment{.view = depths,
                                                          .depthLoadOp = WGPULoadOp_Clear,
                                                          .depthStoreOp = WGPUStoreOp_Store,
                                                          .depthClearValue = depth,
                                                          .stencilLoadOp = WGPULoadOp_Clear,
                                                          .stencilStoreOp = WGPUStoreOp_Store,
                                                          .stencilClearValue = 5};
    return repeat(Words(4, expected), [&] {
      begin({resolved}, &attachment);
      wgpuRenderPassEncoderSetStencilReference(pass, reference);
      execute(tested);
    });
  };
  EXPECT_EQ(run(1, 5, 7), 0U);
  EXPECT_EQ(run(0, 5, 0), 0U);
  EXPECT_EQ(run(1, 6, 0), 0U);
}

// Each part of the pass paints fewer pixels than the one before it.
TEST_F(Secondaries, KeepTheirPlaceAmongDrawsAndSmallBundles) {
  const RenderPipeline white = renderPipeline(kPaintWhite);
  const RenderBundle small = painting(pipeline, {}, 2);
  const RenderBundle large = painting(pipeline, {}, 2 * kManyDraws);
  const auto drawWhite = [&] {
    wgpuRenderPassEncoderSetPipeline(pass, white);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
  };
  EXPECT_EQ(5U, repeat({kWhite, 7, kWhite, 7}, [&] {
              begin();
              drawWhite();
              execute(large);
              wgpuRenderPassEncoderSetScissorRect(pass, 0, 0, 3, 1);
              drawWhite();
              wgpuRenderPassEncoderInsertDebugMarker(pass, {"marker", WGPU_STRLEN});
              wgpuRenderPassEncoderSetScissorRect(pass, 0, 0, 2, 1);
              execute(small);
              execute(large);
              wgpuRenderPassEncoderSetViewport(pass, 0, 0, 1, 1, 0, 1);
              drawWhite();
            }));
}

TEST_F(Secondaries, RunBesideABundleThatHasNoneYet) {
  EXPECT_EQ(kManyDraws, repeat(Words(4, 7), [&] {
              begin();
              wgpuRenderPassEncoderSetScissorRect(pass, 0, 0, 2, 1);
              execute(bundle);
              wgpuRenderPassEncoderSetScissorRect(pass, 2, 0, 2, 1);
              execute(painting(pipeline));
            }));
}

TEST_F(Secondaries, GiveWayInAPassWithAQuery) {
  const QuerySet queries = newQuerySet(WGPUQueryType_Occlusion, 1);
  const Buffer samples = createBuffer(8, WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc);
  EXPECT_EQ(kManyDraws, repeat(Words(4, 7), [&] {
              begin({cleared(targetView)}, nullptr, queries);
              wgpuRenderPassEncoderBeginOcclusionQuery(pass, 0);
              execute(bundle);
              wgpuRenderPassEncoderEndOcclusionQuery(pass);
            }));
  const CommandEncoder resolver = createEncoder();
  wgpuCommandEncoderResolveQuerySet(resolver, queries, 0, 1, samples, 0);
  submit(resolver);
  EXPECT_NE(read<uint64_t>(samples)[0], 0U);
}

// Viewport n covers pixel n % 4, and has a depth range of its own.
class ManyViewports : public Secondaries {
 protected:
  // One pass, which executes the bundle `times` times under each viewport. Returns how many draws
  // that recorded.
  uint64_t frame(uint32_t first, uint32_t count, uint32_t times = 1) {
    const uint64_t draws = callCount("vkCmdDraw");
    Words expected(4);
    begin();
    for (uint32_t n = first; n < first + count; ++n) {
      wgpuRenderPassEncoderSetViewport(pass, static_cast<float>(n % 4), 0, 1, 1,
                                       static_cast<float>(n) / 4096, 1);
      for (uint32_t i = 0; i < times; ++i) execute(lean);
      expected[n % 4] = 7;
    }
    end();
    EXPECT_EQ(pixels(), expected);
    return callCount("vkCmdDraw") - draws;
  }

  uint64_t bundleBytes() const {
    WGPUSkuaSpareMemory spare = WGPU_SKUA_SPARE_MEMORY_INIT;
    WGPUSkuaMemoryReport report = WGPU_SKUA_MEMORY_REPORT_INIT;
    report.nextInChain = &spare.chain;
    wgpuDeviceSkuaGetMemoryReport(device, 0, &report);
    wgpuSkuaMemoryReportFreeMembers(report);
    return spare.bundleBytes;
  }

  const RenderBundle lean = painting(pipeline, {}, 32);
};

// A secondary that waits too long for its next use is swept, so these try until a frame is free.
TEST_F(ManyViewports, InACycleAllGetSecondaries) {
  for (const uint32_t count : {6, 24, 150}) {
    int frames = 1;
    while (frame(count, count) != 0) ASSERT_LT(++frames, 20) << count << " viewports";
  }
}

TEST_F(ManyViewports, InACycleThatHasEachTwiceInARowAllGetSecondaries) {
  int frames = 1;
  while (frame(0, 24, 2) != 0) ASSERT_LT(++frames, 20);
}

TEST_F(ManyViewports, ThatNeverComeAgainGetNone) {
  const uint64_t before = bundleBytes();
  const uint64_t executed = callCount("vkCmdExecuteCommands");
  for (uint32_t i = 0; i < 4; ++i) EXPECT_EQ(frame(50 * i, 50), 50U * 32);
  EXPECT_EQ(callCount("vkCmdExecuteCommands"), executed);
  EXPECT_LE(bundleBytes(), before);
}

TEST_F(ManyViewports, ThatComeTwiceAndNeverAgainDoNotPileUp) {
  const uint64_t before = bundleBytes();
  for (uint32_t i = 0; i < 6; ++i) frame(10 * i, 10, 2);
  EXPECT_LE(bundleBytes(), before + kMiB);
}

TEST_F(Secondaries, OutliveTheirBundleWhileInFlight) {
  {
    const RenderBundle brief = painting(pipeline);
    repeat(Words(4, 7), brief);
    write(color, 0, {8});
    begin();
    execute(brief);
  }
  GpuHold hold(device);
  end();
  hold.release();
  EXPECT_EQ(pixels(), Words(4, 8));
}

TEST_F(Secondaries, AreNeverRunOnceABufferIsDestroyed) {
  repeat(Words(4, 7), bundle);
  wgpuBufferDestroy(color);
  EXPECT_TRUE(memoryReturns(device));
  const uint64_t executed = callCount("vkCmdExecuteCommands");
  EXPECT_INVALID_IN_PASS("is destroyed", execute(bundle));
  EXPECT_EQ(callCount("vkCmdExecuteCommands"), executed);
}

TEST_F(Secondaries, AreSharedByThreads) {
  std::vector<std::jthread> threads;
  for (uint32_t x = 0; x < 4; ++x) {
    threads.emplace_back([&, x] {
      const Texture own = createTexture({4, 1, 1});
      for (uint32_t run = 0; run < 12; ++run) {
        const CommandEncoder commands = createEncoder();
        const RenderPassEncoder mine = beginRenderPass(commands, {cleared(viewOf(own))});
        const uint32_t width = 1 + (x + run / 3) % 4;
        wgpuRenderPassEncoderSetScissorRect(mine, 0, 0, width, 1);
        WGPURenderBundle shared = bundle;
        wgpuRenderPassEncoderExecuteBundles(mine, 1, &shared);
        wgpuRenderPassEncoderEnd(mine);
        submit(commands);
        Words expected(width, 7);
        expected.resize(4);
        EXPECT_EQ(as<uint32_t>(readTexture(own)), expected);
      }
    });
  }
}

}  // namespace
}  // namespace skua::test
