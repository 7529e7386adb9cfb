#include "resources/texture_view.h"

#include "device/device.h"
#include "device/requirements.h"
#include "vulkan/enums.h"

namespace skua {
namespace {

WGPUTextureViewDimension defaultDimension(const Texture& texture) {
  switch (texture.dimension()) {
    case WGPUTextureDimension_1D: return WGPUTextureViewDimension_1D;
    case WGPUTextureDimension_3D: return WGPUTextureViewDimension_3D;
    default:
      return texture.arrayLayerCount() == 1 ? WGPUTextureViewDimension_2D
                                            : WGPUTextureViewDimension_2DArray;
  }
}

WGPUTextureDimension textureDimensionOf(WGPUTextureViewDimension dimension) {
  switch (dimension) {
    case WGPUTextureViewDimension_1D: return WGPUTextureDimension_1D;
    case WGPUTextureViewDimension_3D: return WGPUTextureDimension_3D;
    default: return WGPUTextureDimension_2D;
  }
}

// How many layers a view of this dimension has, or 0 if it is an array.
uint32_t fixedLayerCount(WGPUTextureViewDimension dimension) {
  switch (dimension) {
    case WGPUTextureViewDimension_2DArray:
    case WGPUTextureViewDimension_CubeArray: return 0;
    case WGPUTextureViewDimension_Cube: return 6;
    default: return 1;
  }
}

}  // namespace

// WebGPU, "Texture View Creation".
Result<Ref<TextureView>> TextureView::create(Texture& texture,
                                             const WGPUTextureViewDescriptor& desc) {
  TRY(validateChain(desc));
  REQUIRE_KNOWN(desc.dimension);
  REQUIRE_KNOWN(desc.aspect);
  TRY(validateUse(texture.device(), &texture, "the texture"));
  auto view = makeRef<TextureView>(texture, desc.label);
  TRY(view->resolveFormat(desc));
  TRY(view->resolveSwizzle(desc));
  TRY(view->resolveSubresources(desc));
  TRY(view->validateDimension());
  return view;
}

Result<Ref<TextureView>> TextureView::createWhole(Texture& texture) {
  TRY(validateUse(texture.device(), &texture, "the texture"));
  auto view = makeRef<TextureView>(texture, WGPUStringView{});
  view->format_ = &texture.format();
  view->dimension_ = defaultDimension(texture);
  view->usage_ = texture.usage();
  view->subresources_ = texture.whole();
  SKUA_CHECK(view->validateDimension() &&
             validateUsageOfFormat(texture.device(), view->usage_, *view->format_));
  return view;
}

TextureView::TextureView(Texture& texture, WGPUStringView label)
    : Object(texture.device(), WGPUSkuaObjectType_TextureView, label), texture_(&texture) {
  texture.addHold();
}

Result<> TextureView::resolveFormat(const WGPUTextureViewDescriptor& desc) {
  const Texture& texture = *texture_;
  const vk::Format& whole = texture.format();
  const VkImageAspectFlags aspects = whole.select(desc.aspect);
  REQUIRE(aspects != 0, "aspect is {}, which the format {} of {} lacks", desc.aspect, whole.format,
          texture);
  subresources_.aspectMask = aspects;

  const bool isAll = orDefault(desc.aspect, WGPUTextureAspect_All) == WGPUTextureAspect_All;
  const WGPUTextureFormat natural = isAll ? whole.format : whole.aspect(aspects).format;
  const WGPUTextureFormat name = orDefault(desc.format, natural);
  TRY_ASSIGN(format_, device().findFormat(name));
  REQUIRE(name == natural || (isAll && texture.canBeViewedAs(name)),
          "format is {}, but that of {} is {} in this aspect, and its viewFormats do not allow it",
          name, texture, natural);

  usage_ = desc.usage != 0 ? desc.usage : texture.usage();
  REQUIRE(!(usage_ & ~texture.usage()), "usage is {}, but {} has only {}", textureUsageText(usage_),
          texture, textureUsageText(texture.usage()));
  REQUIRE(!(texture.usage() & WGPUTextureUsage_TransientAttachment) || usage_ == texture.usage(),
          "usage is {}, but a view of the transient {} must have all of its usages",
          textureUsageText(usage_), texture);
  return validateUsageOfFormat(device(), usage_, *format_);
}

Result<> TextureView::resolveSwizzle(const WGPUTextureViewDescriptor& desc) {
  const auto* chained = findInChain<WGPUTextureComponentSwizzleDescriptor>(desc);
  if (!chained) {
    return {};
  }
  const auto& [r, g, b, a] = chained->swizzle;
  const WGPUComponentSwizzle components[] = {r, g, b, a};
  const bool takesOneFromAlpha =
      !format_->isColor() && device().vulkan().workarounds.swizzleOneFromAlpha;
  for (uint32_t i = 0; i < 4; ++i) {
    const WGPUComponentSwizzle swizzle = components[i];
    REQUIRE_KNOWN(swizzle);
    if (swizzle != WGPUComponentSwizzle_Undefined && swizzle != WGPUComponentSwizzle_R + i) {
      const bool isAlpha = swizzle == WGPUComponentSwizzle_One && takesOneFromAlpha;
      swizzle_[i] = isAlpha ? VK_COMPONENT_SWIZZLE_A : vk::toVulkan(swizzle);
    }
  }
  REQUIRE_FEATURE(device(), isSwizzled(), TextureComponentSwizzle, "a swizzle needs");
  return {};
}

Result<> TextureView::resolveSubresources(const WGPUTextureViewDescriptor& desc) {
  const Texture& texture = *texture_;
  dimension_ = orDefault(desc.dimension, defaultDimension(texture));

  uint32_t levels = desc.mipLevelCount;
  if (levels == WGPU_MIP_LEVEL_COUNT_UNDEFINED) {
    levels = texture.mipLevelCount() - std::min(desc.baseMipLevel, texture.mipLevelCount());
  }
  REQUIRE(levels != 0 && fitsIn(desc.baseMipLevel, levels, texture.mipLevelCount()),
          "the view has {} mip levels from {}, but needs at least one of the {} of {}", levels,
          desc.baseMipLevel, texture.mipLevelCount(), texture);

  uint32_t layers = desc.arrayLayerCount;
  if (layers == WGPU_ARRAY_LAYER_COUNT_UNDEFINED) {
    const uint32_t total = texture.arrayLayerCount();
    layers = orDefault(fixedLayerCount(dimension_), total - std::min(desc.baseArrayLayer, total));
  }
  REQUIRE(layers != 0 && fitsIn(desc.baseArrayLayer, layers, texture.arrayLayerCount()),
          "the view has {} layers from {}, but needs at least one of the {} of {}", layers,
          desc.baseArrayLayer, texture.arrayLayerCount(), texture);

  subresources_ = {subresources_.aspectMask, desc.baseMipLevel, levels, desc.baseArrayLayer,
                   layers};
  return {};
}

Result<> TextureView::validateDimension() const {
  const Texture& texture = *texture_;
  const uint32_t layers = subresources_.layerCount;
  const bool isAllowedArray = dimension_ == WGPUTextureViewDimension_2DArray &&
                              device().has(WGPUFeatureName_SkuaMultisampleArrays);
  REQUIRE(texture.sampleCount() == 1 || dimension_ == WGPUTextureViewDimension_2D || isAllowedArray,
          "dimension is {}, but a view of the multisampled {} must be 2D", dimension_, texture);
  REQUIRE(texture.dimension() == textureDimensionOf(dimension_), "dimension is {}, but {} is {}",
          dimension_, texture, texture.dimension());
  const uint32_t fixed = fixedLayerCount(dimension_);
  REQUIRE(fixed == 0 || layers == fixed, "arrayLayerCount is {}, but a {} view has {}", layers,
          dimension_, fixed);
  if (dimension_ == WGPUTextureViewDimension_Cube ||
      dimension_ == WGPUTextureViewDimension_CubeArray) {
    REQUIRE(layers % 6 == 0, "arrayLayerCount is {}, but cubes need a multiple of 6", layers);
    REQUIRE(texture.size().width == texture.size().height,
            "cubes need square faces, but {} has the size {}", texture, texture.size());
    REQUIRE(texture.imageFlags() & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT,
            "cubes need an image with the flag CUBE_COMPATIBLE, which that of {} lacks", texture);
  }
  return {};
}

bool TextureView::isSwizzled() const { return swizzle_ != decltype(swizzle_){}; }

ImageViewKey TextureView::bindingKey(VkImageUsageFlags usage) const {
  // A view of one aspect keeps the image's own format in Vulkan.
  const vk::Format& format = format_->isColor() ? *format_ : texture_->format();
  const auto& [aspects, baseLevel, levels, baseLayer, layers] = subresources_;
  return {vk::toVulkan(dimension_),
          format.vkFormat,
          usage,
          aspects,
          baseLevel,
          levels,
          baseLayer,
          layers,
          swizzle_};
}

ImageViewKey TextureView::attachmentKey(uint32_t depthSlice) const {
  ImageViewKey key = bindingKey(format_->isColor() ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                                                   : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
  key.type = key.layerCount == 1 ? VK_IMAGE_VIEW_TYPE_2D : VK_IMAGE_VIEW_TYPE_2D_ARRAY;
  key.aspects = texture_->format().vkAspects;
  if (texture_->is3D()) {
    key.baseLayer = depthSlice;
  }
  return key;
}

}  // namespace skua
