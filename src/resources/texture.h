// Textures: creation rules, and the Vulkan image that destroy() can take away.
//
// Between commands the image is always in its resting layout, which its usage fixes: that is what
// lets command buffers be translated before their order is known.

#pragma once

#include "device/queue_base.h"
#include "device/resource.h"
#include "resources/shared_memory.h"
#include "resources/subresource_set.h"
#include "vulkan/formats.h"
#include "vulkan/image_views.h"

namespace skua {

class RawTexture {
 public:
  // With a `loan` the image is somebody else's, and freeing it releases the loan instead.
  explicit RawTexture(const vk::Image& image, Ref<RefCounted> loan = nullptr)
      : image_(image), loan_(std::move(loan)) {}

  VkImage image() const { return image_.image; }

  void free(Device& device) noexcept;

 private:
  const vk::Image image_;
  const Ref<RefCounted> loan_;
};

// What the queue knows of a texture's contents. The queue-state lock guards it.
struct TextureContents {
  // These must read as zero, and are cleared when they are first needed.
  SubresourceSet undefined;
  // Whether the image has left VK_IMAGE_LAYOUT_UNDEFINED for its resting layout.
  bool hasLayout = false;
};

class Texture final : public Resource {
 public:
  // For a smaller attachment, the dispatch and its barrier cost more than they save.
  static constexpr uint64_t kFewestBytesClearedByDispatch = 1 << 20;

  static Result<> validate(const Device& device, const WGPUTextureDescriptor& desc);
  static Result<Ref<Texture>> create(Device& device, const WGPUTextureDescriptor& desc);
  // A texture over a swapchain's image, which fits the valid `desc`. `loan` is released once the
  // texture is destroyed and the GPU has finished with it.
  static Ref<Texture> ofSwapchain(Device& device, const WGPUTextureDescriptor& desc, VkImage image,
                                  Ref<RefCounted> loan);

  Texture(Device& device, const WGPUTextureDescriptor& desc);
  ~Texture() override;

  // These hold for an invalid texture too.
  std::string name() const override;
  WGPUTextureUsage usage() const { return usage_; }
  WGPUTextureDimension dimension() const { return dimension_; }
  const WGPUExtent3D& size() const { return size_; }
  WGPUTextureFormat formatName() const { return formatName_; }
  uint32_t mipLevelCount() const { return mipLevelCount_; }
  uint32_t sampleCount() const { return sampleCount_; }

  const vk::Format& format() const { return *format_; }
  bool is3D() const { return dimension_ == WGPUTextureDimension_3D; }
  uint32_t arrayLayerCount() const { return is3D() ? 1 : size_.depthOrArrayLayers; }
  Subresources whole() const { return {format_->aspects, 0, mipLevelCount_, 0, arrayLayerCount()}; }
  bool canBeViewedAs(WGPUTextureFormat format) const;
  // Whether the queue may copy from the image in order to write to it (queue/patch.h).
  bool canBePatched() const { return canBePatched_; }
  // Whether its first use must clear all of it, and not only the part that is needed.
  bool isFirstClearedWhole() const;
  // Whether it is a storage image for the sake of commands/attachment_clears.h.
  bool canBeClearedByDispatch() const { return canBeClearedByDispatch_; }

  // The size of a mip level in texels, and rounded up to whole blocks.
  WGPUExtent3D logicalSize(uint32_t level) const;
  WGPUExtent3D physicalSize(uint32_t level) const;

  VkImageLayout restingLayout() const { return restingLayout_; }
  VkImageLayout layoutFor(Usage usage) const;

  const RawTexture* raw(const SnatchGuard& guard) const { return raw_.get(guard); }
  // Null unless it is shared. Call this only after raw() has given an image in the same guard.
  SharedMemory* shared(const SnatchGuard&) const { return shared_; }

  // The rule for handing it over and for borrowing its image, and what that image was made with.
  Result<> validateShareable() const;
  VkImageUsageFlags imageUsage() const { return imageUsage_; }
  VkImageCreateFlags imageFlags() const { return imageFlags_; }

  // `raw` is this texture's. The user gives the view back to the device's ImageViews, and keeps the
  // texture alive until then.
  Result<vk::ImageViews::Use> acquireView(const RawTexture& raw, const ImageViewKey& key) const;

  TextureContents& contents(const QueueStateLock&) { return contents_; }

 private:
  static Ref<Texture> describe(Device& device, const WGPUTextureDescriptor& desc);
  bool suitsClearsByDispatch() const;
  VkImageUsageFlags neededUsage() const;
  Result<vk::Allocation> allocate(vk::Heaps heaps, SharedMemory* shared);
  uint64_t estimatedBytes() const;

  bool snatch() noexcept override { return raw_.snatch(); }
  void freeHandles() noexcept override;
  VulkanObject vulkanObject(const SnatchGuard& guard) const override;

  const WGPUTextureUsage usage_;
  const WGPUTextureDimension dimension_;
  const WGPUExtent3D size_;
  const WGPUTextureFormat formatName_;
  const uint32_t mipLevelCount_;
  const uint32_t sampleCount_;
  const vk::Format* const format_;
  VkImageLayout restingLayout_;
  VkImageUsageFlags imageUsage_ = 0;  // A surface's texture leaves these two at 0.
  VkImageCreateFlags imageFlags_ = 0;
  bool viewableAsSrgbPair_ = false;
  bool canBePatched_ = false;
  bool canBeClearedByDispatch_ = false;
  Snatchable<RawTexture> raw_;
  SharedMemory* shared_ = nullptr;  // The loan of `raw_`.
  mutable vk::ImageViews::Table imageViews_;
  TextureContents contents_;
};

// The rule that a texture, or a view of one, has a usage.
Result<> validateUsage(const Object& object, WGPUTextureUsage has, WGPUTextureUsage needs);

// The rules that a format allows the usages, which textures and views share.
Result<> validateUsageOfFormat(const Device& device, WGPUTextureUsage usage,
                               const vk::Format& format);

}  // namespace skua
