// With clear_by_dispatch, a large attachment has what the driver's own clear gives a small one.

#include "base/enum_index.h"
#include "base/enums.h"
#include "drivers/forced.h"
#include "support/driver.h"

namespace skua::test {
namespace {

constexpr WGPUTextureUsage kSampledTarget = Gpu::kTarget | WGPUTextureUsage_TextureBinding;
// Its texels take over a mebibyte, and neither side is a whole number of workgroups.
constexpr WGPUExtent3D kLarge{515, 513, 1};

class Clears : public GpuTest {
 protected:
  explicit Clears(bool isOn = true)
      : GpuTest(gpuForcing("clear_by_dispatch", isOn, {.allFeatures = true})) {}

  // Returns whether there was a dispatch.
  bool clear(const std::vector<WGPURenderPassColorAttachment>& attachments) const {
    const uint64_t dispatches = callCount("vkCmdDispatch");
    const CommandEncoder encoder = createEncoder();
    wgpuRenderPassEncoderEnd(beginRenderPass(encoder, attachments));
    submit(encoder);
    return callCount("vkCmdDispatch") != dispatches;
  }

  // The first texel, as a shader sees it, and the last.
  std::vector<float> corners(const Texture& texture, const std::string& type) const {
    const Buffer result = createBuffer(32);
    const ComputePipeline pipeline =
        computePipeline("@group(0) @binding(0) var t: texture_2d<" + type + ">;" + R"(
        @group(0) @binding(1) var<storage, read_write> result: array<vec4f, 2>;
        @compute @workgroup_size(1) fn main() {
          result[0] = vec4f(textureLoad(t, vec2u(), 0));
          result[1] = vec4f(textureLoad(t, textureDimensions(t) - 1, 0));
        })");
    const CommandEncoder encoder = createEncoder();
    dispatch(encoder, pipeline, bindGroup(pipeline, {viewOf(texture), result}));
    submit(encoder);
    return read<float>(result);
  }

  Words pixels(const Texture& texture, uint32_t mip = 0) const {
    return as<uint32_t>(readTexture(texture, {.mip = mip}));
  }
};

class ClearsByTheDriver : public Clears {
 protected:
  ClearsByTheDriver() : Clears(false) {}
};

TEST_F(ClearsByTheDriver, NeedNoDispatch) {
  const Texture texture = createTexture(kLarge);
  EXPECT_FALSE(clear({cleared(viewOf(texture), {1, 0, 0, 1})}));
  EXPECT_TRUE(pixels(texture) == Words(size_t{515} * 513, 0xff0000ff));
}

TEST_F(Clears, ReachEveryTexelOfEachAttachment) {
  const Texture first = createTexture(kLarge);
  const Texture second = createTexture(kLarge);
  EXPECT_TRUE(clear({cleared(viewOf(first), {1, 0, 0, 1}), cleared(viewOf(second), {0, 1, 0, 0})}));
  EXPECT_TRUE(pixels(first) == Words(size_t{515} * 513, 0xff0000ff));
  EXPECT_TRUE(pixels(second) == Words(size_t{515} * 513, 0x0000ff00));
}

TEST_F(Clears, GiveEachFormatTheValuesOfTheDriversClear) {
  uint32_t byDispatch = 0;
  for (const WGPUTextureFormat format : kEveryTextureFormat) {
    const std::string_view name = toText(format);
    SCOPED_TRACE(std::string(name));
    wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
    const Texture small = createTexture({4, 4, 1}, format, kSampledTarget);
    if (!popError().empty() || name.starts_with("Depth") || name.starts_with("Stencil")) continue;

    const std::string type = name.ends_with("Uint")   ? "u32"
                             : name.ends_with("Sint") ? "i32"
                                                      : "f32";
    const WGPUColor color = type == "u32"   ? WGPUColor{200, 1, 77, 3}
                            : type == "i32" ? WGPUColor{-100, 1, 77, -3}
                                            : WGPUColor{0.31, -0.71, 2.1, 0.5};
    const Texture large = createTexture(kLarge, format, kSampledTarget);
    EXPECT_FALSE(clear({cleared(viewOf(small), color)}));
    byDispatch += clear({cleared(viewOf(large), color)});
    EXPECT_EQ(corners(large, type), corners(small, type));
  }
  EXPECT_GE(byDispatch, 17U) << "every driver can store these many";
}

TEST_F(Clears, EncodeTheColourAsTheViewsFormatSays) {
  constexpr WGPUTextureFormat kPair[] = {WGPUTextureFormat_RGBA8Unorm,
                                         WGPUTextureFormat_RGBA8UnormSrgb};
  for (const WGPUTextureFormat format : kPair) {
    WGPUTextureDescriptor desc = WGPU_TEXTURE_DESCRIPTOR_INIT;
    desc.usage = kTarget;
    desc.size = kLarge;
    desc.format = format;
    desc.viewFormatCount = 2;
    desc.viewFormats = kPair;
    const Texture texture = wgpuDeviceCreateTexture(device, &desc);
    for (const WGPUTextureFormat viewFormat : kPair) {
      WGPUTextureViewDescriptor view = WGPU_TEXTURE_VIEW_DESCRIPTOR_INIT;
      view.format = viewFormat;
      EXPECT_TRUE(clear(
          {cleared(TextureView(wgpuTextureCreateView(texture, &view)), {0.2, 0.0015, 1, 0.2})}));
      EXPECT_EQ(pixels(texture).back(), viewFormat == kPair[0] ? 0x33ff0033U : 0x33ff057cU);
    }
  }
}

TEST_F(Clears, TouchOnlyTheirLevelAndLayer) {
  const Texture texture = createTexture({1024, 1024, 2}, WGPUTextureFormat_RGBA8Unorm, kTarget, 3);
  WGPUTextureViewDescriptor view = WGPU_TEXTURE_VIEW_DESCRIPTOR_INIT;
  view.baseArrayLayer = view.arrayLayerCount = view.mipLevelCount = 1;
  for (view.baseMipLevel = 1; view.baseMipLevel < 3; ++view.baseMipLevel) {
    EXPECT_EQ(clear({cleared(TextureView(wgpuTextureCreateView(texture, &view)), {1, 1, 1, 1})}),
              view.baseMipLevel == 1);
    const size_t layer = size_t{1024} * 1024 >> 2 * view.baseMipLevel;
    Words expected(layer, 0);
    expected.resize(2 * layer, 0xffffffff);
    EXPECT_TRUE(pixels(texture, view.baseMipLevel) == expected);
  }
  EXPECT_TRUE(pixels(texture) == Words(size_t{2} * 1024 * 1024, 0));
}

// The validation layer reports a missing barrier.
TEST_F(Clears, KeepTheirPlaceAmongPassesAndCopiesEachTimeTheyAreSubmitted) {
  const RenderPipeline pipeline =
      renderPipeline(R"(
    @vertex fn vs() -> @builtin(position) vec4f { return vec4(-1 + 1.0 / 515, 1 - 1.0 / 513, 0, 1); }
    @fragment fn fs() -> @location(0) vec4f { return vec4(1); })",
                     {.primitive = {.topology = WGPUPrimitiveTopology_PointList}});
  const Texture texture = createTexture(kLarge);
  const Buffer arguments = bufferWith({1, 1, 0, 0}, WGPUBufferUsage_Indirect);
  const Buffer seen = createBuffer(24);
  const CommandEncoder encoder = createEncoder();
  for (uint32_t i = 0; i < 3; ++i) {
    wgpuRenderPassEncoderEnd(beginRenderPass(encoder, {cleared(viewOf(texture), {0, 0, 1, 0})}));
    const RenderPassEncoder pass = beginRenderPass(encoder, {cleared(viewOf(texture), {i / 255.})});
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    if (i == 0) wgpuRenderPassEncoderDraw(pass, 1, 1, 0, 0);
    if (i == 1) wgpuRenderPassEncoderDrawIndirect(pass, arguments, 0);
    wgpuRenderPassEncoderEnd(pass);
    const WGPUTexelCopyTextureInfo from{texture};
    const WGPUTexelCopyBufferInfo to{{uint64_t{8} * i, 256, 1}, seen};
    const WGPUExtent3D size{2, 1, 1};
    wgpuCommandEncoderCopyTextureToBuffer(encoder, &from, &to, &size);
  }
  const CommandBuffer commands = finishReusable(encoder);
  for (int run = 0; run < 2; ++run) {
    submit(commands);
    EXPECT_EQ(read(seen), (Words{0xffffffff, 0, 0xffffffff, 1, 2, 2}));
  }
}

}  // namespace
}  // namespace skua::test
