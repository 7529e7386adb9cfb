// Every texture and vertex format: what it needs, that copies keep its bytes, and what they mean.
// Formats that the adapter lacks must be refused, so each test says something on every driver.

#include <algorithm>

#include "objects.h"

namespace skua::test {
namespace {

using Floats = std::vector<float>;
using Formats = AllFeaturesObjectTest;
using CoreFormats = ObjectTest;

#define F(name) WGPUTextureFormat_##name

constexpr auto kCore = WGPUFeatureName_CoreFeaturesAndLimits;
constexpr auto kTier1 = WGPUFeatureName_TextureFormatsTier1;
constexpr auto kNever = WGPUFeatureName_Force32;

// One texel of a colour format, and the components that it stands for.
struct Plain {
  WGPUTextureFormat format;
  const char* type;
  Bytes bytes;
  Floats values;
  WGPUFeatureName renders = kCore;
  WGPUFeatureName exists = kCore;
};

Bytes halves(const std::vector<uint16_t>& values) {
  const auto* first = reinterpret_cast<const uint8_t*>(values.data());
  return {first, first + 2 * values.size()};
}

Bytes words(const Words& values) {
  const auto* first = reinterpret_cast<const uint8_t*>(values.data());
  return {first, first + 4 * values.size()};
}

std::vector<Plain> plainFormats() {
  std::vector<Plain> all = {
      {F(RGBA8UnormSrgb), "f32", {255, 0, 188, 51}, {1, 0, 0.503F, 0.2F}},
      {F(BGRA8Unorm), "f32", {51, 102, 153, 204}, {0.6F, 0.4F, 0.2F, 0.8F}},
      {F(BGRA8UnormSrgb), "f32", {255, 0, 188, 51}, {0.503F, 0, 1, 0.2F}},
      {F(RGB10A2Uint), "u32", words({5 | 600 << 10 | 7 << 20 | 2U << 30}), {5, 600, 7, 2}},
      {F(RGB10A2Unorm), "f32", words({1023 | 341 << 20 | 3U << 30}), {1, 0, 1 / 3.F, 1}},
      {F(RG11B10Ufloat),
       "f32",
       words({15 << 6 | 16 << 17 | 14 << 27}),
       {1, 2, 0.5},
       WGPUFeatureName_RG11B10UfloatRenderable},
      {F(RGB9E5Ufloat), "f32", words({1 | 2 << 9 | 300 << 18 | 24U << 27}), {1, 2, 300}, kNever},
  };
  // Families with one, two and four components. The first row of each has all four.
  const auto family = [&](const Plain& four, WGPUTextureFormat two, WGPUTextureFormat one) {
    all.push_back(four);
    for (const WGPUTextureFormat format : {two, one}) {
      Plain fewer = all.back();
      fewer.format = format;
      fewer.bytes.resize(fewer.bytes.size() / 2);
      fewer.values.resize(fewer.values.size() / 2);
      all.push_back(fewer);
    }
  };
#define FAMILY(suffix, ...) family({F(RGBA##suffix), __VA_ARGS__}, F(RG##suffix), F(R##suffix))
  FAMILY(8Unorm, "f32", {51, 102, 153, 204}, {0.2F, 0.4F, 0.6F, 0.8F});
  FAMILY(8Snorm, "f32", {0x81, 127, 0, 127}, {-1, 1, 0, 1}, kTier1);
  FAMILY(8Uint, "u32", {200, 2, 3, 4}, {200, 2, 3, 4});
  FAMILY(8Sint, "i32", {0xFF, 2, 3, 4}, {-1, 2, 3, 4});
  FAMILY(16Unorm, "f32", halves({65535, 0, 0, 65535}), {1, 0, 0, 1}, kTier1, kTier1);
  FAMILY(16Snorm, "f32", halves({0x8001, 32767, 0, 32767}), {-1, 1, 0, 1}, kTier1, kTier1);
  FAMILY(16Uint, "u32", halves({40000, 2, 3, 4}), {40000, 2, 3, 4});
  FAMILY(16Sint, "i32", halves({0xFFFE, 300, 3, 4}), {-2, 300, 3, 4});
  FAMILY(16Float, "f32", halves({0xC000, 0x3C00, 0x3800, 0x4400}), {-2, 1, 0.5, 4});
  FAMILY(32Uint, "u32", words({1U << 31, 2, 3, 4}), {0x1p31, 2, 3, 4});
  FAMILY(32Sint, "i32", words({0xFFFFFFFD, 70000, 3, 4}), {-3, 70000, 3, 4});
  FAMILY(32Float, "f32", words({0xC0000000, 0x3F800000, 0x3F000000, 0x40800000}), {-2, 1, 0.5, 4});
#undef FAMILY
  return all;
}

struct Compressed {
  WGPUTextureFormat format;
  WGPUFeatureName feature;
  uint32_t width, height, bytes;
};

std::vector<Compressed> compressedFormats() {
  std::vector<Compressed> all;
  // Each call adds the formats that follow those before it in the enum.
  const auto add = [&](WGPUFeatureName feature, int count, uint32_t bytes, WGPUExtent3D block) {
    while (count-- > 0) {
      const auto format = static_cast<WGPUTextureFormat>(F(BC1RGBAUnorm) + all.size());
      all.push_back({format, feature, block.width, block.height, bytes});
    }
  };
  for (const uint32_t bytes : {8, 16, 16, 8, 16, 16, 16}) {
    add(WGPUFeatureName_TextureCompressionBC, 2, bytes, {4, 4});
  }
  for (const uint32_t bytes : {8, 8, 16, 8, 16}) {
    add(WGPUFeatureName_TextureCompressionETC2, 2, bytes, {4, 4});
  }
  const WGPUExtent3D astcBlocks[] = {{4, 4},  {5, 4},   {5, 5},   {6, 5},  {6, 6},
                                     {8, 5},  {8, 6},   {8, 8},   {10, 5}, {10, 6},
                                     {10, 8}, {10, 10}, {12, 10}, {12, 12}};
  for (const WGPUExtent3D block : astcBlocks) {
    add(WGPUFeatureName_TextureCompressionASTC, 2, 16, block);
  }
  return all;
}

// What a shader sees: missing components are 0, and a missing alpha is 1.
void expectComponents(const Floats& found, Floats expected) {
  while (expected.size() < 4) expected.push_back(expected.size() == 3 ? 1 : 0);
  for (size_t i = 0; i < 4; ++i) EXPECT_NEAR(found.at(i), expected[i], 0.004) << "component " << i;
}

// Sends `data`, three blocks by two in two layers, through a second texture and a buffer.
void expectRoundTrip(const Gpu& gpu, WGPUTextureFormat format, const Bytes& data,
                     WGPUExtent3D block = {1, 1}) {
  const WGPUExtent3D size = {3 * block.width, 2 * block.height, 2};
  const auto rowBytes = static_cast<uint32_t>(data.size() / 4);
  const Texture first = gpu.createTexture(size, format, Gpu::kCopyable);
  const Texture second = gpu.createTexture(size, format, Gpu::kCopyable);
  const Buffer buffer = gpu.createBuffer(1024);
  const WGPUTexelCopyTextureInfo from{first};
  const WGPUTexelCopyTextureInfo to{second};
  const WGPUTexelCopyBufferLayout packed{0, rowBytes, 2};
  const WGPUTexelCopyBufferInfo padded{{0, 256, 2}, buffer};
  wgpuQueueWriteTexture(gpu.queue, &from, data.data(), data.size(), &packed, &size);
  const CommandEncoder encoder = gpu.createEncoder();
  wgpuCommandEncoderCopyTextureToTexture(encoder, &from, &to, &size);
  wgpuCommandEncoderCopyTextureToBuffer(encoder, &to, &padded, &size);
  gpu.submit(encoder);

  Bytes expected(1024);
  for (size_t row = 0; row < 4; ++row) {
    std::memcpy(&expected[256 * row], &data[rowBytes * row], rowBytes);
  }
  EXPECT_EQ(gpu.readBytes(buffer), expected);
}

// Twelve blocks of differing bytes, low enough to make no NaN and no second encoding of -1.
Bytes pattern(size_t blockBytes) {
  Bytes bytes(12 * blockBytes);
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<uint8_t>(1 + i % 59);
  return bytes;
}

TEST(FormatTables, ListEveryFormat) {
  constexpr size_t kDepthStencilCount = 6;
  EXPECT_EQ(compressedFormats().back().format, F(ASTC12x12UnormSrgb));
  EXPECT_EQ(plainFormats().size() + kDepthStencilCount + compressedFormats().size(),
            size_t{F(ASTC12x12UnormSrgb)});
}

TEST_F(Formats, CopiesKeepTheBytesOfEveryColourFormat) {
  const auto check = [&](WGPUTextureFormat format, WGPUFeatureName feature, size_t bytes,
                         WGPUExtent3D block) {
    SCOPED_TRACE(testing::Message() << "format " << format);
    if (wgpuDeviceHasFeature(device, feature) ||
        (feature == WGPUFeatureName_TextureFormatsTier1 &&
         wgpuDeviceHasFeature(device, WGPUFeatureName_SkuaNorm16TextureFormats))) {
      expectRoundTrip(*this, format, pattern(bytes), block);
    } else {
      EXPECT_INVALID("needs the feature", newTexture({.usage = kSampled, .format = format}));
    }
  };
  for (const Plain& each : plainFormats()) {
    check(each.format, each.exists, each.bytes.size(), {1, 1});
  }
  for (const Compressed& each : compressedFormats()) {
    check(each.format, each.feature, each.bytes, {each.width, each.height});
  }
}

TEST_F(Formats, ShadersDecodeEveryPlainFormat) {
  for (const Plain& each : plainFormats()) {
    if (!wgpuDeviceHasFeature(device, each.exists)) continue;
    SCOPED_TRACE(testing::Message() << "format " << each.format);
    const Texture texture = createTexture({1, 1, 1}, each.format, kSampled);
    writeTexture(texture, each.bytes.data(),
                 {.blockBytes = static_cast<uint32_t>(each.bytes.size())});
    expectComponents(
        evaluate(std::string("@group(0) @binding(1) var t: texture_2d<") + each.type + ">;",
                 "textureLoad(t, vec2(0), 0)", {viewOf(texture)}),
        each.values);
  }
}

TEST_F(Formats, ClearsEncodeEveryRenderableFormat) {
  for (Plain& each : plainFormats()) {
    if (!wgpuDeviceHasFeature(device, each.exists)) continue;
    SCOPED_TRACE(testing::Message() << "format " << each.format);
    WGPUSkuaFormatInfo info = WGPU_SKUA_FORMAT_INFO_INIT;
    wgpuAdapterSkuaGetFormatInfo(adapter, each.format, &info);
    if (!wgpuDeviceHasFeature(device, each.renders) &&
        !(info.abilities & WGPUSkuaFormatAbility_Render)) {
      EXPECT_INVALID("is not renderable", createTexture({1, 1, 1}, each.format));
      continue;
    }
    const Texture texture = createTexture({1, 1, 1}, each.format);
    Floats& color = each.values;
    color.resize(4);
    begin({cleared(viewOf(texture), {color[0], color[1], color[2], color[3]})});
    end();
    EXPECT_EQ(readTexture(texture, {.blockBytes = static_cast<uint32_t>(each.bytes.size())}),
              each.bytes);
  }
}

TEST_F(Formats, ShadersStoreToEveryCoreStorageFormat) {
  const std::pair<WGPUTextureFormat, std::string> names[] = {
      {F(RGBA8Unorm), "rgba8unorm"},   {F(RGBA8Snorm), "rgba8snorm"}, {F(RGBA8Uint), "rgba8uint"},
      {F(RGBA8Sint), "rgba8sint"},     {F(RGBA16Uint), "rgba16uint"}, {F(RGBA16Sint), "rgba16sint"},
      {F(RGBA16Float), "rgba16float"}, {F(R32Uint), "r32uint"},       {F(R32Sint), "r32sint"},
      {F(R32Float), "r32float"},       {F(RG32Uint), "rg32uint"},     {F(RG32Sint), "rg32sint"},
      {F(RG32Float), "rg32float"},     {F(RGBA32Uint), "rgba32uint"}, {F(RGBA32Sint), "rgba32sint"},
      {F(RGBA32Float), "rgba32float"}, {F(BGRA8Unorm), "bgra8unorm"}};
  const std::vector<Plain> formats = plainFormats();
  for (const auto& [format, name] : names) {
    if (format == F(BGRA8Unorm) &&
        !wgpuDeviceHasFeature(device, WGPUFeatureName_BGRA8UnormStorage)) {
      continue;
    }
    Plain plain = *std::find_if(formats.begin(), formats.end(),
                                [wanted = format](const Plain& p) { return p.format == wanted; });
    plain.values.resize(4);
    const Texture texture =
        createTexture({1, 1, 1}, format, kCopyable | WGPUTextureUsage_StorageBinding);
    runCompute("@group(0) @binding(0) var t: texture_storage_2d<" + name + R"(, write>;
                @group(0) @binding(1) var<storage> color: vec4f;
                @compute @workgroup_size(1) fn main() { textureStore(t, vec2(0), vec4<)" +
                   plain.type + ">(color)); }",
               {viewOf(texture), bufferWith(plain.values)});
    EXPECT_EQ(readTexture(texture, {.blockBytes = static_cast<uint32_t>(plain.bytes.size())}),
              plain.bytes)
        << name;
  }
}

TEST_F(Formats, EachDepthAndStencilAspectIsClearedSampledAndCopied) {
  const struct {
    WGPUTextureFormat format;
    bool hasDepth, hasStencil;
    Bytes depthBytes;  // Of the depth 1, where it can be copied out.
  } cases[] = {{F(Stencil8), false, true},
               {F(Depth16Unorm), true, false, {0xFF, 0xFF}},
               {F(Depth24Plus), true, false},
               {F(Depth24PlusStencil8), true, true},
               {F(Depth32Float), true, false, words({0x3F800000})},
               {F(Depth32FloatStencil8), true, true, words({0x3F800000})}};
  for (const auto& each : cases) {
    if (each.format == F(Depth32FloatStencil8) &&
        !wgpuDeviceHasFeature(device, WGPUFeatureName_Depth32FloatStencil8)) {
      continue;
    }
    SCOPED_TRACE(testing::Message() << "format " << each.format);
    const Texture drawn = newTexture({.size = {1, 1, 1}, .format = each.format});
    const Texture copy = newTexture({.size = {1, 1, 1}, .format = each.format});
    const TextureView view = viewOf(drawn);
    WGPURenderPassDepthStencilAttachment attachment{
        .view = view, .depthClearValue = 1, .stencilClearValue = 0x1A5};
    if (each.hasDepth) {
      attachment.depthLoadOp = WGPULoadOp_Clear;
      attachment.depthStoreOp = WGPUStoreOp_Store;
    }
    if (each.hasStencil) {
      attachment.stencilLoadOp = WGPULoadOp_Clear;
      attachment.stencilStoreOp = WGPUStoreOp_Store;
    }
    begin({}, &attachment);
    wgpuRenderPassEncoderEnd(pass);
    const WGPUTexelCopyTextureInfo from{drawn};
    const WGPUTexelCopyTextureInfo to{copy};
    const WGPUExtent3D size{1, 1, 1};
    wgpuCommandEncoderCopyTextureToTexture(encoder, &from, &to, &size);
    submit(encoder);

    constexpr auto kDepthOnly = WGPUTextureAspect_DepthOnly;
    constexpr auto kStencilOnly = WGPUTextureAspect_StencilOnly;
    if (each.hasDepth) {
      EXPECT_EQ(evaluate("@group(0) @binding(1) var t: texture_depth_2d;",
                         "textureLoad(t, vec2(0), 0)", {newView(copy, {.aspect = kDepthOnly})}),
                Floats(4, 1));
    }
    if (const auto bytes = static_cast<uint32_t>(each.depthBytes.size())) {
      EXPECT_EQ(readTexture(copy, {.blockBytes = bytes, .aspect = kDepthOnly}), each.depthBytes);
    }
    if (each.hasStencil) {
      EXPECT_EQ(
          evaluate("@group(0) @binding(1) var t: texture_2d<u32>;",
                   "textureLoad(t, vec2(0), 0).rrrr", {newView(copy, {.aspect = kStencilOnly})}),
          Floats(4, 0xA5));
      EXPECT_EQ(readTexture(copy, {.blockBytes = 1, .aspect = kStencilOnly}), Bytes{0xA5});
    }
  }
}

TEST_F(Formats, CompressedBlocksAreDecodedAndNeverSplit) {
  if (!wgpuDeviceHasFeature(device, WGPUFeatureName_TextureCompressionBC)) {
    GTEST_SKIP() << "the adapter has no BC formats";
  }
  TextureOptions options{.usage = kSampled, .size = {8, 4, 1}, .format = F(BC1RGBAUnorm)};
  const Texture texture = newTexture(options);
  // Each block has two RGB565 colours, and every texel picks the first.
  const Words blocks = {0xF800, 0, 0x07FF, 0};
  writeTexture(texture, blocks.data(), {.blockBytes = 8, .blockSize = 4});
  expectComponents(evaluate("@group(0) @binding(1) var t: texture_2d<f32>;",
                            "textureLoad(t, vec2(5, 2), 0)", {viewOf(texture)}),
                   {0, 1, 1});

  const WGPUTexelCopyTextureInfo halfway{.texture = texture, .origin = {2, 0, 0}};
  const WGPUTexelCopyBufferLayout layout = WGPU_TEXEL_COPY_BUFFER_LAYOUT_INIT;
  const WGPUExtent3D size{4, 4, 1};
  EXPECT_INVALID("splits the 4x4 blocks",
                 wgpuQueueWriteTexture(queue, &halfway, blocks.data(), 16, &layout, &size));
  options.size.width = 6;
  EXPECT_INVALID("no whole number of the 4x4 blocks", newTexture(options));

  if (wgpuDeviceHasFeature(device, WGPUFeatureName_TextureCompressionBCSliced3D)) {
    options.dimension = WGPUTextureDimension_3D;
    options.size = {4, 4, 2};
    const Texture volume = newTexture(options);
    writeTexture(volume, blocks.data(), {.blockBytes = 8, .blockSize = 4});
    expectComponents(evaluate("@group(0) @binding(1) var t: texture_3d<f32>;",
                              "textureLoad(t, vec3(1, 2, 1), 0)", {viewOf(volume)}),
                     {0, 1, 1});
  }
}

TEST_F(CoreFormats, OptionalFormatsAndAbilitiesNeedTheirFeatures) {
  for (const Compressed& each : compressedFormats()) {
    EXPECT_INVALID("needs the feature TextureCompression", newTexture({.format = each.format}));
  }
  EXPECT_INVALID("feature TextureFormatsTier1", newTexture({.format = F(R16Unorm)}));
  EXPECT_INVALID("feature Depth32FloatStencil8", newTexture({.format = F(Depth32FloatStencil8)}));
  EXPECT_INVALID("not renderable", newTexture({.format = F(RG11B10Ufloat)}));
  EXPECT_INVALID("not renderable", newTexture({.format = F(RGBA8Snorm)}));
  for (const WGPUTextureFormat format : {F(BGRA8Unorm), F(R8Unorm)}) {
    EXPECT_INVALID("usage has StorageBinding",
                   newTexture({.usage = WGPUTextureUsage_StorageBinding, .format = format}));
  }
  const BindGroupLayout filterable =
      newGroupLayout({{.texture = {.sampleType = WGPUTextureSampleType_Float}}});
  EXPECT_INVALID("which is UnfilterableFloat",
                 bindGroup(filterable, {newView({.format = F(R32Float)})}));
}

TEST_F(CoreFormats, VertexShadersDecodeEveryVertexFormat) {
  struct Attribute {
    WGPUVertexFormat format;
    WGPUTextureFormat twin;  // Its first `components` have the same bytes and meaning.
    size_t components;
  };
#define SIZES(name, twin)                                                             \
  {WGPUVertexFormat_##name, F(twin), 1}, {WGPUVertexFormat_##name##x2, F(twin), 2}, { \
    WGPUVertexFormat_##name##x4, F(twin), 4                                           \
  }
  const Attribute attributes[] = {SIZES(Uint8, RGBA8Uint),
                                  SIZES(Sint8, RGBA8Sint),
                                  SIZES(Unorm8, RGBA8Unorm),
                                  SIZES(Snorm8, RGBA8Snorm),
                                  SIZES(Uint16, RGBA16Uint),
                                  SIZES(Sint16, RGBA16Sint),
                                  SIZES(Unorm16, RGBA16Unorm),
                                  SIZES(Snorm16, RGBA16Snorm),
                                  SIZES(Float16, RGBA16Float),
                                  SIZES(Float32, RGBA32Float),
                                  SIZES(Uint32, RGBA32Uint),
                                  SIZES(Sint32, RGBA32Sint),
                                  {WGPUVertexFormat_Float32x3, F(RGBA32Float), 3},
                                  {WGPUVertexFormat_Uint32x3, F(RGBA32Uint), 3},
                                  {WGPUVertexFormat_Sint32x3, F(RGBA32Sint), 3},
                                  {WGPUVertexFormat_Unorm10_10_10_2, F(RGB10A2Unorm), 4},
                                  {WGPUVertexFormat_Unorm8x4BGRA, F(BGRA8Unorm), 4}};
#undef SIZES
  static_assert(std::size(attributes) == WGPUVertexFormat_Unorm8x4BGRA);

  const std::vector<Plain> formats = plainFormats();
  const Texture result = createTexture({1, 1, 1}, F(RGBA32Float));
  for (const Attribute& each : attributes) {
    SCOPED_TRACE(testing::Message() << "vertex format " << each.format);
    Plain twin = *std::find_if(formats.begin(), formats.end(),
                               [&](const Plain& plain) { return plain.format == each.twin; });
    const WGPUVertexAttribute attribute{.format = each.format};
    const RenderPipeline pipeline = renderPipeline(
        std::string("alias Value = vec4<") + twin.type + R"(>;
          struct Point { @builtin(position) at: vec4f, @location(0) @interpolate(flat) v: vec4f }
          @vertex fn v(@location(0) value: Value) -> Point {
            return Point(vec4f(0, 0, 0, 1), vec4f(value));
          }
          @fragment fn f(point: Point) -> @location(0) vec4f { return point.v; })",
        {.targets = {{.format = F(RGBA32Float), .writeMask = WGPUColorWriteMask_All}},
         .buffers = {{.stepMode = WGPUVertexStepMode_Vertex,
                      .arrayStride = 16,
                      .attributeCount = 1,
                      .attributes = &attribute}},
         .primitive = {.topology = WGPUPrimitiveTopology_PointList}});
    twin.bytes.resize(16);
    begin({cleared(viewOf(result))});
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    wgpuRenderPassEncoderSetVertexBuffer(pass, 0, bufferWith(twin.bytes, WGPUBufferUsage_Vertex), 0,
                                         WGPU_WHOLE_SIZE);
    wgpuRenderPassEncoderDraw(pass, 1, 1, 0, 0);
    end();
    twin.values.resize(each.components);
    expectComponents(as<float>(readTexture(result, {.blockBytes = 16})), twin.values);
  }
}

}  // namespace
}  // namespace skua::test
