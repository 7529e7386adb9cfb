// Passes whose attachments and resolve targets are other parts of a texture than the first. Each
// test checks the whole texture, since a driver that misses a part overwrites another.

#include <map>

#include "drivers/forced.h"
#include "support/driver.h"
#include "support/gpu.h"

namespace skua::test {
namespace {

constexpr uint32_t kSide = 4;
constexpr uint32_t kLayers = 4;
constexpr uint32_t kOld = 0x07070707;
constexpr uint32_t kRed = 0xFF0000FF;
constexpr uint32_t kGreen = 0xFF00FF00;
constexpr uint32_t kWhite = 0xFFFFFFFF;
constexpr WGPUTextureFormat kFormat = WGPUTextureFormat_RGBA8Unorm;

// A mip level, and a layer or a slice of it.
using Part = std::pair<uint32_t, uint32_t>;

class Attachments : public GpuTest {
 protected:
  using GpuTest::GpuTest;

  // It has two mip levels, and kOld in every texel.
  Texture filledTexture(WGPUTextureUsage usage = kTarget,
                        WGPUTextureDimension dimension = WGPUTextureDimension_2D) const {
    Texture texture = textureWithSrgbViews({kSide, kSide, kLayers}, usage, 2, 1, dimension);
    const Words old(size_t{kSide} * kSide * kLayers, kOld);
    for (const uint32_t mip : {0, 1}) writeTexture(texture, old.data(), {.mip = mip});
    return texture;
  }

  Texture multisampled(uint32_t side) const {
    return textureWithSrgbViews({side, side, 1}, WGPUTextureUsage_RenderAttachment, 1, 4);
  }

  static TextureView viewOfPart(WGPUTexture texture, Part part = {},
                                WGPUTextureFormat format = WGPUTextureFormat_Undefined) {
    WGPUTextureViewDescriptor desc = WGPU_TEXTURE_VIEW_DESCRIPTOR_INIT;
    desc.format = format;
    desc.baseMipLevel = part.first;
    desc.mipLevelCount = 1;
    desc.baseArrayLayer = part.second;
    desc.arrayLayerCount = 1;
    return wgpuTextureCreateView(texture, &desc);
  }

  // Expects a filled texture to have changed in just these parts.
  void expectChanges(WGPUTexture texture, const std::map<Part, uint32_t>& changes) const {
    for (const uint32_t mip : {0, 1}) {
      const Words texels = as<uint32_t>(readTexture(texture, {.mip = mip}));
      const uint32_t area = (kSide >> mip) * (kSide >> mip);
      Words expected;
      for (uint32_t layer = 0; expected.size() < texels.size(); ++layer) {
        const auto change = changes.find({mip, layer});
        expected.insert(expected.end(), area, change == changes.end() ? kOld : change->second);
      }
      EXPECT_EQ(texels, expected) << "mip level " << mip;
    }
  }

  // Encodes a pass that draws white over all of its one colour attachment.
  void drawWhite(WGPUCommandEncoder encoder, const WGPURenderPassColorAttachment& color,
                 const RenderState& state = {}) const {
    const RenderPipeline pipeline = renderPipeline(R"(
      @vertex fn cover(@builtin(vertex_index) n: u32) -> @builtin(position) vec4f {
        return vec4f(f32(n & 1) * 4 - 1, f32(n >> 1) * 4 - 1, 0, 1);
      }
      @fragment fn white() -> @location(0) vec4f { return vec4f(1); })",
                                                   state);
    const RenderPassEncoder pass = beginRenderPass(encoder, {color});
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    wgpuRenderPassEncoderEnd(pass);
  }

 private:
  Texture textureWithSrgbViews(WGPUExtent3D size, WGPUTextureUsage usage, uint32_t mipLevelCount,
                               uint32_t sampleCount,
                               WGPUTextureDimension dimension = WGPUTextureDimension_2D) const {
    const WGPUTextureFormat srgb = WGPUTextureFormat_RGBA8UnormSrgb;
    const WGPUTextureDescriptor desc{.usage = usage,
                                     .dimension = dimension,
                                     .size = size,
                                     .format = kFormat,
                                     .mipLevelCount = mipLevelCount,
                                     .sampleCount = sampleCount,
                                     .viewFormatCount = 1,
                                     .viewFormats = &srgb};
    return wgpuDeviceCreateTexture(device, &desc);
  }
};

TEST_F(Attachments, ClearsDrawsAndDiscardsKeepToTheirLayers) {
  const Texture texture = filledTexture();
  const CommandEncoder encoder = createEncoder();
  wgpuRenderPassEncoderEnd(
      beginRenderPass(encoder, {cleared(viewOfPart(texture, {1, 3}), {1, 0, 0, 1}),
                                cleared(viewOfPart(texture, {1, 1}), {0, 1, 0, 1})}));
  drawWhite(encoder, cleared(viewOfPart(texture, {0, 2})));
  const TextureView view = viewOfPart(texture, {0, 1});
  WGPURenderPassColorAttachment discarded = cleared(view, {1, 1, 1, 1});
  discarded.storeOp = WGPUStoreOp_Discard;
  drawWhite(encoder, discarded);
  submit(encoder);
  expectChanges(texture, {{{1, 3}, kRed}, {{1, 1}, kGreen}, {{0, 2}, kWhite}, {{0, 1}, 0}});
}

TEST_F(Attachments, ClearsDrawsAndDiscardsKeepToTheirSlices) {
  const Texture texture = filledTexture(kTarget, WGPUTextureDimension_3D);
  const TextureView levels[] = {viewOfPart(texture), viewOfPart(texture, {1, 0})};
  const auto slice = [&](Part part, WGPUColor color, WGPUStoreOp store = WGPUStoreOp_Store) {
    WGPURenderPassColorAttachment attachment = cleared(levels[part.first], color);
    attachment.depthSlice = part.second;
    attachment.storeOp = store;
    return attachment;
  };
  const CommandEncoder encoder = createEncoder();
  wgpuRenderPassEncoderEnd(
      beginRenderPass(encoder, {slice({0, 3}, {1, 0, 0, 1}), slice({0, 1}, {0, 1, 0, 1})}));
  drawWhite(encoder, slice({1, 1}, {}));
  drawWhite(encoder, slice({0, 2}, {}, WGPUStoreOp_Discard));
  submit(encoder);
  expectChanges(texture, {{{0, 3}, kRed}, {{0, 1}, kGreen}, {{1, 1}, kWhite}, {{0, 2}, 0}});
}

TEST_F(Attachments, DepthClearsKeepToTheirLayers) {
  const Texture texture = createTexture({2, 2, 3}, WGPUTextureFormat_Depth32Float, kTarget, 2);
  const TextureView view = viewOfPart(texture, {1, 1});
  const WGPURenderPassDepthStencilAttachment depth{.view = view,
                                                   .depthLoadOp = WGPULoadOp_Clear,
                                                   .depthStoreOp = WGPUStoreOp_Store,
                                                   .depthClearValue = 0.5};
  const CommandEncoder encoder = createEncoder();
  wgpuRenderPassEncoderEnd(beginRenderPass(encoder, {}, &depth));
  submit(encoder);
  EXPECT_EQ(as<float>(readTexture(texture, {.mip = 1})), (std::vector<float>{0, 0.5, 0}));
  EXPECT_EQ(as<float>(readTexture(texture)), std::vector<float>(12));
}

VkAttachmentStoreOp lastStoreOp;

void noteStoreOp(VkCommandBuffer commands, const VkRenderingInfo* info) {
  lastStoreOp = info->pColorAttachments[0].storeOp;
  DRIVER_ENTRY(vkCmdBeginRendering)(commands, info);
}

// Each test runs with the workaround forced off and on.
class Discards : public Attachments, public testing::WithParamInterface<bool> {
 protected:
  Discards() : Attachments(gpuForcing("store_discarded_attachments", GetParam())) {}
};

INSTANTIATE_TEST_SUITE_P(Workaround, Discards, testing::Bool());

TEST_P(Discards, ReadAsZeroWhetherOrNotTheDriverStoresThem) {
  if (!GetParam() && isNvidia()) GTEST_SKIP() << "this may fault NVIDIA's GPU";
  const Replacement spy("vkCmdBeginRendering", noteStoreOp);
  const Texture texture = filledTexture();
  const TextureView view = viewOfPart(texture, {0, 2});
  WGPURenderPassColorAttachment discarded = cleared(view, {1, 1, 1, 1});
  discarded.storeOp = WGPUStoreOp_Discard;
  const CommandEncoder encoder = createEncoder();
  // With the workaround off, the pass draws, since an empty one is what can hang a driver.
  if (GetParam()) {
    wgpuRenderPassEncoderEnd(beginRenderPass(encoder, {discarded}));
  } else {
    drawWhite(encoder, discarded);
  }
  lastStoreOp = VK_ATTACHMENT_STORE_OP_NONE;
  submit(encoder);
  EXPECT_EQ(lastStoreOp,
            GetParam() ? VK_ATTACHMENT_STORE_OP_STORE : VK_ATTACHMENT_STORE_OP_DONT_CARE);
  expectChanges(texture, {{{0, 2}, 0}});
}

// Each test runs as the driver needs, and with the workaround forced on.
class Resolves : public Attachments, public testing::WithParamInterface<bool> {
 protected:
  Resolves() : Attachments(GetParam() ? gpuForcing("resolve_layers_by_copy", true) : Gpu()) {}

  static WGPURenderPassColorAttachment resolved(WGPUTextureView samples, WGPUTextureView target,
                                                WGPUColor color = {}) {
    WGPURenderPassColorAttachment attachment = cleared(samples, color);
    attachment.resolveTarget = target;
    attachment.storeOp = WGPUStoreOp_Discard;
    return attachment;
  }
};

INSTANTIATE_TEST_SUITE_P(Workaround, Resolves, testing::Bool());

TEST_P(Resolves, ReachTheirLayerAndMipLevelWhateverTheUsage) {
  for (const WGPUTextureUsage more :
       {WGPUTextureUsage_None, WGPUTextureUsage_TextureBinding, WGPUTextureUsage_StorageBinding}) {
    const Texture texture = filledTexture(kTarget | more);
    const TextureView samples[] = {viewOf(multisampled(kSide)), viewOf(multisampled(kSide / 2))};
    const CommandEncoder encoder = createEncoder();
    const auto resolve = [&](Part part, WGPUColor color) {
      wgpuRenderPassEncoderEnd(beginRenderPass(
          encoder, {resolved(samples[part.first], viewOfPart(texture, part), color)}));
    };
    resolve({0, 1}, {1, 0, 0, 1});
    resolve({0, 3}, {0, 1, 0, 1});
    resolve({1, 2}, {1, 1, 1, 1});
    submit(encoder);
    expectChanges(texture, {{{0, 1}, kRed}, {{0, 3}, kGreen}, {{1, 2}, kWhite}});
  }
}

TEST_P(Resolves, OfOnePassMayGoToSeveralLayers) {
  const Texture texture = filledTexture();
  const CommandEncoder encoder = createEncoder();
  wgpuRenderPassEncoderEnd(beginRenderPass(
      encoder, {resolved(viewOf(multisampled(kSide)), viewOfPart(texture, {0, 0}), {1, 0, 0, 1}),
                resolved(viewOf(multisampled(kSide)), viewOfPart(texture, {0, 3}), {0, 1, 0, 1}),
                cleared(viewOf(multisampled(kSide))),
                resolved(viewOf(multisampled(kSide)), viewOfPart(texture, {0, 1}), {1, 1, 1, 1})}));
  submit(encoder);
  expectChanges(texture, {{{0, 0}, kRed}, {{0, 3}, kGreen}, {{0, 1}, kWhite}});
}

TEST_P(Resolves, AverageInTheFormatOfTheirView) {
  for (const auto& [format, half] :
       {std::pair{kFormat, 127.5}, {WGPUTextureFormat_RGBA8UnormSrgb, 187.5}}) {
    const Texture texture = filledTexture();
    const CommandEncoder encoder = createEncoder();
    drawWhite(
        encoder,
        resolved(viewOfPart(multisampled(kSide), {}, format), viewOfPart(texture, {0, 2}, format)),
        {.targets = {{.format = format, .writeMask = WGPUColorWriteMask_All}},
         .multisample = {.count = 4, .mask = 0b0011}});
    submit(encoder);
    const uint32_t texel = as<uint32_t>(readTexture(texture))[size_t{2} * kSide * kSide];
    EXPECT_NEAR(texel & 0xFF, half, 2);
    expectChanges(texture, {{{0, 2}, texel}});
  }
}

TEST_P(Resolves, ToManyLayersNeedAtMostOneImageMoreWhichThenGoes) {
  const Texture texture = filledTexture();
  const TextureView samples = viewOf(multisampled(kSide));
  const int64_t images = liveVulkanObjects("Image");
  {
    const CommandEncoder encoder = createEncoder();
    for (uint32_t layer = 0; layer < kLayers; ++layer) {
      wgpuRenderPassEncoderEnd(
          beginRenderPass(encoder, {resolved(samples, viewOfPart(texture, {0, layer}))}));
    }
    const CommandBuffer commands = finish(encoder);
    EXPECT_LE(liveVulkanObjects("Image"), images + 1);
    submit(commands);
  }
  expectChanges(texture, {{{0, 0}, 0}, {{0, 1}, 0}, {{0, 2}, 0}, {{0, 3}, 0}});
  EXPECT_TRUE(eventually([&] { return liveVulkanObjects("Image") <= images; }));
}

}  // namespace
}  // namespace skua::test
