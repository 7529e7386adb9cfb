#include "vulkan/formats.h"

#include <iterator>

#include "base/enums.h"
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
};

struct CompressedRow {
  WGPUTextureFormat format;
  VkFormat vkFormat;
  uint8_t components;
  uint8_t blockWidth;
  uint8_t blockHeight;
  uint8_t blockBytes;
  bool hasSrgb;  // The next value of both enums is the format's sRGB twin.
};

constexpr bool kWithSrgb = true;
constexpr bool kAlone = false;

#define F(name) WGPUTextureFormat_##name
#define V(name) VK_FORMAT_##name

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
    {F(R16Unorm), V(R16_UNORM), kUnfilterable, 1, 2, 2, 2, kBlend, kAlways, kNever},
    {F(R16Snorm), V(R16_SNORM), kUnfilterable, 1, 2, 2, 2, kBlend, kAlways, kNever},
    {F(R16Uint), V(R16_UINT), kUint, 1, 2, 2, 2, kMultisample, kTier1, kTier2},
    {F(R16Sint), V(R16_SINT), kSint, 1, 2, 2, 2, kMultisample, kTier1, kTier2},
    {F(R16Float), V(R16_SFLOAT), kFloat, 1, 2, 2, 2, kResolve, kTier1, kTier2},
    {F(RG16Unorm), V(R16G16_UNORM), kUnfilterable, 2, 4, 4, 2, kBlend, kAlways, kNever},
    {F(RG16Snorm), V(R16G16_SNORM), kUnfilterable, 2, 4, 4, 2, kBlend, kAlways, kNever},
    {F(RG16Uint), V(R16G16_UINT), kUint, 2, 4, 4, 2, kMultisample, kTier1, kNever},
    {F(RG16Sint), V(R16G16_SINT), kSint, 2, 4, 4, 2, kMultisample, kTier1, kNever},
    {F(RG16Float), V(R16G16_SFLOAT), kFloat, 2, 4, 4, 2, kResolve, kTier1, kNever},
    {F(RGBA16Unorm), V(R16G16B16A16_UNORM), kUnfilterable, 4, 8, 8, 2, kBlend, kAlways, kNever},
    {F(RGBA16Snorm), V(R16G16B16A16_SNORM), kUnfilterable, 4, 8, 8, 2, kBlend, kAlways, kNever},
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

constexpr CompressedRow kCompressedFormats[] = {
    {F(BC1RGBAUnorm), V(BC1_RGBA_UNORM_BLOCK), 4, 4, 4, 8, kWithSrgb},
    {F(BC2RGBAUnorm), V(BC2_UNORM_BLOCK), 4, 4, 4, 16, kWithSrgb},
    {F(BC3RGBAUnorm), V(BC3_UNORM_BLOCK), 4, 4, 4, 16, kWithSrgb},
    {F(BC4RUnorm), V(BC4_UNORM_BLOCK), 1, 4, 4, 8, kAlone},
    {F(BC4RSnorm), V(BC4_SNORM_BLOCK), 1, 4, 4, 8, kAlone},
    {F(BC5RGUnorm), V(BC5_UNORM_BLOCK), 2, 4, 4, 16, kAlone},
    {F(BC5RGSnorm), V(BC5_SNORM_BLOCK), 2, 4, 4, 16, kAlone},
    {F(BC6HRGBUfloat), V(BC6H_UFLOAT_BLOCK), 3, 4, 4, 16, kAlone},
    {F(BC6HRGBFloat), V(BC6H_SFLOAT_BLOCK), 3, 4, 4, 16, kAlone},
    {F(BC7RGBAUnorm), V(BC7_UNORM_BLOCK), 4, 4, 4, 16, kWithSrgb},
    {F(ETC2RGB8Unorm), V(ETC2_R8G8B8_UNORM_BLOCK), 3, 4, 4, 8, kWithSrgb},
    {F(ETC2RGB8A1Unorm), V(ETC2_R8G8B8A1_UNORM_BLOCK), 4, 4, 4, 8, kWithSrgb},
    {F(ETC2RGBA8Unorm), V(ETC2_R8G8B8A8_UNORM_BLOCK), 4, 4, 4, 16, kWithSrgb},
    {F(EACR11Unorm), V(EAC_R11_UNORM_BLOCK), 1, 4, 4, 8, kAlone},
    {F(EACR11Snorm), V(EAC_R11_SNORM_BLOCK), 1, 4, 4, 8, kAlone},
    {F(EACRG11Unorm), V(EAC_R11G11_UNORM_BLOCK), 2, 4, 4, 16, kAlone},
    {F(EACRG11Snorm), V(EAC_R11G11_SNORM_BLOCK), 2, 4, 4, 16, kAlone},
    {F(ASTC4x4Unorm), V(ASTC_4x4_UNORM_BLOCK), 4, 4, 4, 16, kWithSrgb},
    {F(ASTC5x4Unorm), V(ASTC_5x4_UNORM_BLOCK), 4, 5, 4, 16, kWithSrgb},
    {F(ASTC5x5Unorm), V(ASTC_5x5_UNORM_BLOCK), 4, 5, 5, 16, kWithSrgb},
    {F(ASTC6x5Unorm), V(ASTC_6x5_UNORM_BLOCK), 4, 6, 5, 16, kWithSrgb},
    {F(ASTC6x6Unorm), V(ASTC_6x6_UNORM_BLOCK), 4, 6, 6, 16, kWithSrgb},
    {F(ASTC8x5Unorm), V(ASTC_8x5_UNORM_BLOCK), 4, 8, 5, 16, kWithSrgb},
    {F(ASTC8x6Unorm), V(ASTC_8x6_UNORM_BLOCK), 4, 8, 6, 16, kWithSrgb},
    {F(ASTC8x8Unorm), V(ASTC_8x8_UNORM_BLOCK), 4, 8, 8, 16, kWithSrgb},
    {F(ASTC10x5Unorm), V(ASTC_10x5_UNORM_BLOCK), 4, 10, 5, 16, kWithSrgb},
    {F(ASTC10x6Unorm), V(ASTC_10x6_UNORM_BLOCK), 4, 10, 6, 16, kWithSrgb},
    {F(ASTC10x8Unorm), V(ASTC_10x8_UNORM_BLOCK), 4, 10, 8, 16, kWithSrgb},
    {F(ASTC10x10Unorm), V(ASTC_10x10_UNORM_BLOCK), 4, 10, 10, 16, kWithSrgb},
    {F(ASTC12x10Unorm), V(ASTC_12x10_UNORM_BLOCK), 4, 12, 10, 16, kWithSrgb},
    {F(ASTC12x12Unorm), V(ASTC_12x12_UNORM_BLOCK), 4, 12, 12, 16, kWithSrgb},
};

// In the order of WGPUVertexFormat, which starts at 1.
constexpr VertexFormat kVertexFormats[] = {
    {V(R8_UINT), ScalarKind::Uint, 1, 1},
    {V(R8G8_UINT), ScalarKind::Uint, 2, 2},
    {V(R8G8B8A8_UINT), ScalarKind::Uint, 4, 4},
    {V(R8_SINT), ScalarKind::Sint, 1, 1},
    {V(R8G8_SINT), ScalarKind::Sint, 2, 2},
    {V(R8G8B8A8_SINT), ScalarKind::Sint, 4, 4},
    {V(R8_UNORM), ScalarKind::Float, 1, 1},
    {V(R8G8_UNORM), ScalarKind::Float, 2, 2},
    {V(R8G8B8A8_UNORM), ScalarKind::Float, 4, 4},
    {V(R8_SNORM), ScalarKind::Float, 1, 1},
    {V(R8G8_SNORM), ScalarKind::Float, 2, 2},
    {V(R8G8B8A8_SNORM), ScalarKind::Float, 4, 4},
    {V(R16_UINT), ScalarKind::Uint, 1, 2},
    {V(R16G16_UINT), ScalarKind::Uint, 2, 4},
    {V(R16G16B16A16_UINT), ScalarKind::Uint, 4, 8},
    {V(R16_SINT), ScalarKind::Sint, 1, 2},
    {V(R16G16_SINT), ScalarKind::Sint, 2, 4},
    {V(R16G16B16A16_SINT), ScalarKind::Sint, 4, 8},
    {V(R16_UNORM), ScalarKind::Float, 1, 2},
    {V(R16G16_UNORM), ScalarKind::Float, 2, 4},
    {V(R16G16B16A16_UNORM), ScalarKind::Float, 4, 8},
    {V(R16_SNORM), ScalarKind::Float, 1, 2},
    {V(R16G16_SNORM), ScalarKind::Float, 2, 4},
    {V(R16G16B16A16_SNORM), ScalarKind::Float, 4, 8},
    {V(R16_SFLOAT), ScalarKind::Float, 1, 2},
    {V(R16G16_SFLOAT), ScalarKind::Float, 2, 4},
    {V(R16G16B16A16_SFLOAT), ScalarKind::Float, 4, 8},
    {V(R32_SFLOAT), ScalarKind::Float, 1, 4},
    {V(R32G32_SFLOAT), ScalarKind::Float, 2, 8},
    {V(R32G32B32_SFLOAT), ScalarKind::Float, 3, 12},
    {V(R32G32B32A32_SFLOAT), ScalarKind::Float, 4, 16},
    {V(R32_UINT), ScalarKind::Uint, 1, 4},
    {V(R32G32_UINT), ScalarKind::Uint, 2, 8},
    {V(R32G32B32_UINT), ScalarKind::Uint, 3, 12},
    {V(R32G32B32A32_UINT), ScalarKind::Uint, 4, 16},
    {V(R32_SINT), ScalarKind::Sint, 1, 4},
    {V(R32G32_SINT), ScalarKind::Sint, 2, 8},
    {V(R32G32B32_SINT), ScalarKind::Sint, 3, 12},
    {V(R32G32B32A32_SINT), ScalarKind::Sint, 4, 16},
    {V(A2B10G10R10_UNORM_PACK32), ScalarKind::Float, 4, 4},
    {V(B8G8R8A8_UNORM), ScalarKind::Float, 4, 4},
};
static_assert(std::size(kVertexFormats) == WGPUVertexFormat_Unorm8x4BGRA);

constexpr Format::Aspect kAbsent = {};
constexpr Format::Aspect kDepth16 = {F(Depth16Unorm), WGPUTextureSampleType_Depth, 2, true, true};
constexpr Format::Aspect kDepth24 = {F(Depth24Plus), WGPUTextureSampleType_Depth, 0, false, false};
constexpr Format::Aspect kDepth32 = {F(Depth32Float), WGPUTextureSampleType_Depth, 4, true, false};
constexpr Format::Aspect kStencil = {F(Stencil8), kUint, 1, true, true};

#undef F
#undef V

Format plainFormat(const PlainRow& row, FeatureSet features) {
  Format format = {.format = row.format, .vkFormat = row.vkFormat};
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

  const uint32_t componentBytes = row.bytes / row.components;
  if (row.sampleType == kUnfilterable && componentBytes == 2) {
    format.requiredFeature = kTier1;
    if (features.has(kNorm16)) {
      format.requiredFeature = kNorm16;
      format.colorOrDepth.sampleType = kFloat;
    }
    // Only the tier renders to the snorm formats.
    if (!features.has(kTier1) && ::toText(row.format).ends_with("Snorm")) {
      format.renderable = format.multisample = format.blendable = false;
    }
  }
  if (row.sampleType == kUnfilterable && componentBytes == 4) {
    format.blendable = features.has(WGPUFeatureName_Float32Blendable);
    if (features.has(WGPUFeatureName_Float32Filterable)) format.colorOrDepth.sampleType = kFloat;
  }
  if (row.format == WGPUTextureFormat_BGRA8Unorm) {
    format.storageWrite = features.has(WGPUFeatureName_BGRA8UnormStorage);
  }
  return format;
}

Format compressedFormat(const CompressedRow& row, bool srgb, FeatureSet features) {
  Format format = {.format = static_cast<WGPUTextureFormat>(row.format + (srgb ? 1 : 0)),
                   .vkFormat = static_cast<VkFormat>(row.vkFormat + (srgb ? 1 : 0))};
  format.aspects = format.vkAspects = VK_IMAGE_ASPECT_COLOR_BIT;
  format.colorOrDepth = {format.format, kFloat, row.blockBytes, true, true};
  format.components = row.components;
  format.blockWidth = row.blockWidth;
  format.blockHeight = row.blockHeight;
  format.blockBytes = row.blockBytes;
  if (row.format >= WGPUTextureFormat_ASTC4x4Unorm) {
    format.requiredFeature = WGPUFeatureName_TextureCompressionASTC;
    format.allows3D = features.has(WGPUFeatureName_TextureCompressionASTCSliced3D);
  } else if (row.format >= WGPUTextureFormat_ETC2RGB8Unorm) {
    format.requiredFeature = WGPUFeatureName_TextureCompressionETC2;
  } else {
    format.requiredFeature = WGPUFeatureName_TextureCompressionBC;
    format.allows3D = features.has(WGPUFeatureName_TextureCompressionBCSliced3D);
  }
  return format;
}

Format depthStencilFormat(WGPUTextureFormat name, VkFormat vkFormat, uint8_t bytes,
                          const Format::Aspect& depth, const Format::Aspect& stencil) {
  Format format = {.format = name, .vkFormat = vkFormat, .colorOrDepth = depth, .stencil = stencil};
  if (depth.format) format.aspects |= VK_IMAGE_ASPECT_DEPTH_BIT;
  if (stencil.format) format.aspects |= VK_IMAGE_ASPECT_STENCIL_BIT;
  format.vkAspects = format.aspects;
  if (vkFormat != VK_FORMAT_S8_UINT) format.vkAspects |= VK_IMAGE_ASPECT_DEPTH_BIT;
  if (name == WGPUTextureFormat_Depth32FloatStencil8) {
    format.requiredFeature = WGPUFeatureName_Depth32FloatStencil8;
  }
  format.kind = depth.format ? ScalarKind::Float : ScalarKind::Uint;
  format.components = depth.format && stencil.format ? 2 : 1;
  format.blockBytes = bytes;
  format.renderable = format.multisample = true;
  return format;
}

}  // namespace

VkImageAspectFlags Format::select(WGPUTextureAspect aspect) const {
  switch (aspect) {
    case WGPUTextureAspect_DepthOnly: return aspects & VK_IMAGE_ASPECT_DEPTH_BIT;
    case WGPUTextureAspect_StencilOnly: return aspects & VK_IMAGE_ASPECT_STENCIL_BIT;
    default: return aspects;
  }
}

bool Format::allowsStorage(WGPUStorageTextureAccess access) const {
  switch (access) {
    case WGPUStorageTextureAccess_ReadOnly: return storageRead;
    case WGPUStorageTextureAccess_ReadWrite: return storageReadWrite;
    default: return storageWrite;
  }
}

FormatTable::FormatTable(const PhysicalDevice& physical, FeatureSet features) {
  features = features.withImplied();
  const auto add = [&](Format format) {
    format.enabled = features.has(format.requiredFeature);
    format.filterable = format.colorOrDepth.sampleType == kFloat;
    formats_[format.format - 1] = format;
  };
  const auto pairWithSrgb = [&](WGPUTextureFormat linear) {
    Format& srgb = formats_[linear];  // The one after `linear`.
    srgb.isSrgb = true;
    srgb.srgbPair = linear;
    formats_[linear - 1].srgbPair = srgb.format;
  };

  for (const PlainRow& row : kPlainFormats) add(plainFormat(row, features));
  pairWithSrgb(WGPUTextureFormat_RGBA8Unorm);
  pairWithSrgb(WGPUTextureFormat_BGRA8Unorm);

  add(depthStencilFormat(WGPUTextureFormat_Stencil8, physical.stencil8,
                         physical.stencil8 == VK_FORMAT_S8_UINT ? 1 : 8, kAbsent, kStencil));
  add(depthStencilFormat(WGPUTextureFormat_Depth16Unorm, VK_FORMAT_D16_UNORM, 2, kDepth16,
                         kAbsent));
  add(depthStencilFormat(WGPUTextureFormat_Depth24Plus, physical.depth24Plus, 4, kDepth24,
                         kAbsent));
  add(depthStencilFormat(WGPUTextureFormat_Depth24PlusStencil8, physical.depth24PlusStencil8, 8,
                         kDepth24, kStencil));
  add(depthStencilFormat(WGPUTextureFormat_Depth32Float, VK_FORMAT_D32_SFLOAT, 4, kDepth32,
                         kAbsent));
  add(depthStencilFormat(WGPUTextureFormat_Depth32FloatStencil8, VK_FORMAT_D32_SFLOAT_S8_UINT, 8,
                         kDepth32, kStencil));

  for (const CompressedRow& row : kCompressedFormats) {
    add(compressedFormat(row, false, features));
    if (!row.hasSrgb) continue;
    add(compressedFormat(row, true, features));
    pairWithSrgb(row.format);
  }
}

const VertexFormat* findVertexFormat(WGPUVertexFormat format) {
  const uint32_t index = static_cast<uint32_t>(format) - 1;
  return index < std::size(kVertexFormats) ? &kVertexFormats[index] : nullptr;
}

}  // namespace skua::vk
