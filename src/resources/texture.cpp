#include "resources/texture.h"

#include "device/device.h"
#include "device/format_abilities.h"
#include "device/requirements.h"
#include "vulkan/enums.h"

namespace skua {
namespace {

Result<> validateSize(const Device& device, const WGPUTextureDescriptor& desc,
                      const vk::Format& format) {
  const WGPULimits& limits = device.limits();
  const auto [width, height, depth] = desc.size;
  REQUIRE(width != 0 && height != 0 && depth != 0, "size {} is empty", desc.size);
  uint32_t longest = 1;  // Of the sides that mip levels halve.
  switch (desc.dimension) {
    case WGPUTextureDimension_1D:
      REQUIRE(width <= limits.maxTextureDimension1D, "width {} exceeds {}", width,
              NamedLimit(device, &WGPULimits::maxTextureDimension1D));
      REQUIRE(height == 1 && depth == 1, "size is {}, but a 1D texture has one row", desc.size);
      REQUIRE(format.isColor() && !format.isCompressed(), "a 1D texture cannot have the format {}",
              desc.format);
      break;
    case WGPUTextureDimension_3D:
      longest = std::max({width, height, depth});
      REQUIRE(longest <= limits.maxTextureDimension3D, "size {} exceeds {}", desc.size,
              NamedLimit(device, &WGPULimits::maxTextureDimension3D));
      REQUIRE(format.allows3D, "a 3D texture cannot have the format {}{}", desc.format,
              withoutFeature(device, desc.format, &vk::Format::allows3D));
      break;
    default:
      longest = std::max(width, height);
      REQUIRE(longest <= limits.maxTextureDimension2D, "size {} exceeds {}", desc.size,
              NamedLimit(device, &WGPULimits::maxTextureDimension2D));
      REQUIRE(depth <= limits.maxTextureArrayLayers, "{} layers exceed {}", depth,
              NamedLimit(device, &WGPULimits::maxTextureArrayLayers));
  }
  REQUIRE(width % format.blockWidth == 0 && height % format.blockHeight == 0,
          "size {} is no whole number of the {}x{} blocks of {}", desc.size, format.blockWidth,
          format.blockHeight, desc.format);
  const auto maxLevels = static_cast<uint32_t>(std::bit_width(longest));
  REQUIRE(desc.mipLevelCount >= 1 && desc.mipLevelCount <= maxLevels,
          "mipLevelCount is {}, but size {} allows 1 to {}", desc.mipLevelCount, desc.size,
          maxLevels);
  return {};
}

VkImageLayout restingLayoutFor(const Device& device, WGPUTextureUsage usage) {
  if ((usage & WGPUTextureUsage_StorageBinding) || device.vulkan().workarounds.keepImagesGeneral) {
    return VK_IMAGE_LAYOUT_GENERAL;
  }
  if (usage & WGPUTextureUsage_TextureBinding) {
    return VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL;
  }
  if (usage & WGPUTextureUsage_RenderAttachment) {
    return VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL;
  }
  return VK_IMAGE_LAYOUT_GENERAL;
}

}  // namespace

Result<> validateUsage(const Object& object, WGPUTextureUsage has, WGPUTextureUsage needs) {
  REQUIRE(has & needs, "{} needs the usage {}, but has only {}", object, textureUsageText(needs),
          textureUsageText(has));
  return {};
}

Result<> validateUsageOfFormat(const Device& device, WGPUTextureUsage usage,
                               const vk::Format& format) {
  const auto allowsStorage = [](const vk::Format& each) {
    return each.storageWrite || each.storageRead;
  };
  REQUIRE(!(usage & WGPUTextureUsage_RenderAttachment) || format.renderable,
          "usage has {}, but the format {} is not renderable{}",
          textureUsageText(WGPUTextureUsage_RenderAttachment), format.format,
          withoutFeature(device, format.format, &vk::Format::renderable));
  REQUIRE(!(usage & WGPUTextureUsage_StorageBinding) || allowsStorage(format),
          "usage has {}, which the format {} does not allow{}",
          textureUsageText(WGPUTextureUsage_StorageBinding), format.format,
          withoutFeature(device, format.format, allowsStorage));
  return {};
}

void RawTexture::free(Device& device) noexcept {
  if (!loan_) {
    device.free(image_);
  }
}

// WebGPU, "Texture Creation".
Result<> Texture::validate(const Device& device, const WGPUTextureDescriptor& desc) {
  TRY(validateChain(desc));
  REQUIRE_KNOWN(desc.dimension);
  TRY_ASSIGN(const vk::Format* format, device.findFormat(desc.format));
  REQUIRE(desc.usage != 0, "usage is empty");
  REQUIRE(!(desc.usage & ~kAllTextureUsage), "usage {:#x} has unknown bits{}", desc.usage,
          bracketedIfKnown(foreignName("TextureUsage", desc.usage & ~kAllTextureUsage)));
  TRY(validateSampleCount(device, desc.sampleCount, "sampleCount"));
  TRY(validateSize(device, desc, *format));

  const bool isAttachment = desc.usage & WGPUTextureUsage_RenderAttachment;
  const bool isOne2DLevel =
      orDefault(desc.dimension, WGPUTextureDimension_2D) == WGPUTextureDimension_2D &&
      desc.mipLevelCount == 1;
  const bool isOne2DImage = isOne2DLevel && desc.size.depthOrArrayLayers == 1;
  if (desc.sampleCount > 1) {
    constexpr WGPUFeatureName kArrays = WGPUFeatureName_SkuaMultisampleArrays;
    REQUIRE(
        device.has(kArrays) ? isOne2DLevel : isOne2DImage,
        "a multisampled texture must be 2D, with one mip level and one layer, but size is {} "
        "and mipLevelCount is {}{}",
        desc.size, desc.mipLevelCount,
        isOne2DLevel ? skua::format("; more layers need {}", NamedFeature{device, kArrays}) : "");
    REQUIRE(isAttachment && !(desc.usage & WGPUTextureUsage_StorageBinding),
            "usage is {}, but a multisampled texture needs {} and cannot have {}",
            textureUsageText(desc.usage), textureUsageText(WGPUTextureUsage_RenderAttachment),
            textureUsageText(WGPUTextureUsage_StorageBinding));
    REQUIRE(format->multisample, "the format {} cannot be multisampled{}", desc.format,
            withoutFeature(device, desc.format, &vk::Format::multisample));
    TRY(validateSampleCount(*format, desc.sampleCount));
  }
  TRY(validateUsageOfFormat(device, desc.usage, *format));
  REQUIRE(!isAttachment || desc.dimension != WGPUTextureDimension_1D,
          "a 1D texture cannot have the usage {}",
          textureUsageText(WGPUTextureUsage_RenderAttachment));
  if (desc.usage & WGPUTextureUsage_TransientAttachment) {
    REQUIRE(
        desc.usage == (WGPUTextureUsage_TransientAttachment | WGPUTextureUsage_RenderAttachment),
        "usage is {}, but {} goes with {} and nothing else", textureUsageText(desc.usage),
        textureUsageText(WGPUTextureUsage_TransientAttachment),
        textureUsageText(WGPUTextureUsage_RenderAttachment));
    REQUIRE(desc.viewFormatCount == 0, "a transient texture cannot have viewFormats");
    REQUIRE(isOne2DImage, "a transient texture must be 2D, with one mip level and one layer");
  }

  REQUIRE_ARRAY(desc.viewFormats, desc.viewFormatCount);
  for (const WGPUTextureFormat viewFormat : std::span(desc.viewFormats, desc.viewFormatCount)) {
    TRY_WITHIN(device.findFormat(viewFormat), "viewFormats");
    REQUIRE(viewFormat == desc.format || viewFormat == format->srgbPair,
            "viewFormats has {}, which differs from {} in more than being sRGB", viewFormat,
            desc.format);
  }
  return {};
}

Ref<Texture> Texture::describe(Device& device, const WGPUTextureDescriptor& desc) {
  auto texture = makeRef<Texture>(device, desc);
  for (const WGPUTextureFormat viewFormat : std::span(desc.viewFormats, desc.viewFormatCount)) {
    texture->viewableAsSrgbPair_ |= viewFormat != desc.format;
  }
  texture->contents_.undefined = SubresourceSet(texture->whole());
  texture->contents_.undefined.insert(texture->whole());
  return texture;
}

Result<Ref<Texture>> Texture::create(Device& device, const WGPUTextureDescriptor& desc) {
  TRY(validate(device, desc));
  TRY_ASSIGN(const Ref<SharedMemory> shared, SharedMemory::describe(device, desc));
  Ref<Texture> texture = describe(device, desc);
  const uint64_t estimate = texture->estimatedBytes();
  TRY(texture->acquire(shared ? shared->estimate(estimate) : estimate,
                       [&](vk::Heaps heaps) { return texture->allocate(heaps, shared.get()); }));
  if (shared) {
    TRY(shared->finishCreation(*texture));
  }
  return texture;
}

Ref<Texture> Texture::ofSwapchain(Device& device, const WGPUTextureDescriptor& desc, VkImage image,
                                  Ref<RefCounted> loan) {
  Ref<Texture> texture = describe(device, desc);
  texture->raw_.emplace(vk::Image{image}, std::move(loan));
  texture->enlist();
  return texture;
}

Texture::Texture(Device& device, const WGPUTextureDescriptor& desc)
    : Resource(device, WGPUSkuaObjectType_Texture, desc.label),
      usage_(desc.usage),
      dimension_(orDefault(desc.dimension, WGPUTextureDimension_2D)),
      size_(desc.size),
      formatName_(desc.format),
      mipLevelCount_(desc.mipLevelCount),
      sampleCount_(desc.sampleCount),
      format_(device.formats().find(desc.format)),
      restingLayout_(restingLayoutFor(device, desc.usage)) {}

Texture::~Texture() { freeNow(); }

std::string Texture::name() const {
  return isLabelled() ? Object::name()
                      : skua::format("unlabelled {} {} texture", size_, formatName_);
}

// For texels of under four bytes, the driver's clear does not round as a shader's store does.
bool Texture::suitsClearsByDispatch() const {
  return device().vulkan().workarounds.clearByDispatch && format_->blockBytes >= 4 &&
         (usage_ & WGPUTextureUsage_RenderAttachment) &&
         !(usage_ & WGPUTextureUsage_TransientAttachment) && !is3D() && sampleCount_ == 1 &&
         device().formats().withoutSrgb(*format_).driverStores &&
         uint64_t{size_.width} * size_.height * format_->blockBytes >=
             kFewestBytesClearedByDispatch;
}

VkImageUsageFlags Texture::neededUsage() const {
  // Any texture may have to be cleared, except a transient one, whose contents nothing ever needs.
  const bool isLazy = (usage_ & WGPUTextureUsage_TransientAttachment) &&
                      vk::hasLazyType(device().vulkan().physical.memory);
  return vk::toImageUsage(usage_, format_->isColor()) |
         (isLazy ? VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT : VK_IMAGE_USAGE_TRANSFER_DST_BIT) |
         (canBePatched_ ? VK_IMAGE_USAGE_TRANSFER_SRC_BIT : 0) |
         (canBeClearedByDispatch_ ? VK_IMAGE_USAGE_STORAGE_BIT : 0);
}

// An importer makes its image from the descriptor too, so a shared one has no usage of Skua's own.
Result<vk::Allocation> Texture::allocate(vk::Heaps heaps, SharedMemory* shared) {
  canBePatched_ = !shared && device().vulkan().physical.workarounds.patchTextures &&
                  (usage_ & WGPUTextureUsage_CopyDst) && format_->isColor() && sampleCount_ == 1;
  canBeClearedByDispatch_ = !shared && suitsClearsByDispatch();
  if (canBeClearedByDispatch_) {
    restingLayout_ = VK_IMAGE_LAYOUT_GENERAL;
  }

  // An sRGB image can be a storage image only through views of the other format.
  const bool isStoredAsPair = canBeClearedByDispatch_ && format_->isSrgb;
  const bool hasTwoFormats = viewableAsSrgbPair_ || isStoredAsPair;
  VkImageCreateFlags flags = (hasTwoFormats ? VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT : 0) |
                             (isStoredAsPair ? VK_IMAGE_CREATE_EXTENDED_USAGE_BIT : 0);
  if (dimension_ == WGPUTextureDimension_2D && size_.width == size_.height &&
      size_.depthOrArrayLayers >= 6 && sampleCount_ == 1) {
    flags |= VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
  }
  if (is3D() && (usage_ & WGPUTextureUsage_RenderAttachment)) {
    flags |= VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT;
  }
  const bool listsFormats = shared ? shared->listsFormats(hasTwoFormats) : hasTwoFormats;
  const vk::Format* pair = device().formats().find(format_->srgbPair);
  REQUIRE(pair || !listsFormats, "imageHasFormatList is true, but {} has no sRGB twin",
          formatName_);
  const VkFormat formats[] = {format_->vkFormat, pair ? pair->vkFormat : VK_FORMAT_UNDEFINED};
  const VkImageFormatListCreateInfo formatList{
      .sType = VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO,
      .viewFormatCount = 2,
      .pViewFormats = formats};
  VkImageCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .pNext = listsFormats ? &formatList : nullptr,
      .flags = flags,
      .imageType = vk::toVulkan(dimension_),
      .format = format_->vkFormat,
      .extent = {size_.width, size_.height, is3D() ? size_.depthOrArrayLayers : 1},
      .mipLevels = mipLevelCount_,
      .arrayLayers = arrayLayerCount(),
      .samples = static_cast<VkSampleCountFlagBits>(sampleCount_),
      .tiling = VK_IMAGE_TILING_OPTIMAL,
      .usage = neededUsage()};
  TRY_ASSIGN(const vk::Image image,
             shared ? shared->makeImage(info) : device().allocator().createImage(info, heaps));
  imageUsage_ = info.usage;
  imageFlags_ = info.flags;
  shared_ = shared;
  raw_.emplace(image, shared);
  return image.allocation;
}

Result<> Texture::validateShareable() const {
  REQUIRE(imageUsage_ != 0, "{} belongs to a surface, and so is the window's to share", *this);
  REQUIRE(!(usage_ & WGPUTextureUsage_TransientAttachment),
          "{} is transient, and has no contents to share", *this);
  return {};
}

uint64_t Texture::estimatedBytes() const {
  uint64_t blocks = 0;
  for (uint32_t level = 0; level < mipLevelCount_; ++level) {
    const auto [width, height, depth] = physicalSize(level);
    blocks += uint64_t{width / format_->blockWidth} * (height / format_->blockHeight) * depth;
  }
  return blocks * format_->blockBytes * sampleCount_;
}

Result<vk::ImageViews::Use> Texture::acquireView(const RawTexture& raw,
                                                 const ImageViewKey& key) const {
  return device().imageViews().acquire(imageViews_, raw.image(), key);
}

void Texture::freeHandles() noexcept {
  device().imageViews().close(imageViews_);
  raw_.dispose([&](RawTexture& raw) { raw.free(device()); });
}

Object::VulkanObject Texture::vulkanObject(const SnatchGuard& guard) const {
  const RawTexture* texture = raw(guard);
  return {VK_OBJECT_TYPE_IMAGE, texture ? texture->image() : nullptr};
}

bool Texture::isFirstClearedWhole() const {
  return device().vulkan().workarounds.clearMippedBytesWhole && mipLevelCount_ > 1 &&
         dimension_ == WGPUTextureDimension_2D && format_->isColor() && format_->blockBytes == 1;
}

bool Texture::canBeViewedAs(WGPUTextureFormat format) const {
  return format == formatName_ || (viewableAsSrgbPair_ && format == format_->srgbPair);
}

WGPUExtent3D Texture::logicalSize(uint32_t level) const {
  const auto shrink = [&](uint32_t side) { return std::max(side >> level, 1U); };
  return {shrink(size_.width), shrink(size_.height),
          is3D() ? shrink(size_.depthOrArrayLayers) : size_.depthOrArrayLayers};
}

WGPUExtent3D Texture::physicalSize(uint32_t level) const {
  const auto [width, height, depth] = logicalSize(level);
  return {roundUp(width, format_->blockWidth), roundUp(height, format_->blockHeight), depth};
}

VkImageLayout Texture::layoutFor(Usage usage) const {
  if (restingLayout_ == VK_IMAGE_LAYOUT_GENERAL) {
    return restingLayout_;
  }
  if (usage == kAttachment) return VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL;
  if (usage == kCopySource) return VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
  if (usage == kCopyDestination) return VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
  return restingLayout_;
}

}  // namespace skua
