// Texture views. A view is a validated description and nothing more: the VkImageView is
// made when a bind group or a pass first asks for it.

#pragma once

#include "resources/texture.h"

namespace skua {

class TextureView final : public Object {
 public:
  static Result<Ref<TextureView>> create(Texture& texture, const WGPUTextureViewDescriptor& desc);
  // The same as create() with every default, which suit any valid texture.
  static Result<Ref<TextureView>> createWhole(Texture& texture);

  TextureView(Texture& texture, WGPUStringView label);
  ~TextureView() override { texture_->releaseHold(); }

  // No table can give out a reference to a view, so its only owner needs no atomic operation.
  void release() const {
    if (hasOneReference()) {
      delete this;
    } else {
      Object::release();
    }
  }

  std::string name() const override { return skua::format("{} of {}", Object::name(), *texture_); }

  Texture& texture() const { return *texture_; }
  const vk::Format& format() const { return *format_; }
  WGPUTextureViewDimension dimension() const { return dimension_; }
  WGPUTextureUsage usage() const { return usage_; }
  const Subresources& subresources() const { return subresources_; }
  bool isSwizzled() const;

  // `usage` is VK_IMAGE_USAGE_SAMPLED_BIT or VK_IMAGE_USAGE_STORAGE_BIT.
  ImageViewKey bindingKey(VkImageUsageFlags usage) const;
  ImageViewKey attachmentKey(uint32_t depthSlice) const;

 private:
  Result<> resolveFormat(const WGPUTextureViewDescriptor& desc);
  Result<> resolveSubresources(const WGPUTextureViewDescriptor& desc);
  Result<> resolveSwizzle(const WGPUTextureViewDescriptor& desc);
  Result<> validateDimension() const;

  Texture* const texture_;  // With a hold. Only the program has references to views.
  const vk::Format* format_ = nullptr;
  WGPUTextureViewDimension dimension_ = WGPUTextureViewDimension_Undefined;
  WGPUTextureUsage usage_ = WGPUTextureUsage_None;
  Subresources subresources_{};
  std::array<VkComponentSwizzle, 4> swizzle_{};
};

}  // namespace skua
