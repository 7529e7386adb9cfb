// Render pipelines that differ only in state which is dynamic share a VkPipeline. Each must still
// draw with its own state, whatever was bound before it.

#include <array>

#include "device/device.h"
#include "support/driver.h"
#include "support/gpu.h"

namespace skua::test {
namespace {

constexpr WGPUTextureFormat kDepthStencil = WGPUTextureFormat_Depth24PlusStencil8;
constexpr WGPUTextureFormat kColor = WGPUTextureFormat_RGBA8Unorm;

// Covers the target with a counter-clockwise triangle at the depth 0.5.
constexpr std::string_view kPaint = R"(
  @vertex fn v(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
    return vec4f(f32(i % 2) * 4 - 1, f32(i / 2) * 4 - 1, 0.5, 1);
  }
  struct Colors { @location(0) first: vec4f, @location(1) second: vec4f }
  @fragment fn f() -> Colors { return Colors(unpack4x8unorm(0x0102), unpack4x8unorm(0x0102)); })";

// What two draws leave in a pixel if none, one or both of them add their colour to it.
constexpr uint32_t kNone = 0;
constexpr uint32_t kOnce = 0x0102;
constexpr uint32_t kTwice = 0x0204;

struct Settings {
  WGPUBlendState blend = {{WGPUBlendOperation_Add, WGPUBlendFactor_One, WGPUBlendFactor_One}};
  WGPUColorTargetState target = {.format = kColor, .blend = &blend, .writeMask = 0xF};
  WGPUPrimitiveState primitive = WGPU_PRIMITIVE_STATE_INIT;
  WGPUDepthStencilState tests = {.format = kDepthStencil,
                                 .depthWriteEnabled = WGPUOptionalBool_False,
                                 .stencilReadMask = 0xFF,
                                 .stencilWriteMask = 0xFF};
};

struct Variant {
  const char* name;
  uint32_t pixel;
  void (*change)(Settings&);
};
#define SET(...) []([[maybe_unused]] Settings& s) { __VA_ARGS__; }

constexpr WGPUStencilFaceState kOnlyOnce = {.compare = WGPUCompareFunction_Equal,
                                            .passOp = WGPUStencilOperation_Invert};

// The depth starts at 1, and the stencil and its reference at 0.
constexpr Variant kAdding = {"add", kTwice, SET()};
constexpr Variant kReplacing = {"replace", kOnce, SET(s.target.blend = nullptr)};
constexpr Variant kCulled = {"cull", kNone, SET(s.primitive.cullMode = WGPUCullMode_Front)};
constexpr Variant kHidden = {"depth fails", kNone,
                             SET(s.tests.depthCompare = WGPUCompareFunction_Greater)};
constexpr Variant kVariants[] = {
    kAdding,
    kReplacing,
    kCulled,
    kHidden,
    {"subtract", kNone, SET(s.blend.color.operation = WGPUBlendOperation_ReverseSubtract)},
    {"red", 0x0004, SET(s.target.writeMask = WGPUColorWriteMask_Red)},
    {"green", 0x0200, SET(s.target.writeMask = WGPUColorWriteMask_Green)},
    {"clockwise", kTwice,
     SET(s.primitive.cullMode = WGPUCullMode_Front, s.primitive.frontFace = WGPUFrontFace_CW)},
    {"depth passes", kTwice, SET(s.tests.depthCompare = WGPUCompareFunction_Less)},
    {"depth write", kOnce,
     SET(s.tests.depthCompare = WGPUCompareFunction_Less,
         s.tests.depthWriteEnabled = WGPUOptionalBool_True)},
    {"front stencil", kOnce, SET(s.tests.stencilFront = kOnlyOnce)},
    {"back stencil", kOnce,
     SET(s.tests.stencilBack = kOnlyOnce, s.primitive.frontFace = WGPUFrontFace_CW)},
    {"stencil of the other face", kTwice, SET(s.tests.stencilBack = kOnlyOnce)},
    {"stencil masks apart", kTwice,
     SET(s.tests.stencilFront = kOnlyOnce, s.tests.stencilReadMask = 1,
         s.tests.stencilWriteMask = 2)},
};

class Variants : public OwnDeviceTest {
 protected:
  static constexpr uint32_t kWidth = std::size(kVariants) + 1;

  // The variant's state is that of the last of `targetCount` targets.
  RenderPipeline create(const Variant& variant, bool hasTests = true, size_t targetCount = 1,
                        std::string_view wgsl = kPaint) const {
    Settings settings;
    variant.change(settings);
    RenderState state = {.primitive = settings.primitive,
                         .depthStencil = hasTests ? &settings.tests : nullptr};
    state.targets.resize(targetCount, state.targets[0]);
    state.targets.back() = settings.target;
    return renderPipeline(wgsl, state);
  }

  // Encodes a pass over new attachments, and returns the last of its targets.
  Texture encodePass(WGPUCommandEncoder encoder,
                     const std::function<void(WGPURenderPassEncoder)>& encode, bool hasTests = true,
                     size_t targetCount = 1) const {
    Texture target;
    std::vector<TextureView> views;
    std::vector<WGPURenderPassColorAttachment> colors;
    while (colors.size() < targetCount) {
      target = createTexture({kWidth, 1, 1});
      colors.push_back(cleared(views.emplace_back(viewOf(target))));
    }
    const TextureView depth =
        viewOf(createTexture({kWidth, 1, 1}, kDepthStencil, WGPUTextureUsage_RenderAttachment));
    const WGPURenderPassDepthStencilAttachment tests = {.view = depth,
                                                        .depthLoadOp = WGPULoadOp_Clear,
                                                        .depthStoreOp = WGPUStoreOp_Store,
                                                        .depthClearValue = 1,
                                                        .stencilLoadOp = WGPULoadOp_Clear,
                                                        .stencilStoreOp = WGPUStoreOp_Store};
    const RenderPassEncoder pass = beginRenderPass(encoder, colors, hasTests ? &tests : nullptr);
    encode(pass);
    wgpuRenderPassEncoderEnd(pass);
    return target;
  }

  static void drawTwice(WGPURenderPassEncoder pass, WGPURenderPipeline pipeline, uint32_t x = 0) {
    wgpuRenderPassEncoderSetScissorRect(pass, x, 0, 1, 1);
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    wgpuRenderPassEncoderDraw(pass, 3, 2, 0, 0);
  }

  Words pixels(WGPUTexture target) const { return as<uint32_t>(readTexture(target)); }

  uint32_t pixelOf(WGPURenderPipeline pipeline) const {
    const CommandEncoder encoder = createEncoder();
    const Texture target = encodePass(encoder, [&](auto pass) { drawTwice(pass, pipeline); });
    submit(encoder);
    return pixels(target)[0];
  }

  // Draws each variant after each of `earlier`.
  void expectEachAfter(const std::vector<RenderPipeline>& earlier, size_t targetCount) const {
    std::vector<RenderPipeline> all;
    for (const Variant& variant : kVariants) all.push_back(create(variant, true, targetCount));
    for (size_t before = 0; before < earlier.size(); ++before) {
      const auto encode = [&](WGPURenderPassEncoder pass) {
        for (uint32_t x = 0; x < all.size(); ++x) {
          drawTwice(pass, earlier[before], kWidth - 1);
          drawTwice(pass, all[x], x);
        }
      };
      const CommandEncoder encoder = createEncoder();
      const Texture target = encodePass(encoder, encode, true, targetCount);
      submit(encoder);
      const Words seen = pixels(target);
      for (size_t x = 0; x < all.size(); ++x) {
        EXPECT_EQ(seen[x], kVariants[x].pixel)
            << kVariants[x].name << " after " << kVariants[before].name;
      }
    }
  }

  bool hasDynamicBlending() const {
    const vk::Capabilities& has = fromApi(WGPUDevice{device})->vulkan().physical.capabilities;
    return has.extendedDynamicState3ColorBlendEnable &&
           has.extendedDynamicState3ColorBlendEquation && has.extendedDynamicState3ColorWriteMask;
  }
};

TEST_F(Variants, EachDrawsWithItsOwnStateAfterEveryOther) {
  for (const size_t targetCount : {1, 2}) {
    std::vector<RenderPipeline> earlier;
    for (const Variant& variant : kVariants) earlier.push_back(create(variant, true, targetCount));
    expectEachAfter(earlier, targetCount);
  }
}

TEST_F(Variants, TheStateOutlastsAChangeOfShaders) {
  const std::string other = std::string(kPaint) + " // Another module.";
  std::vector<RenderPipeline> earlier;
  for (const Variant& variant : kVariants) earlier.push_back(create(variant, true, 1, other));
  expectEachAfter(earlier, 1);
}

TEST_F(Variants, TheDetailsOfWhatIsOffAreLeftAsTheyAre) {
  const RenderPipeline plain = create(kReplacing);
  const RenderPipeline testing = create({"", kOnce, SET(s.tests.stencilFront = kOnlyOnce)});
  const auto details = [] {
    return callCount("vkCmdSetStencilOp") + callCount("vkCmdSetColorBlendEquationEXT");
  };
  const uint64_t before = details();
  const CommandEncoder encoder = createEncoder();
  const Texture target = encodePass(encoder, [&](auto pass) {
    for (uint32_t x = 0; x < kWidth; ++x) drawTwice(pass, x % 2 == 0 ? testing : plain, x);
  });
  submit(encoder);
  EXPECT_EQ(pixels(target), Words(kWidth, kOnce));
  EXPECT_LE(details() - before, 3U);
}

TEST_F(Variants, AChangeOfShadersAloneSetsNoState) {
  const std::array pipelines = {create(kAdding),
                                create(kAdding, true, 1, std::string(kPaint) + " // Another.")};
  const auto commandsFor = [&](uint32_t binds) {
    const auto commands = [] {
      uint64_t sum = 0;
      for (const char* entry :
           {"vkCmdSetCullMode", "vkCmdSetFrontFace", "vkCmdSetDepthTestEnable",
            "vkCmdSetDepthWriteEnable", "vkCmdSetDepthCompareOp", "vkCmdSetStencilTestEnable",
            "vkCmdSetStencilOp", "vkCmdSetStencilCompareMask", "vkCmdSetStencilWriteMask",
            "vkCmdSetColorBlendEnableEXT", "vkCmdSetColorBlendEquationEXT",
            "vkCmdSetColorWriteMaskEXT", "vkCmdPushConstants", "vkCmdBindPipeline"}) {
        sum += callCount(entry);
      }
      return sum;
    };
    const uint64_t before = commands();
    const CommandEncoder encoder = createEncoder();
    const Texture target = encodePass(encoder, [&](auto pass) {
      for (uint32_t x = 0; x < binds; ++x) drawTwice(pass, pipelines[x % 2], x);
    });
    submit(encoder);
    EXPECT_EQ(pixels(target)[binds - 1], kTwice);
    return commands() - before;
  };
  EXPECT_EQ(commandsFor(kWidth), commandsFor(1) + kWidth - 1);
}

TEST_F(Variants, AreCompiledOnce) {
  const uint64_t pipelines = callCount("vkCreateGraphicsPipelines");
  const uint64_t shaders = callCount("vkCreateShaderModule");
  std::vector<RenderPipeline> all;
  for (const Variant& variant : kVariants) all.push_back(create(variant));
  EXPECT_EQ(callCount("vkCreateGraphicsPipelines") - pipelines, hasDynamicBlending() ? 1U : 5U);

  // Other attachments need another VkPipeline, of the same shaders.
  create(kAdding, false);
  EXPECT_EQ(callCount("vkCreateShaderModule") - shaders, 2U);
}

TEST_F(Variants, ATargetThatIsNotWrittenGetsAShaderWithoutItsOutput) {
  const RenderPipeline writing = create(kAdding);
  const uint64_t shaders = callCount("vkCreateShaderModule");
  EXPECT_EQ(pixelOf(create({"", kNone, SET(s.target.writeMask = 0)})), kNone);
  EXPECT_EQ(callCount("vkCreateShaderModule") - shaders, 1U);
  EXPECT_EQ(pixelOf(writing), kTwice);
}

TEST_F(Variants, PassesWithOtherAttachmentsLeaveNoStateBehind) {
  const struct {
    Variant variant;
    bool hasTests;
    size_t targetCount;
  } passes[] = {{kHidden, true, 1},     {kAdding, false, 1}, {kHidden, true, 1},
                {kAdding, true, 2},     {kAdding, true, 1},  {kAdding, true, 2},
                {kReplacing, false, 2}, {kCulled, true, 1},  {kCulled, true, 1}};
  const CommandEncoder encoder = createEncoder();
  std::vector<Texture> targets;
  for (const auto& each : passes) {
    const RenderPipeline pipeline = create(each.variant, each.hasTests, each.targetCount);
    targets.push_back(encodePass(
        encoder, [&](auto pass) { drawTwice(pass, pipeline); }, each.hasTests, each.targetCount));
  }
  submit(encoder);
  for (size_t i = 0; i < targets.size(); ++i) {
    EXPECT_EQ(pixels(targets[i])[0], passes[i].variant.pixel) << "pass " << i;
  }
}

// The bundle is large, so it runs as a secondary command buffer after its first few times.
TEST_F(Variants, BundlesNeitherTakeNorLeaveState) {
  const RenderPipeline adding = create(kAdding);
  const RenderPipeline replacing = create(kReplacing);
  const WGPURenderBundleEncoderDescriptor desc = {.colorFormatCount = 1,
                                                  .colorFormats = &kColor,
                                                  .depthStencilFormat = kDepthStencil,
                                                  .sampleCount = 1};
  const RenderBundleEncoder recorder = wgpuDeviceCreateRenderBundleEncoder(device, &desc);
  wgpuRenderBundleEncoderSetPipeline(recorder, adding);
  for (int i = 0; i < 100; ++i) wgpuRenderBundleEncoderDraw(recorder, 3, i < 2 ? 1 : 0, 0, 0);
  wgpuRenderBundleEncoderSetPipeline(recorder, replacing);
  const RenderBundle bundle = wgpuRenderBundleEncoderFinish(recorder, nullptr);
  WGPURenderBundle handle = bundle;

  const uint64_t executions = callCount("vkCmdExecuteCommands");
  for (int run = 0; run < 4; ++run) {
    const CommandEncoder encoder = createEncoder();
    const auto add = [&](auto pass) { drawTwice(pass, adding); };
    const auto execute = [&](auto pass) { wgpuRenderPassEncoderExecuteBundles(pass, 1, &handle); };
    const std::array targets = {encodePass(encoder, add), encodePass(encoder, execute),
                                encodePass(encoder, add)};
    submit(encoder);
    for (const Texture& target : targets) EXPECT_EQ(pixels(target)[0], kTwice) << "run " << run;
  }
  EXPECT_GT(callCount("vkCmdExecuteCommands"), executions);
}

// Variants that are asked for while the first of them is held in the driver's compiler.
class VariantsTogether : public Variants {
 protected:
  static constexpr std::array kAsked = {kAdding, kCulled, kHidden, kAdding};

  void askForAll(const Hold& compiler) {
    const ShaderModule module = createShader(kPaint);
    for (size_t i = 0; i < kAsked.size(); ++i) futures[i] = ask(module, kAsked[i], results[i]);
    EXPECT_TRUE(compiler.caught());
  }

  WGPUFuture ask(WGPUShaderModule module, const Variant& variant, RenderPipeline& result) const {
    Settings settings;
    variant.change(settings);
    const WGPUFragmentState fragment = {.module = module,
                                        .entryPoint = WGPU_STRING_VIEW_INIT,
                                        .targetCount = 1,
                                        .targets = &settings.target};
    const WGPURenderPipelineDescriptor desc = {
        .vertex = {.module = module, .entryPoint = WGPU_STRING_VIEW_INIT},
        .primitive = settings.primitive,
        .depthStencil = &settings.tests,
        .multisample = WGPU_MULTISAMPLE_STATE_INIT,
        .fragment = &fragment};
    return wgpuDeviceCreateRenderPipelineAsync(
        device, &desc,
        {.mode = WGPUCallbackMode_WaitAnyOnly,
         .callback = [](WGPUCreatePipelineAsyncStatus, WGPURenderPipeline pipeline, WGPUStringView,
                        void* out, void*) { *static_cast<RenderPipeline*>(out) = pipeline; },
         .userdata1 = &result});
  }

  void expectEachToDrawFrom(size_t first) const {
    for (size_t i = first; i < kAsked.size(); ++i) {
      wait(futures[i]);
      EXPECT_EQ(pixelOf(results[i]), kAsked[i].pixel) << kAsked[i].name;
    }
  }

  std::array<WGPUFuture, kAsked.size()> futures = {};
  std::array<RenderPipeline, kAsked.size()> results;
};

TEST_F(VariantsTogether, WaitForOneCompile) {
  const uint64_t before = callCount("vkCreateGraphicsPipelines");
  askForAll(Hold("vkCreateGraphicsPipelines"));
  expectEachToDrawFrom(0);
  EXPECT_EQ(callCount("vkCreateGraphicsPipelines") - before, 1U);
}

TEST_F(VariantsTogether, DoNotFailWithTheFirst) {
  const NthFault fault("vkCreateGraphicsPipelines", 0, VK_ERROR_OUT_OF_HOST_MEMORY);
  askForAll(Hold("vkCreateShaderModule"));
  wait(futures[0]);
  EXPECT_EQ(WGPURenderPipeline{results[0]}, nullptr);
  expectEachToDrawFrom(1);
}

TEST_F(VariantsTogether, AllSettleIfTheDeviceIsDestroyed) {
  const uint64_t before = callCount("vkCreateGraphicsPipelines");
  {
    const Hold compiler("vkCreateGraphicsPipelines");
    askForAll(compiler);
    wgpuDeviceDestroy(device);
  }
  for (size_t i = 0; i < kAsked.size(); ++i) {
    wait(futures[i]);
    EXPECT_NE(WGPURenderPipeline{results[i]}, nullptr) << kAsked[i].name;
  }
  EXPECT_EQ(callCount("vkCreateGraphicsPipelines") - before, 1U);
}

}  // namespace
}  // namespace skua::test
