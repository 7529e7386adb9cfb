#include "vulkan/formats.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <variant>

#include "vulkan/physical_device.h"

namespace skua::vk {

namespace {

constexpr WGPUTextureSampleType kFloat = WGPUTextureSampleType_Float;
constexpr WGPUTextureSampleType kUnfilterable = WGPUTextureSampleType_UnfilterableFloat;
constexpr WGPUTextureSampleType kSint = WGPUTextureSampleType_Sint;
constexpr WGPUTextureSampleType kUint = WGPUTextureSampleType_Uint;

// The feature that grants an ability. No set has kNever.
constexpr WGPUFeatureName kAlways = WGPUFeatureName_CoreFeaturesAndLimits;
constexpr WGPUFeatureName kTier1 = WGPUFeatureName_TextureFormatsTier1;
constexpr WGPUFeatureName kTier2 = WGPUFeatureName_TextureFormatsTier2;
constexpr WGPUFeatureName kNorm16 = WGPUFeatureName_SkuaNorm16TextureFormats;
constexpr WGPUFeatureName kNever = WGPUFeatureName_Force32;

// What a format can do as a colour attachment.
struct Target {
  WGPUFeatureName feature;
  bool multisample;
  bool blend;
  bool resolve;
};

constexpr Target kNoTarget = {kNever, false, false, false};
constexpr Target kRender = {kAlways, false, false, false};
constexpr Target kMultisample = {kAlways, true, false, false};
constexpr Target kBlend = {kAlways, true, true, false};
constexpr Target kResolve = {kAlways, true, true, true};
constexpr Target kTier1Resolve = {kTier1, true, true, true};
constexpr Target kSnorm16 = {kTier1, true, true, false};
constexpr Target kRg11b10 = {WGPUFeatureName_RG11B10UfloatRenderable, true, true, true};

struct PlainRow {
  WGPUTextureFormat format;
  VkFormat vkFormat;
  WGPUTextureSampleType sampleType;
  uint8_t components;
  uint8_t bytes;
  uint8_t targetCost;
  uint8_t targetAlignment;
  Target target;
  WGPUFeatureName storage;  // Read-only and write-only.
  WGPUFeatureName storageReadWrite;
  WGPUFeatureName feature = kAlways;  // Without it the format does not exist.
};

// The features that a family of compressed formats needs, in 2D textures and in 3D ones.
struct Compression {
  WGPUFeatureName feature;
  WGPUFeatureName sliced3D;
};

constexpr Compression kBc = {WGPUFeatureName_TextureCompressionBC,
                             WGPUFeatureName_TextureCompressionBCSliced3D};
constexpr Compression kEtc2 = {WGPUFeatureName_TextureCompressionETC2, kNever};
constexpr Compression kAstc = {WGPUFeatureName_TextureCompressionASTC,
                               WGPUFeatureName_TextureCompressionASTCSliced3D};

struct CompressedRow {
  WGPUTextureFormat format;
  VkFormat vkFormat;
  Compression compression;
  uint8_t components;
  uint8_t blockWidth;
  uint8_t blockHeight;
  uint8_t blockBytes;
  // The format that differs only in being sRGB, if there is one.
  WGPUTextureFormat srgb = WGPUTextureFormat_Undefined;
  VkFormat vkSrgb = VK_FORMAT_UNDEFINED;
};

struct DepthStencilRow {
  WGPUTextureFormat format;
  // For a format that Vulkan does not guarantee, the member that has the driver's choice.
  std::variant<VkFormat, VkFormat PhysicalDevice::*> vkFormat;
  uint8_t bytes;  // The most that a texel takes, if Vulkan's format is not S8_UINT.
  Format::Aspect depth;
  Format::Aspect stencil;
  WGPUFeatureName feature = kAlways;
};

#define F(name) WGPUTextureFormat_##name
#define V(name) VK_FORMAT_##name
#define WITH_SRGB(name, vkName, ...) \
  { F(name), V(vkName##_UNORM_BLOCK), __VA_ARGS__, F(name##Srgb), V(vkName##_SRGB_BLOCK) }

constexpr PlainRow kPlainFormats[] = {
    {F(R8Unorm), V(R8_UNORM), kFloat, 1, 1, 1, 1, kResolve, kTier1, kTier2},
    {F(R8Snorm), V(R8_SNORM), kFloat, 1, 1, 1, 1, kTier1Resolve, kTier1, kNever},
    {F(R8Uint), V(R8_UINT), kUint, 1, 1, 1, 1, kMultisample, kTier1, kTier2},
    {F(R8Sint), V(R8_SINT), kSint, 1, 1, 1, 1, kMultisample, kTier1, kTier2},
    {F(RG8Unorm), V(R8G8_UNORM), kFloat, 2, 2, 2, 1, kResolve, kTier1, kNever},
    {F(RG8Snorm), V(R8G8_SNORM), kFloat, 2, 2, 2, 1, kTier1Resolve, kTier1, kNever},
    {F(RG8Uint), V(R8G8_UINT), kUint, 2, 2, 2, 1, kMultisample, kTier1, kNever},
    {F(RG8Sint), V(R8G8_SINT), kSint, 2, 2, 2, 1, kMultisample, kTier1, kNever},
    {F(RGBA8Unorm), V(R8G8B8A8_UNORM), kFloat, 4, 4, 8, 1, kResolve, kAlways, kTier2},
    {F(RGBA8UnormSrgb), V(R8G8B8A8_SRGB), kFloat, 4, 4, 8, 1, kResolve, kNever, kNever},
    {F(RGBA8Snorm), V(R8G8B8A8_SNORM), kFloat, 4, 4, 8, 1, kTier1Resolve, kAlways, kNever},
    {F(RGBA8Uint), V(R8G8B8A8_UINT), kUint, 4, 4, 4, 1, kMultisample, kAlways, kTier2},
    {F(RGBA8Sint), V(R8G8B8A8_SINT), kSint, 4, 4, 4, 1, kMultisample, kAlways, kTier2},
    {F(BGRA8Unorm), V(B8G8R8A8_UNORM), kFloat, 4, 4, 8, 1, kResolve, kNever, kNever},
    {F(BGRA8UnormSrgb), V(B8G8R8A8_SRGB), kFloat, 4, 4, 8, 1, kResolve, kNever, kNever},
    {F(R16Uint), V(R16_UINT), kUint, 1, 2, 2, 2, kMultisample, kTier1, kTier2},
    {F(R16Sint), V(R16_SINT), kSint, 1, 2, 2, 2, kMultisample, kTier1, kTier2},
    {F(R16Float), V(R16_SFLOAT), kFloat, 1, 2, 2, 2, kResolve, kTier1, kTier2},
    {F(RG16Uint), V(R16G16_UINT), kUint, 2, 4, 4, 2, kMultisample, kTier1, kNever},
    {F(RG16Sint), V(R16G16_SINT), kSint, 2, 4, 4, 2, kMultisample, kTier1, kNever},
    {F(RG16Float), V(R16G16_SFLOAT), kFloat, 2, 4, 4, 2, kResolve, kTier1, kNever},
    {F(RGBA16Uint), V(R16G16B16A16_UINT), kUint, 4, 8, 8, 2, kMultisample, kAlways, kTier2},
    {F(RGBA16Sint), V(R16G16B16A16_SINT), kSint, 4, 8, 8, 2, kMultisample, kAlways, kTier2},
    {F(RGBA16Float), V(R16G16B16A16_SFLOAT), kFloat, 4, 8, 8, 2, kResolve, kAlways, kTier2},
    {F(R32Uint), V(R32_UINT), kUint, 1, 4, 4, 4, kRender, kAlways, kAlways},
    {F(R32Sint), V(R32_SINT), kSint, 1, 4, 4, 4, kRender, kAlways, kAlways},
    {F(R32Float), V(R32_SFLOAT), kUnfilterable, 1, 4, 4, 4, kMultisample, kAlways, kAlways},
    {F(RG32Uint), V(R32G32_UINT), kUint, 2, 8, 8, 4, kRender, kAlways, kNever},
    {F(RG32Sint), V(R32G32_SINT), kSint, 2, 8, 8, 4, kRender, kAlways, kNever},
    {F(RG32Float), V(R32G32_SFLOAT), kUnfilterable, 2, 8, 8, 4, kRender, kAlways, kNever},
    {F(RGBA32Uint), V(R32G32B32A32_UINT), kUint, 4, 16, 16, 4, kRender, kAlways, kTier2},
    {F(RGBA32Sint), V(R32G32B32A32_SINT), kSint, 4, 16, 16, 4, kRender, kAlways, kTier2},
    {F(RGBA32Float), V(R32G32B32A32_SFLOAT), kUnfilterable, 4, 16, 16, 4, kRender, kAlways, kTier2},
    {F(RGB10A2Uint), V(A2B10G10R10_UINT_PACK32), kUint, 4, 4, 8, 4, kMultisample, kTier1, kNever},
    {F(RGB10A2Unorm), V(A2B10G10R10_UNORM_PACK32), kFloat, 4, 4, 8, 4, kResolve, kTier1, kNever},
    {F(RG11B10Ufloat), V(B10G11R11_UFLOAT_PACK32), kFloat, 3, 4, 8, 4, kRg11b10, kTier1, kNever},
    {F(RGB9E5Ufloat), V(E5B9G9R9_UFLOAT_PACK32), kFloat, 3, 4, 0, 0, kNoTarget, kNever, kNever},
};

// These exist with TextureFormatsTier1, and have other abilities with SkuaNorm16TextureFormats.
constexpr PlainRow kNorm16Formats[] = {
    {F(R16Unorm), V(R16_UNORM), kUnfilterable, 1, 2, 2, 2, kBlend, kAlways, kNever},
    {F(R16Snorm), V(R16_SNORM), kUnfilterable, 1, 2, 2, 2, kSnorm16, kAlways, kNever},
    {F(RG16Unorm), V(R16G16_UNORM), kUnfilterable, 2, 4, 4, 2, kBlend, kAlways, kNever},
    {F(RG16Snorm), V(R16G16_SNORM), kUnfilterable, 2, 4, 4, 2, kSnorm16, kAlways, kNever},
    {F(RGBA16Unorm), V(R16G16B16A16_UNORM), kUnfilterable, 4, 8, 8, 2, kBlend, kAlways, kNever},
    {F(RGBA16Snorm), V(R16G16B16A16_SNORM), kUnfilterable, 4, 8, 8, 2, kSnorm16, kAlways, kNever},
};

// The first of each pair differs from the second only in not being sRGB.
constexpr std::pair<WGPUTextureFormat, WGPUTextureFormat> kPlainSrgbPairs[] = {
    {F(RGBA8Unorm), F(RGBA8UnormSrgb)},
    {F(BGRA8Unorm), F(BGRA8UnormSrgb)},
};

constexpr CompressedRow kCompressedFormats[] = {
    WITH_SRGB(BC1RGBAUnorm, BC1_RGBA, kBc, 4, 4, 4, 8),
    WITH_SRGB(BC2RGBAUnorm, BC2, kBc, 4, 4, 4, 16),
    WITH_SRGB(BC3RGBAUnorm, BC3, kBc, 4, 4, 4, 16),
    {F(BC4RUnorm), V(BC4_UNORM_BLOCK), kBc, 1, 4, 4, 8},
    {F(BC4RSnorm), V(BC4_SNORM_BLOCK), kBc, 1, 4, 4, 8},
    {F(BC5RGUnorm), V(BC5_UNORM_BLOCK), kBc, 2, 4, 4, 16},
    {F(BC5RGSnorm), V(BC5_SNORM_BLOCK), kBc, 2, 4, 4, 16},
    {F(BC6HRGBUfloat), V(BC6H_UFLOAT_BLOCK), kBc, 3, 4, 4, 16},
    {F(BC6HRGBFloat), V(BC6H_SFLOAT_BLOCK), kBc, 3, 4, 4, 16},
    WITH_SRGB(BC7RGBAUnorm, BC7, kBc, 4, 4, 4, 16),
    WITH_SRGB(ETC2RGB8Unorm, ETC2_R8G8B8, kEtc2, 3, 4, 4, 8),
    WITH_SRGB(ETC2RGB8A1Unorm, ETC2_R8G8B8A1, kEtc2, 4, 4, 4, 8),
    WITH_SRGB(ETC2RGBA8Unorm, ETC2_R8G8B8A8, kEtc2, 4, 4, 4, 16),
    {F(EACR11Unorm), V(EAC_R11_UNORM_BLOCK), kEtc2, 1, 4, 4, 8},
    {F(EACR11Snorm), V(EAC_R11_SNORM_BLOCK), kEtc2, 1, 4, 4, 8},
    {F(EACRG11Unorm), V(EAC_R11G11_UNORM_BLOCK), kEtc2, 2, 4, 4, 16},
    {F(EACRG11Snorm), V(EAC_R11G11_SNORM_BLOCK), kEtc2, 2, 4, 4, 16},
    WITH_SRGB(ASTC4x4Unorm, ASTC_4x4, kAstc, 4, 4, 4, 16),
    WITH_SRGB(ASTC5x4Unorm, ASTC_5x4, kAstc, 4, 5, 4, 16),
    WITH_SRGB(ASTC5x5Unorm, ASTC_5x5, kAstc, 4, 5, 5, 16),
    WITH_SRGB(ASTC6x5Unorm, ASTC_6x5, kAstc, 4, 6, 5, 16),
    WITH_SRGB(ASTC6x6Unorm, ASTC_6x6, kAstc, 4, 6, 6, 16),
    WITH_SRGB(ASTC8x5Unorm, ASTC_8x5, kAstc, 4, 8, 5, 16),
    WITH_SRGB(ASTC8x6Unorm, ASTC_8x6, kAstc, 4, 8, 6, 16),
    WITH_SRGB(ASTC8x8Unorm, ASTC_8x8, kAstc, 4, 8, 8, 16),
    WITH_SRGB(ASTC10x5Unorm, ASTC_10x5, kAstc, 4, 10, 5, 16),
    WITH_SRGB(ASTC10x6Unorm, ASTC_10x6, kAstc, 4, 10, 6, 16),
    WITH_SRGB(ASTC10x8Unorm, ASTC_10x8, kAstc, 4, 10, 8, 16),
    WITH_SRGB(ASTC10x10Unorm, ASTC_10x10, kAstc, 4, 10, 10, 16),
    WITH_SRGB(ASTC12x10Unorm, ASTC_12x10, kAstc, 4, 12, 10, 16),
    WITH_SRGB(ASTC12x12Unorm, ASTC_12x12, kAstc, 4, 12, 12, 16),
};

constexpr VertexFormat kVertexFormats[] = {
    {WGPUVertexFormat_Uint8, V(R8_UINT), ScalarKind::Uint, 1, 1},
    {WGPUVertexFormat_Uint8x2, V(R8G8_UINT), ScalarKind::Uint, 2, 2},
    {WGPUVertexFormat_Uint8x4, V(R8G8B8A8_UINT), ScalarKind::Uint, 4, 4},
    {WGPUVertexFormat_Sint8, V(R8_SINT), ScalarKind::Sint, 1, 1},
    {WGPUVertexFormat_Sint8x2, V(R8G8_SINT), ScalarKind::Sint, 2, 2},
    {WGPUVertexFormat_Sint8x4, V(R8G8B8A8_SINT), ScalarKind::Sint, 4, 4},
    {WGPUVertexFormat_Unorm8, V(R8_UNORM), ScalarKind::Float, 1, 1},
    {WGPUVertexFormat_Unorm8x2, V(R8G8_UNORM), ScalarKind::Float, 2, 2},
    {WGPUVertexFormat_Unorm8x4, V(R8G8B8A8_UNORM), ScalarKind::Float, 4, 4},
    {WGPUVertexFormat_Snorm8, V(R8_SNORM), ScalarKind::Float, 1, 1},
    {WGPUVertexFormat_Snorm8x2, V(R8G8_SNORM), ScalarKind::Float, 2, 2},
    {WGPUVertexFormat_Snorm8x4, V(R8G8B8A8_SNORM), ScalarKind::Float, 4, 4},
    {WGPUVertexFormat_Uint16, V(R16_UINT), ScalarKind::Uint, 1, 2},
    {WGPUVertexFormat_Uint16x2, V(R16G16_UINT), ScalarKind::Uint, 2, 4},
    {WGPUVertexFormat_Uint16x4, V(R16G16B16A16_UINT), ScalarKind::Uint, 4, 8},
    {WGPUVertexFormat_Sint16, V(R16_SINT), ScalarKind::Sint, 1, 2},
    {WGPUVertexFormat_Sint16x2, V(R16G16_SINT), ScalarKind::Sint, 2, 4},
    {WGPUVertexFormat_Sint16x4, V(R16G16B16A16_SINT), ScalarKind::Sint, 4, 8},
    {WGPUVertexFormat_Unorm16, V(R16_UNORM), ScalarKind::Float, 1, 2},
    {WGPUVertexFormat_Unorm16x2, V(R16G16_UNORM), ScalarKind::Float, 2, 4},
    {WGPUVertexFormat_Unorm16x4, V(R16G16B16A16_UNORM), ScalarKind::Float, 4, 8},
    {WGPUVertexFormat_Snorm16, V(R16_SNORM), ScalarKind::Float, 1, 2},
    {WGPUVertexFormat_Snorm16x2, V(R16G16_SNORM), ScalarKind::Float, 2, 4},
    {WGPUVertexFormat_Snorm16x4, V(R16G16B16A16_SNORM), ScalarKind::Float, 4, 8},
    {WGPUVertexFormat_Float16, V(R16_SFLOAT), ScalarKind::Float, 1, 2},
    {WGPUVertexFormat_Float16x2, V(R16G16_SFLOAT), ScalarKind::Float, 2, 4},
    {WGPUVertexFormat_Float16x4, V(R16G16B16A16_SFLOAT), ScalarKind::Float, 4, 8},
    {WGPUVertexFormat_Float32, V(R32_SFLOAT), ScalarKind::Float, 1, 4},
    {WGPUVertexFormat_Float32x2, V(R32G32_SFLOAT), ScalarKind::Float, 2, 8},
    {WGPUVertexFormat_Float32x3, V(R32G32B32_SFLOAT), ScalarKind::Float, 3, 12},
    {WGPUVertexFormat_Float32x4, V(R32G32B32A32_SFLOAT), ScalarKind::Float, 4, 16},
    {WGPUVertexFormat_Uint32, V(R32_UINT), ScalarKind::Uint, 1, 4},
    {WGPUVertexFormat_Uint32x2, V(R32G32_UINT), ScalarKind::Uint, 2, 8},
    {WGPUVertexFormat_Uint32x3, V(R32G32B32_UINT), ScalarKind::Uint, 3, 12},
    {WGPUVertexFormat_Uint32x4, V(R32G32B32A32_UINT), ScalarKind::Uint, 4, 16},
    {WGPUVertexFormat_Sint32, V(R32_SINT), ScalarKind::Sint, 1, 4},
    {WGPUVertexFormat_Sint32x2, V(R32G32_SINT), ScalarKind::Sint, 2, 8},
    {WGPUVertexFormat_Sint32x3, V(R32G32B32_SINT), ScalarKind::Sint, 3, 12},
    {WGPUVertexFormat_Sint32x4, V(R32G32B32A32_SINT), ScalarKind::Sint, 4, 16},
    {WGPUVertexFormat_Unorm10_10_10_2, V(A2B10G10R10_UNORM_PACK32), ScalarKind::Float, 4, 4},
    {WGPUVertexFormat_Unorm8x4BGRA, V(B8G8R8A8_UNORM), ScalarKind::Float, 4, 4},
};

constexpr Format::Aspect kAbsent = {};
constexpr Format::Aspect kDepth16 = {F(Depth16Unorm), WGPUTextureSampleType_Depth, 2, true, true};
constexpr Format::Aspect kDepth24 = {F(Depth24Plus), WGPUTextureSampleType_Depth, 0, false, false};
constexpr Format::Aspect kDepth32 = {F(Depth32Float), WGPUTextureSampleType_Depth, 4, true, false};
constexpr Format::Aspect kStencil = {F(Stencil8), kUint, 1, true, true};

constexpr DepthStencilRow kDepthStencilFormats[] = {
    {F(Stencil8), &PhysicalDevice::stencil8, 8, kAbsent, kStencil},
    {F(Depth16Unorm), V(D16_UNORM), 2, kDepth16, kAbsent},
    {F(Depth24Plus), &PhysicalDevice::depth24Plus, 4, kDepth24, kAbsent},
    {F(Depth24PlusStencil8), &PhysicalDevice::depth24PlusStencil8, 8, kDepth24, kStencil},
    {F(Depth32Float), V(D32_SFLOAT), 4, kDepth32, kAbsent},
    {F(Depth32FloatStencil8), V(D32_SFLOAT_S8_UINT), 8, kDepth32, kStencil,
     WGPUFeatureName_Depth32FloatStencil8},
};

#undef F
#undef V
#undef WITH_SRGB

constexpr bool hasOneRowForEachTextureFormat() {
  std::array<int, kEveryTextureFormat.size()> rows = {};
  for (const PlainRow& row : kPlainFormats) ++rows[indexOf(row.format)];
  for (const PlainRow& row : kNorm16Formats) ++rows[indexOf(row.format)];
  for (const DepthStencilRow& row : kDepthStencilFormats) ++rows[indexOf(row.format)];
  for (const CompressedRow& row : kCompressedFormats) {
    ++rows[indexOf(row.format)];
    if (row.srgb) ++rows[indexOf(row.srgb)];
  }
  return std::all_of(rows.begin(), rows.end(), [](int count) { return count == 1; });
}
static_assert(hasOneRowForEachTextureFormat());

static_assert(std::equal(kEveryVertexFormat.begin(), kEveryVertexFormat.end(),
                         std::begin(kVertexFormats), std::end(kVertexFormats),
                         [](auto format, const VertexFormat& row) { return format == row.format; }),
              "each vertex format needs a row, in increasing order");

Format plainFormat(const PlainRow& row, FeatureSet features) {
  Format format = {.format = row.format, .vkFormat = row.vkFormat, .requiredFeature = row.feature};
  format.aspects = format.vkAspects = VK_IMAGE_ASPECT_COLOR_BIT;
  format.colorOrDepth = {row.format, row.sampleType, row.bytes, true, true};
  if (row.sampleType == kSint) format.kind = ScalarKind::Sint;
  if (row.sampleType == kUint) format.kind = ScalarKind::Uint;
  format.components = row.components;
  format.blockBytes = row.bytes;
  format.renderTargetCost = row.targetCost;
  format.renderTargetAlignment = row.targetAlignment;
  format.allows3D = true;
  format.renderable = features.has(row.target.feature);
  format.multisample = format.renderable && row.target.multisample;
  format.blendable = format.renderable && row.target.blend;
  format.resolve = format.renderable && row.target.resolve;
  format.storageWrite = format.storageRead = features.has(row.storage);
  format.storageReadWrite = features.has(row.storageReadWrite);

  if (row.sampleType == kUnfilterable && row.bytes / row.components == 4) {
    format.blendable = features.has(WGPUFeatureName_Float32Blendable);
    if (features.has(WGPUFeatureName_Float32Filterable)) format.colorOrDepth.sampleType = kFloat;
  }
  if (row.format == WGPUTextureFormat_BGRA8Unorm) {
    format.storageWrite = features.has(WGPUFeatureName_BGRA8UnormStorage);
  }
  return format;
}

Format norm16Format(const PlainRow& row, FeatureSet features) {
  Format format = plainFormat(row, features);
  format.requiredFeature = kTier1;
  if (features.has(kNorm16)) {
    format.requiredFeature = kNorm16;
    format.colorOrDepth.sampleType = kFloat;
  }
  return format;
}

Format compressedFormat(const CompressedRow& row, bool srgb, FeatureSet features) {
  Format format = {.format = srgb ? row.srgb : row.format,
                   .vkFormat = srgb ? row.vkSrgb : row.vkFormat,
                   .requiredFeature = row.compression.feature};
  format.aspects = format.vkAspects = VK_IMAGE_ASPECT_COLOR_BIT;
  format.colorOrDepth = {format.format, kFloat, row.blockBytes, true, true};
  format.components = row.components;
  format.blockWidth = row.blockWidth;
  format.blockHeight = row.blockHeight;
  format.blockBytes = row.blockBytes;
  format.allows3D = features.has(row.compression.sliced3D);
  return format;
}

Format depthStencilFormat(const DepthStencilRow& row, const PhysicalDevice& physical) {
  const auto* chosen = std::get_if<VkFormat PhysicalDevice::*>(&row.vkFormat);
  Format format = {.format = row.format,
                   .vkFormat = chosen ? physical.**chosen : std::get<VkFormat>(row.vkFormat),
                   .requiredFeature = row.feature,
                   .colorOrDepth = row.depth,
                   .stencil = row.stencil};
  const bool isOnlyStencil = format.vkFormat == VK_FORMAT_S8_UINT;
  if (row.depth.format) format.aspects |= VK_IMAGE_ASPECT_DEPTH_BIT;
  if (row.stencil.format) format.aspects |= VK_IMAGE_ASPECT_STENCIL_BIT;
  format.vkAspects = format.aspects;
  if (!isOnlyStencil) format.vkAspects |= VK_IMAGE_ASPECT_DEPTH_BIT;
  format.kind = row.depth.format ? ScalarKind::Float : ScalarKind::Uint;
  format.components = row.depth.format && row.stencil.format ? 2 : 1;
  format.blockBytes = isOnlyStencil ? 1 : row.bytes;
  format.renderable = format.multisample = true;
  return format;
}

// Adds what SkuaAdapterFormatAbilities gives to a colour format.
void addColorAbilities(Format& format, const PlainRow& row, const PhysicalDevice& physical) {
  const DriverFormat& driver = physical.driverFormats[indexOf(format.format)];
  const bool isFloat = format.kind == ScalarKind::Float;
  if (isFloat && (driver.features & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT)) {
    format.colorOrDepth.sampleType = kFloat;
  }
  // Vulkan has rules of its own for rendering to a format with a shared exponent.
  if ((driver.features & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT) && row.target.feature != kNever) {
    format.renderable = true;
    format.blendable |= isFloat && (driver.features & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT);
    format.multisample |= (driver.sampleCounts & VK_SAMPLE_COUNT_4_BIT) != 0;
    format.resolve |= isFloat && format.multisample;
  }
  if (!(driver.features & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT)) return;
  if (format.format == WGPUTextureFormat_BGRA8Unorm) {  // SPIR-V has no name for it.
    format.storageWrite |= physical.capabilities.shaderStorageImageWriteWithoutFormat;
  } else if (row.storage != kNever) {  // WGSL has a name for it.
    format.storageWrite = format.storageRead = format.storageReadWrite = true;
  }
}

}  // namespace

VkImageAspectFlags Format::select(WGPUTextureAspect aspect) const {
  switch (aspect) {
    case WGPUTextureAspect_DepthOnly: return aspects & VK_IMAGE_ASPECT_DEPTH_BIT;
    case WGPUTextureAspect_StencilOnly: return aspects & VK_IMAGE_ASPECT_STENCIL_BIT;
    case WGPUTextureAspect_Undefined:
    case WGPUTextureAspect_All:
    case WGPUTextureAspect_Force32: break;
  }
  return aspects;
}

bool Format::allowsStorage(WGPUStorageTextureAccess access) const {
  switch (access) {
    case WGPUStorageTextureAccess_ReadOnly: return storageRead;
    case WGPUStorageTextureAccess_ReadWrite: return storageReadWrite;
    case WGPUStorageTextureAccess_BindingNotUsed:
    case WGPUStorageTextureAccess_Undefined:
    case WGPUStorageTextureAccess_WriteOnly:
    case WGPUStorageTextureAccess_Force32: break;
  }
  return storageWrite;
}

FormatTable::FormatTable(const PhysicalDevice& physical, FeatureSet features) {
  features = features.withImplied();
  const bool hasAdapterAbilities = features.has(WGPUFeatureName_SkuaAdapterFormatAbilities);
  const auto add = [&](Format format) {
    if (format.multisample) {
      const DriverFormat& driver = physical.driverFormats[indexOf(format.format)];
      format.sampleCounts |=
          4 | (hasAdapterAbilities ? driver.sampleCounts % (2 * kMaxSampleCount) : 0);
    }
    format.enabled = features.has(format.requiredFeature);
    format.filterable = format.colorOrDepth.sampleType == kFloat;
    formats_[indexOf(format.format)] = format;
  };
  const auto pair = [&](WGPUTextureFormat linear, WGPUTextureFormat srgb) {
    formats_[indexOf(linear)].srgbPair = srgb;
    formats_[indexOf(srgb)].srgbPair = linear;
    formats_[indexOf(srgb)].isSrgb = true;
  };
  const auto addColor = [&](const PlainRow& row, auto describe) {
    Format format = describe(row, features);
    if (hasAdapterAbilities) addColorAbilities(format, row, physical);
    add(format);
    formats_[indexOf(row.format)].driverStores = describe(row, physical.features).storageWrite;
  };

  for (const PlainRow& row : kPlainFormats) addColor(row, plainFormat);
  for (const auto& [linear, srgb] : kPlainSrgbPairs) pair(linear, srgb);
  for (const PlainRow& row : kNorm16Formats) addColor(row, norm16Format);
  for (const DepthStencilRow& row : kDepthStencilFormats) add(depthStencilFormat(row, physical));
  for (const CompressedRow& row : kCompressedFormats) {
    add(compressedFormat(row, false, features));
    if (!row.srgb) continue;
    add(compressedFormat(row, true, features));
    pair(row.format, row.srgb);
  }
}

const VertexFormat* findVertexFormat(WGPUVertexFormat format) {
  const uint32_t index = indexOf(format);
  return index < std::size(kVertexFormats) ? &kVertexFormats[index] : nullptr;
}

}  // namespace skua::vk
