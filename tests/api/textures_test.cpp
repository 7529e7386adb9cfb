// Textures and their views: the rules of creation, and which texels a view shows.

#include "objects.h"

namespace skua::test {
namespace {

using Floats = std::vector<float>;
using Textures = ObjectTest;
using Views = ObjectTest;
using ViewsWithFeatures = AllFeaturesObjectTest;

constexpr auto k1D = WGPUTextureDimension_1D;
constexpr auto k3D = WGPUTextureDimension_3D;
constexpr auto kSrgb = WGPUTextureFormat_RGBA8UnormSrgb;
constexpr auto kDepth = WGPUTextureFormat_Depth16Unorm;
constexpr auto kStorageBinding = WGPUTextureUsage_StorageBinding;
constexpr auto kAttachment = WGPUTextureUsage_RenderAttachment;

struct BadTexture {
  const char* error;
  TextureOptions options;
};

TEST_F(Textures, EachBrokenRuleIsNamed) {
  const BadTexture cases[] = {
      {"usage is empty", {.usage = 0}},
      {"usage 0x100 has unknown bits", {.usage = 0x100}},
      {"dimension has the unknown value", {.dimension = static_cast<WGPUTextureDimension>(9)}},
      {"is no texture format", {.format = WGPUTextureFormat_Undefined}},
      {"size 4x0x1 is empty", {.size = {4, 0, 1}}},
      {"maxTextureDimension1D 8192", {.usage = kSampled, .dimension = k1D, .size = {8193, 1, 1}}},
      {"maxTextureDimension2D 8192", {.size = {1, 8193, 1}}},
      {"maxTextureDimension3D 2048", {.dimension = k3D, .size = {1, 1, 2049}}},
      {"maxTextureArrayLayers 256", {.size = {1, 1, 257}}},
      {"a 1D texture has one row", {.usage = kSampled, .dimension = k1D}},
      {"1D texture cannot have the format",
       {.dimension = k1D, .size = {4, 1, 1}, .format = kDepth}},
      {"1D texture cannot have the usage", {.dimension = k1D, .size = {4, 1, 1}}},
      {"3D texture cannot have the format", {.dimension = k3D, .format = kDepth}},
      {"mipLevelCount is 0", {.mipLevelCount = 0}},
      {"allows 1 to 3", {.size = {7, 1, 64}, .mipLevelCount = 4}},
      {"allows 1 to 7", {.dimension = k3D, .size = {7, 1, 64}, .mipLevelCount = 8}},
      {"allows 1 to 1", {.dimension = k1D, .size = {4, 1, 1}, .mipLevelCount = 2}},
      {"sampleCount is 2", {.sampleCount = 2}},
      {"multisampled texture must be 2D", {.mipLevelCount = 2, .sampleCount = 4}},
      {"multisampled texture must be 2D", {.size = {4, 4, 2}, .sampleCount = 4}},
      {"needs RenderAttachment", {.usage = kSampled, .sampleCount = 4}},
      {"cannot have StorageBinding", {.usage = kAttachment | kStorageBinding, .sampleCount = 4}},
      {"cannot be multisampled", {.format = WGPUTextureFormat_RGBA32Float, .sampleCount = 4}},
      {"RGB9E5Ufloat is not renderable", {.format = WGPUTextureFormat_RGB9E5Ufloat}},
      {"RGBA8UnormSrgb does not allow", {.usage = kStorageBinding, .format = kSrgb}},
      {"in more than being sRGB", {.viewFormats = {WGPUTextureFormat_BGRA8Unorm}}},
      {"viewFormats: the format BC1", {.viewFormats = {WGPUTextureFormat_BC1RGBAUnorm}}},
      {"goes with RenderAttachment", {.usage = WGPUTextureUsage_TransientAttachment}},
      {"and nothing else", {.usage = kTransient | WGPUTextureUsage_CopySrc}},
      {"cannot have viewFormats", {.usage = kTransient, .viewFormats = {kSrgb}}},
      {"transient texture must be 2D", {.usage = kTransient, .mipLevelCount = 2}},
  };
  for (const auto& [error, options] : cases) EXPECT_INVALID(error, newTexture(options));
}

TEST_F(Textures, TheLargestThatTheLimitsAllowHoldTheirTexels) {
  const TextureOptions cases[] = {{.usage = kSampled, .dimension = k1D, .size = {8192, 1, 1}},
                                  {.size = {8192, 1, 1}, .mipLevelCount = 14},
                                  {.size = {1, 1, 256}},
                                  {.usage = kSampled, .dimension = k3D, .size = {1, 1, 2048}}};
  for (const TextureOptions& options : cases) {
    const Texture texture = newTexture(options);
    const Words texels = sequence(size_t{options.size.width} * options.size.depthOrArrayLayers);
    writeTexture(texture, texels.data());
    EXPECT_EQ(as<uint32_t>(readTexture(texture)), texels);
  }
}

TEST_F(Textures, GettersGiveTheDescriptorEvenOfAnInvalidOne) {
  for (const uint32_t sampleCount : {1, 3}) {
    wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
    const Texture texture = newTexture({.usage = kSampled,
                                        .dimension = k3D,
                                        .size = {8, 7, 6},
                                        .format = kSrgb,
                                        .mipLevelCount = 2,
                                        .sampleCount = sampleCount});
    EXPECT_EQ(popError().empty(), sampleCount == 1);
    EXPECT_EQ(wgpuTextureGetUsage(texture), kSampled);
    EXPECT_EQ(wgpuTextureGetDimension(texture), k3D);
    EXPECT_EQ(wgpuTextureGetWidth(texture), 8U);
    EXPECT_EQ(wgpuTextureGetHeight(texture), 7U);
    EXPECT_EQ(wgpuTextureGetDepthOrArrayLayers(texture), 6U);
    EXPECT_EQ(wgpuTextureGetFormat(texture), kSrgb);
    EXPECT_EQ(wgpuTextureGetMipLevelCount(texture), 2U);
    EXPECT_EQ(wgpuTextureGetSampleCount(texture), sampleCount);
    EXPECT_EQ(wgpuTextureGetTextureBindingViewDimension(texture),
              WGPUTextureViewDimension_Undefined);
  }
}

TEST_F(Views, EachBrokenRuleIsNamed) {
  constexpr auto kCube = WGPUTextureViewDimension_Cube;
  const TextureOptions layered = {.size = {4, 4, 8}, .mipLevelCount = 2};
  const TextureOptions both = {.format = WGPUTextureFormat_Depth24PlusStencil8};
  const struct {
    const char* error;
    TextureOptions texture;
    ViewOptions view;
  } cases[] = {
      {"aspect is DepthOnly, which", {}, {.aspect = WGPUTextureAspect_DepthOnly}},
      {"aspect is StencilOnly", {.format = kDepth}, {.aspect = WGPUTextureAspect_StencilOnly}},
      {"aspect has the unknown value", {}, {.aspect = static_cast<WGPUTextureAspect>(9)}},
      {"viewFormats do not allow it", {}, {.format = kSrgb}},
      {"is Depth24Plus in this aspect",
       both,
       {.format = both.format, .aspect = WGPUTextureAspect_DepthOnly}},
      {"usage is StorageBinding, but", {}, {.usage = kStorageBinding}},
      {"RGBA8UnormSrgb does not allow",
       {.usage = kSampled | kStorageBinding, .viewFormats = {kSrgb}},
       {.format = kSrgb}},
      {"must have all of its usages", {.usage = kTransient}, {.usage = kAttachment}},
      {"0 mip levels from 2", layered, {.baseMipLevel = 2}},
      {"2 mip levels from 1", layered, {.baseMipLevel = 1, .mipLevelCount = 2}},
      {"2 mip levels from 4294967295", layered, {.baseMipLevel = UINT32_MAX, .mipLevelCount = 2}},
      {"0 layers from 8", layered, {.baseArrayLayer = 8}},
      {"6 layers from 3", layered, {.dimension = kCube, .baseArrayLayer = 3}},
      {"a 2D view has 1",
       layered,
       {.dimension = WGPUTextureViewDimension_2D, .arrayLayerCount = 2}},
      {"a Cube view has 6", layered, {.dimension = kCube, .arrayLayerCount = 5}},
      {"a multiple of 6", layered, {.dimension = WGPUTextureViewDimension_CubeArray}},
      {"square faces", {.size = {4, 2, 6}}, {.dimension = kCube}},
      {"dimension is 3D, but", {}, {.dimension = WGPUTextureViewDimension_3D}},
      {"dimension is 1D, but", {}, {.dimension = WGPUTextureViewDimension_1D}},
      {"must be 2D", {.sampleCount = 4}, {.dimension = WGPUTextureViewDimension_2DArray}},
      {"needs the feature TextureComponentSwizzle", {}, {.swizzle = kReversed}},
  };
  for (const auto& each : cases) {
    const Texture texture = newTexture(each.texture);
    EXPECT_INVALID(each.error, newView(texture, each.view));
  }
}

TEST_F(Views, ShowTheirOwnLevelsAndLayersInEveryDimension) {
  // The red of each texel is its index in its mip level, plus 100 in level 1.
  const auto numbered = [&](TextureOptions options) {
    options.usage = kSampled;
    Texture texture = newTexture(options);
    for (uint32_t mip = 0; mip < options.mipLevelCount; ++mip) {
      writeTexture(texture, sequence(64, 100 * mip).data(), {.mip = mip});
    }
    return texture;
  };
  const Texture row = numbered({.dimension = k1D, .size = {8, 1, 1}});
  const Texture layers = numbered({.size = {2, 2, 13}, .mipLevelCount = 2});
  const Texture volume = numbered({.dimension = k3D, .size = {4, 4, 4}, .mipLevelCount = 2});
  const struct {
    TextureView view;
    std::string type;
    std::string texel;
    float red;
  } cases[] = {
      {viewOf(row), "1d", "textureLoad(t, 5, 0)", 5},
      {newView(layers, {.dimension = WGPUTextureViewDimension_2D, .baseArrayLayer = 3}), "2d",
       "textureLoad(t, vec2(0, 1), 0)", 14},
      {newView(layers, {.baseMipLevel = 1, .baseArrayLayer = 2}), "2d_array",
       "textureLoad(t, vec2(0), 4, 0)", 106},
      {newView(layers, {.dimension = WGPUTextureViewDimension_Cube, .baseArrayLayer = 7}), "cube",
       "textureSampleLevel(t, s, vec3(0, -1, 0), 1)", 110},
      {newView(layers, {.dimension = WGPUTextureViewDimension_CubeArray, .baseArrayLayer = 1}),
       "cube_array", "textureSampleLevel(t, s, vec3(0, 0, 1), 1, 1)", 111},
      {newView(volume, {.baseMipLevel = 1}), "3d", "textureLoad(t, vec3(1, 0, 1), 0)", 105},
  };
  for (const auto& each : cases) {
    const Floats texel = evaluate("@group(0) @binding(1) var t: texture_" + each.type +
                                      "<f32>; @group(0) @binding(2) var s: sampler;"
                                      "fn texel() -> vec4f { _ = s; return " +
                                      each.texel + "; }",
                                  "round(255 * texel())", {each.view, newSampler()});
    EXPECT_EQ(texel, (Floats{each.red, 0, 0, 0})) << each.type;
  }
}

constexpr const char* kTexture2D = "@group(0) @binding(1) var t: texture_2d<f32>;";
constexpr const char* kFirstTexel = "round(255 * textureLoad(t, vec2(0), 0))";

TEST_F(Views, AStorageTextureIsSampledAsSrgbThroughAViewWithFewerUsages) {
  const Texture texture =
      newTexture({.usage = kSampled | kStorageBinding, .size = {1, 1, 1}, .viewFormats = {kSrgb}});
  writeTexture(texture, Words{0x80FF0080}.data());
  const TextureView srgb = newView(texture, {.format = kSrgb, .usage = kSampled});
  EXPECT_EQ(evaluate(kTexture2D, kFirstTexel, {srgb}), (Floats{55, 0, 255, 128}));
  EXPECT_EQ(evaluate(kTexture2D, kFirstTexel, {viewOf(texture)}), (Floats{128, 0, 255, 128}));
}

TEST_F(Views, TheIdentitySwizzleNeedsNoFeature) {
  const Texture texture = newTexture({.size = {1, 1, 1}});
  writeTexture(texture, Words{0x04030201}.data());
  const TextureView view =
      newView(texture, {.swizzle = {{.r = WGPUComponentSwizzle_R, .a = WGPUComponentSwizzle_A}}});
  EXPECT_EQ(evaluate(kTexture2D, kFirstTexel, {view}), (Floats{1, 2, 3, 4}));
}

TEST_F(ViewsWithFeatures, ASwizzleReordersWhatShadersReadAndServesNothingElse) {
  const Texture texture = newTexture({.usage = kSampled | kAttachment | kStorageBinding});
  writeTexture(texture, Words(16, 0x04030201).data());
  const TextureView reversed = newView(texture, {.swizzle = kReversed});
  const TextureView constants = newView(
      texture, {.swizzle = {{.r = WGPUComponentSwizzle_One, .b = WGPUComponentSwizzle_Zero}}});
  EXPECT_EQ(evaluate(kTexture2D, kFirstTexel, {reversed}), (Floats{4, 3, 2, 1}));
  EXPECT_EQ(evaluate(kTexture2D, kFirstTexel, {constants}), (Floats{255, 2, 0, 4}));

  const BindGroupLayout storage =
      newGroupLayout({{.storageTexture = {.access = WGPUStorageTextureAccess_WriteOnly,
                                          .format = WGPUTextureFormat_RGBA8Unorm}}});
  EXPECT_INVALID("which a storage texture cannot be", bindGroup(storage, {reversed}));
  EXPECT_INVALID("which an attachment cannot be", begin({cleared(reversed)}); end());
}

}  // namespace
}  // namespace skua::test
