// The rules of copies that involve a texture.

#include "objects.h"

namespace skua::test {
namespace {

using CopyRules = ObjectTest;
using Image = WGPUTexelCopyTextureInfo;

constexpr uint32_t kNone = WGPU_COPY_STRIDE_UNDEFINED;
constexpr auto kDepthOnly = WGPUTextureAspect_DepthOnly;
constexpr auto kStencilOnly = WGPUTextureAspect_StencilOnly;

TEST_F(CopyRules, EachBrokenRuleBetweenABufferAndATextureIsNamedInBothDirections) {
  const Buffer buffer = createBuffer(2048);
  const Texture color = newTexture({.size = {4, 4, 2}, .mipLevelCount = 2});
  const Texture samples = newTexture({.sampleCount = 4});
  const Texture both = newTexture({.format = WGPUTextureFormat_Depth24PlusStencil8});
  const Texture unsuited = newTexture({.usage = WGPUTextureUsage_TextureBinding});
  const struct {
    const char* error;
    Image image;
    WGPUExtent3D size = {4, 4, 1};
    WGPUTexelCopyBufferLayout layout = {0, 256, 4};
  } cases[] = {
      {"texture is null", {}},
      {"needs the usage Copy", {unsuited}},
      {"mipLevel 2 is not among the 2", {color, 2}},
      {"mip level 1 of unlabelled 4x4x2 RGBA8Unorm texture, which is 2x2x2", {color, 1}},
      {"at (0, 0, 2) does not fit", {color, 0, {0, 0, 2}}},
      {"does not fit", {color, 0, {UINT32_MAX, 0, 0}}},
      {"aspect is DepthOnly, which", {color, 0, {}, kDepthOnly}},
      {"is multisampled", {samples}},
      {"has depth and stencil", {both}},
      {"Depth24PlusStencil8, cannot be copied", {both, 0, {}, kDepthOnly}},
      {"must cover all 4x4 texels", {both, 0, {}, kStencilOnly}, {2, 4, 1}},
      {"offset 1 is no multiple of 4", {both, 0, {}, kStencilOnly}, {4, 4, 1}, {1, 256, 4}},
      {"offset 2 is no multiple of 4", {color}, {4, 4, 1}, {2, 256, 4}},
      {"bytesPerRow 16 is no multiple of 256", {color}, {4, 4, 1}, {0, 16, 4}},
      {"a row of the copy takes 16", {color}, {4, 1, 1}, {0, 0, 4}},
      {"needs bytesPerRow", {color}, {4, 2, 1}, {0, kNone, kNone}},
      {"needs rowsPerImage", {color}, {4, 1, 2}, {0, 256, kNone}},
      {"rowsPerImage is 3", {color}, {4, 4, 1}, {0, 256, 3}},
      {"takes 1808 bytes from offset 244", {color}, {4, 4, 2}, {244, 256, 4}},
      {"there are only 2048", {color}, {4, 1, 2}, {0, 0xFFFFFF00, 0xFFFFFFFE}},
  };
  for (const auto& each : cases) {
    const WGPUTexelCopyBufferInfo linear{each.layout, buffer};
    encoder = createEncoder();
    wgpuCommandEncoderCopyBufferToTexture(encoder, &linear, &each.image, &each.size);
    EXPECT_INVALID(each.error, finish(encoder));
    encoder = createEncoder();
    wgpuCommandEncoderCopyTextureToBuffer(encoder, &each.image, &linear, &each.size);
    EXPECT_INVALID(each.error, finish(encoder));
  }
}

TEST_F(CopyRules, FloatDepthCanBeReadButNotWritten) {
  const Texture texture = newTexture({.format = WGPUTextureFormat_Depth32Float});
  EXPECT_INVALID("cannot be copied from linear memory", writeTexture(texture, Words(16, 1).data()));
  EXPECT_EQ(readTexture(texture), Bytes(64));
}

TEST_F(CopyRules, EachBrokenRuleBetweenTwoTexturesIsNamed) {
  const Texture color = newTexture({.size = {8, 4, 2}});
  const Texture bgra = newTexture({.format = WGPUTextureFormat_BGRA8Unorm});
  const Texture samples = newTexture({.sampleCount = 4});
  const Texture both = newTexture({.format = WGPUTextureFormat_Depth24PlusStencil8});
  const Texture other = newTexture({.format = WGPUTextureFormat_Depth24PlusStencil8});
  const Texture readable = newTexture({.usage = WGPUTextureUsage_CopySrc});
  const struct {
    const char* error;
    Image from, to;
  } cases[] = {
      {"needs the usage CopyDst", {color}, {readable}},
      {"has the sampleCount 4, but", {samples}, {color}},
      {"cannot be copied to the BGRA8Unorm", {color}, {bgra}},
      {"must have all of its aspects", {both, 0, {}, kDepthOnly}, {other, 0, {}, kDepthOnly}},
      {"the same subresource", {color}, {color, 0, {4, 0, 0}}},
  };
  const WGPUExtent3D size{4, 4, 1};
  for (const auto& [error, from, to] : cases) {
    encoder = createEncoder();
    wgpuCommandEncoderCopyTextureToTexture(encoder, &from, &to, &size);
    EXPECT_INVALID(error, finish(encoder));
  }
}

TEST_F(CopyRules, AnSrgbTwinTakesTheBytesUnchanged) {
  const Texture srgb = newTexture({.size = {4, 1, 1}, .format = WGPUTextureFormat_RGBA8UnormSrgb});
  const Words texels = sequence(4, 0x80402010);
  writeTexture(srgb, texels.data());
  const Image from{srgb};
  const Image to{target};
  const WGPUExtent3D size{4, 1, 1};
  encoder = createEncoder();
  wgpuCommandEncoderCopyTextureToTexture(encoder, &from, &to, &size);
  submit(encoder);
  EXPECT_EQ(pixels(), texels);
}

TEST_F(CopyRules, AnEmptyCopyChangesNothingButStillNeedsItsResources) {
  writeTexture(target, sequence(4).data());
  const Texture other = newTexture();
  const Buffer buffer = bufferWith({7});
  const Image image{target, 0, {4, 0, 0}};
  const Image otherImage{other};
  const WGPUTexelCopyBufferInfo linear{{4, kNone, kNone}, buffer};
  const WGPUExtent3D size{0, 1, 1};
  const auto copyNothing = [&] {
    encoder = createEncoder();
    wgpuCommandEncoderCopyBufferToTexture(encoder, &linear, &image, &size);
    wgpuCommandEncoderCopyTextureToBuffer(encoder, &image, &linear, &size);
    wgpuCommandEncoderCopyTextureToTexture(encoder, &otherImage, &image, &size);
    submit(encoder);
  };
  copyNothing();
  EXPECT_EQ(pixels(), sequence(4));
  EXPECT_EQ(read(buffer), Words{7});
  wgpuTextureDestroy(other);
  EXPECT_INVALID("texture is destroyed", copyNothing());
}

}  // namespace
}  // namespace skua::test
