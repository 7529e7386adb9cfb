#include "resources/bind_group.h"

#include "device/device.h"
#include "device/requirements.h"
#include "resources/binding_arrays.h"
#include "resources/binding_text.h"
#include "resources/buffer.h"
#include "resources/sampler.h"
#include "resources/texture_view.h"

namespace skua {
namespace {

Result<> validateBufferRange(const Device& device, const Binding& binding, const Buffer& buffer,
                             uint64_t offset, uint64_t size) {
  const WGPULimits& limits = device.limits();
  TRY(validateRange(buffer, offset, size));
  REQUIRE(size != 0, "the bound part of {} is empty", buffer);
  REQUIRE(size >= binding.minBindingSize,
          "size {} is below the layout's minBindingSize {}, so {} is too small", size,
          binding.minBindingSize,
          size == buffer.size() ? toText(buffer) : format("the bound part of {}", buffer));
  if (binding.bufferType == WGPUBufferBindingType_Uniform) {
    REQUIRE(size <= limits.maxUniformBufferBindingSize, "size {} exceeds {}", size,
            NamedLimit(device, &WGPULimits::maxUniformBufferBindingSize));
    REQUIRE(offset % limits.minUniformBufferOffsetAlignment == 0, "offset {} is no multiple of {}",
            offset, NamedLimit(device, &WGPULimits::minUniformBufferOffsetAlignment));
  } else {
    REQUIRE(size <= limits.maxStorageBufferBindingSize, "size {} exceeds {}", size,
            NamedLimit(device, &WGPULimits::maxStorageBufferBindingSize));
    REQUIRE(size % 4 == 0, "size {} is no multiple of 4", size);
    REQUIRE(offset % limits.minStorageBufferOffsetAlignment == 0, "offset {} is no multiple of {}",
            offset, NamedLimit(device, &WGPULimits::minStorageBufferOffsetAlignment));
  }
  return {};
}

Result<> validateSampledView(const Binding& binding, const TextureView& view) {
  const vk::Format& format = view.format();
  REQUIRE(std::has_single_bit(format.aspects),
          "{} has both depth and stencil; give it the aspect {} or {}", view,
          WGPUTextureAspect_DepthOnly, WGPUTextureAspect_StencilOnly);
  const auto suits = [&](const vk::Format& each) {
    return each.aspect(each.aspects).allows(binding.sampleType);
  };
  const WGPUTextureSampleType best = format.aspect(format.aspects).sampleType;
  const bool isUnfilterableToo =
      best == WGPUTextureSampleType_Float || best == WGPUTextureSampleType_Depth;
  REQUIRE(suits(format), "the layout's sampleType is {}, but {} has the format {}, which is {}{}{}",
          binding.sampleType, view, format.format, best,
          isUnfilterableToo ? skua::format(" or {}", WGPUTextureSampleType_UnfilterableFloat) : "",
          withoutFeature(view.device(), format.format, suits));
  return {};
}

Result<> validateStorageView(const Binding& binding, const TextureView& view) {
  REQUIRE(view.format().format == binding.format, "the layout's format is {}, but {} has {}",
          binding.format, view, view.format().format);
  REQUIRE(!view.isSwizzled(), "{} is swizzled, which a storage texture cannot be", view);
  return {};
}

Result<> validateExternalView(const TextureView& view) {
  const WGPUTextureFormat format = view.format().format;
  REQUIRE(format == WGPUTextureFormat_RGBA8Unorm || format == WGPUTextureFormat_BGRA8Unorm ||
              format == WGPUTextureFormat_RGBA16Float,
          "{} has the format {}, but an external texture is {}, {} or {}", view, format,
          WGPUTextureFormat_RGBA8Unorm, WGPUTextureFormat_BGRA8Unorm,
          WGPUTextureFormat_RGBA16Float);
  return {};
}

Result<> validateView(const Binding& binding, const TextureView& view) {
  const bool isStorage = binding.kind == BindingKind::StorageTexture;
  TRY(validateUsage(view, view.usage(),
                    isStorage ? WGPUTextureUsage_StorageBinding : WGPUTextureUsage_TextureBinding));
  const auto dimension = orDefault(binding.viewDimension, WGPUTextureViewDimension_2D);
  REQUIRE(view.dimension() == dimension, "the layout's viewDimension is {}, but {} is {}",
          dimension, view, view.dimension());
  REQUIRE((view.texture().sampleCount() > 1) == binding.multisampled,
          "the layout's multisampled is {}, but {} has the sampleCount {}", binding.multisampled,
          view.texture(), view.texture().sampleCount());
  if (binding.kind == BindingKind::Texture) {
    return validateSampledView(binding, view);
  }
  REQUIRE(view.subresources().levelCount == 1, "{} has {} mip levels, but this binding takes one",
          view, view.subresources().levelCount);
  return isStorage ? validateStorageView(binding, view) : validateExternalView(view);
}

}  // namespace

// The rules in this file are those of WebGPU, "Bind Group Creation".
Result<Ref<BindGroup>> BindGroup::create(Device& device, const WGPUBindGroupDescriptor& desc) {
  TRY(validateChain(desc));
  BindGroupLayout* layout = fromApi(desc.layout);
  TRY(validateUse(device, layout, "layout"));
  REQUIRE_ARRAY(desc.entries, desc.entryCount);
  auto group = makeRef<BindGroup>(device, desc);
  group->layout_ = layout;
  group->layoutKey_ = layout->key();
  group->dynamicOffsetCount_ = layout->setLayout().dynamicOffsetCount();
  const std::span entries(desc.entries, desc.entryCount);
  TRY(layout->setLayout().hasArrays() ? group->bindWithArrays(entries)
                                      : group->bindWithoutArrays(entries));
  return group;
}

Result<> BindGroup::bindWithoutArrays(std::span<const WGPUBindGroupEntry> given) {
  const std::span<const Binding> bindings = layout_->bindings();
  if (given.size() != bindings.size()) [[unlikely]] {
    return mismatchedEntries(*layout_, given);
  }
  SmallVector<const WGPUBindGroupEntry*, 16> entries;  // In the order of the bindings.
  entries.resize(bindings.size());
  for (const WGPUBindGroupEntry& entry : given) {
    const std::optional<uint32_t> index = layout_->setLayout().indexOf(entry.binding);
    if (!index || entries[*index]) [[unlikely]] {
      return mismatchedEntries(*layout_, given);
    }
    entries[*index] = &entry;
  }

  SmallVector<Descriptor, 16> descriptors;
  descriptors.resize(bindings.size());
  bool needsSet = !bindings.empty();
  const SnatchGuard guard(device().snatchLock());
  for (size_t i = 0; i < bindings.size(); ++i) {
    Result<bool> alive = bind(bindings[i], *entries[i], guard, descriptors[i]);
    if (!alive) {
      return inEntry(alive.takeError(), *layout_, bindings[i], *entries[i],
                     entries[i] - given.data());
    }
    needsSet &= *alive;
  }
  return needsSet ? createSet(descriptors.data()) : Result<>();
}

Result<> BindGroup::createSet(const Descriptor* descriptors) {
  TRY_ASSIGN(set_, layout_->setLayout().shape().createSet(descriptors));
  passOnLabel();
  return {};
}

BindGroup::BindGroup(Device& device, const WGPUBindGroupDescriptor& desc)
    : HeldObject(device, WGPUSkuaObjectType_BindGroup, desc.label) {}

template <typename Function>
void BindGroup::forEachResource(Function function) const {
  for (const BufferBinding& binding : buffers_) {
    function(*binding.buffer);
  }
  for (const TextureBinding& binding : textures_) {
    function(*binding.texture);
  }
}

BindGroup::~BindGroup() {
  if (set_.handle) {
    layout_->setLayout().shape().freeSet(set_);
  }
  for (const TextureBinding& binding : textures_) {
    device().imageViews().release(binding.imageView);
  }
  forEachResource([&](Resource& each) { holdsResources_ ? each.releaseHold() : each.release(); });
  if (hasArrays_ && holdsResources_) {
    arrays_->roster().releaseHold();
  }
  for (const Sampler* sampler : samplers_) {
    sampler->release();
  }
}

void BindGroup::onHeldChanged() noexcept {
  if (std::exchange(holdsResources_, false)) {
    forEachResource([](Resource& each) {
      each.addRef();
      each.releaseHold();
    });
    if (hasArrays_) {
      arrays_->roster().releaseHold();
    }
  }
}

std::string BindGroup::name() const {
  const bool needsOrigin = !isLabelled() && layout_ && layout_->hasName();
  return needsOrigin ? format("{} for {}", Object::name(), *layout_) : Object::name();
}

Result<bool> BindGroup::bind(const Binding& binding, const WGPUBindGroupEntry& entry,
                             const SnatchGuard& guard, Descriptor& descriptor) {
  TRY(validateChain(entry));
  REQUIRE(!findInChain<WGPUExternalTextureBindingEntry>(entry),
          "there are no external texture objects; bind a texture view instead");
  if (const auto* array = findInChain<WGPUSkuaBindingArray>(entry)) [[unlikely]] {
    return bindArray(binding, entry, *array, guard, &descriptor);
  }
  REQUIRE(
      (entry.buffer != nullptr) + (entry.sampler != nullptr) + (entry.textureView != nullptr) <= 1,
      "only one of buffer, sampler and textureView may be set");
  hasWritable_ |= (binding.usage() & kWritableStorage) != 0;
  switch (binding.kind) {
    case BindingKind::Buffer: return bindBuffer(binding, entry, guard, descriptor);
    case BindingKind::Sampler: return bindSampler(binding, fromApi(entry.sampler), descriptor);
    case BindingKind::Texture:
    case BindingKind::StorageTexture:
    case BindingKind::ExternalTexture: break;
  }
  return bindTexture(binding, fromApi(entry.textureView), guard, descriptor);
}

Result<bool> BindGroup::bindBuffer(const Binding& binding, const WGPUBindGroupEntry& entry,
                                   const SnatchGuard& guard, Descriptor& descriptor) {
  Buffer* buffer = fromApi(entry.buffer);
  const bool isUniform = binding.bufferType == WGPUBufferBindingType_Uniform;
  TRY(validateUse(device(), buffer, "buffer",
                  isUniform ? WGPUBufferUsage_Uniform : WGPUBufferUsage_Storage));
  const uint64_t size = orRest(entry.size, entry.offset, buffer->size());
  TRY(validateBufferRange(device(), binding, *buffer, entry.offset, size));

  SKUA_CHECK(buffer->usage() & flagsThatAllow(binding.usage()));
  buffers_.push_back({buffer, entry.offset, size, binding.usage(),
                      static_cast<uint8_t>(binding.visibility), binding.hasDynamicOffset,
                      binding.isLateSized(), buffer->isReadOnlyInPasses(), binding.binding});
  buffer->addHold();
  hasTrackedResources_ |= !buffer->isReadOnlyInPasses();
  const vk::BufferRange* raw = buffer->raw(guard);
  if (raw) {
    // Shaders read uniforms in whole words, which the buffer is padded to.
    descriptor.buffer = {raw->buffer, raw->offset + entry.offset, roundUp(size, 4)};
  }
  return raw != nullptr;
}

Result<bool> BindGroup::bindTexture(const Binding& binding, TextureView* view,
                                    const SnatchGuard& guard, Descriptor& descriptor) {
  TRY(validateUse(device(), view, "textureView"));
  TRY(validateView(binding, *view));

  Texture& texture = view->texture();
  textures_.push_back({&texture, view->subresources(), binding.usage(),
                       static_cast<uint8_t>(binding.visibility), binding.binding});
  texture.addHold();
  hasTrackedResources_ = true;
  const RawTexture* raw = texture.raw(guard);
  if (raw) {
    const bool isStorage = binding.kind == BindingKind::StorageTexture;
    const ImageViewKey key =
        view->bindingKey(isStorage ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT);
    TRY_ASSIGN(textures_.back().imageView, texture.acquireView(*raw, key));
    // No command changes the layout of a texture for the sake of a bind group.
    SKUA_CHECK(texture.restingLayout() == VK_IMAGE_LAYOUT_GENERAL ||
               (!isStorage && texture.restingLayout() == VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL));
    descriptor.image = {VK_NULL_HANDLE, textures_.back().imageView.handle, texture.restingLayout()};
  }
  return raw != nullptr;
}

Result<bool> BindGroup::bindSampler(const Binding& binding, Sampler* sampler,
                                    Descriptor& descriptor) {
  TRY(validateUse(device(), sampler, "sampler"));
  REQUIRE(sampler->isComparison() == (binding.samplerType == WGPUSamplerBindingType_Comparison),
          "the layout's type is {}, but {} {} a compare function", binding.samplerType, *sampler,
          sampler->isComparison() ? "has" : "lacks");
  REQUIRE(!sampler->isFiltering() || binding.samplerType != WGPUSamplerBindingType_NonFiltering,
          "the layout's type is {}, but {} has a {} filter", binding.samplerType, *sampler,
          WGPUFilterMode_Linear);
  samplers_.push_back(sampler);
  sampler->addRef();
  descriptor.image = {.sampler = sampler->handle()};
  return true;
}

}  // namespace skua
