#include "resources/binding.h"

#include "device/device.h"
#include "device/requirements.h"

namespace skua {
namespace {

// In a layout entry, an enum's Undefined is 1, since 0 says that the member is not used.
template <typename Enum>
Enum orWhenUndefined(Enum value, Enum fallback) {
  return value == static_cast<Enum>(1) ? fallback : value;
}

Result<> fill(Binding& binding, const WGPUBufferBindingLayout& buffer) {
  TRY(validateChain(buffer));
  REQUIRE_KNOWN(buffer.type);
  binding.kind = BindingKind::Buffer;
  binding.bufferType = orWhenUndefined(buffer.type, WGPUBufferBindingType_Uniform);
  binding.hasDynamicOffset = buffer.hasDynamicOffset;
  binding.minBindingSize = buffer.minBindingSize;
  return {};
}

Result<> fill(Binding& binding, const WGPUSamplerBindingLayout& sampler) {
  TRY(validateChain(sampler));
  REQUIRE_KNOWN(sampler.type);
  binding.kind = BindingKind::Sampler;
  binding.samplerType = orWhenUndefined(sampler.type, WGPUSamplerBindingType_Filtering);
  return {};
}

Result<> fill(Binding& binding, const WGPUTextureBindingLayout& texture) {
  TRY(validateChain(texture));
  REQUIRE_KNOWN(texture.sampleType);
  REQUIRE_KNOWN(texture.viewDimension);
  binding.kind = BindingKind::Texture;
  binding.sampleType = orWhenUndefined(texture.sampleType, WGPUTextureSampleType_Float);
  binding.viewDimension = orDefault(texture.viewDimension, WGPUTextureViewDimension_2D);
  binding.multisampled = texture.multisampled;
  return {};
}

Result<> fill(Binding& binding, const WGPUStorageTextureBindingLayout& storageTexture) {
  TRY(validateChain(storageTexture));
  REQUIRE_KNOWN(storageTexture.access);
  REQUIRE_KNOWN(storageTexture.viewDimension);
  binding.kind = BindingKind::StorageTexture;
  binding.access = orWhenUndefined(storageTexture.access, WGPUStorageTextureAccess_WriteOnly);
  binding.format = storageTexture.format;
  binding.viewDimension = orDefault(storageTexture.viewDimension, WGPUTextureViewDimension_2D);
  return {};
}

Result<> validateArray(const Device& device, const Binding& binding) {
  const WGPUFeatureName feature = binding.bufferType == WGPUBufferBindingType_Uniform
                                      ? WGPUFeatureName_SkuaUniformBufferBindingArrays
                                      : WGPUFeatureName_SkuaBindingArrays;
  REQUIRE(device.has(feature), "bindingArraySize is {}, but above 1 it needs {}", binding.arraySize,
          (NamedFeature{device, feature}));
  REQUIRE(!binding.hasDynamicOffset, "a binding array cannot have hasDynamicOffset");
  REQUIRE(binding.kind != BindingKind::ExternalTexture,
          "a binding array cannot have external textures");
  return {};
}

}  // namespace

Usage Binding::usage() const {
  if (bufferType == WGPUBufferBindingType_ReadOnlyStorage ||
      access == WGPUStorageTextureAccess_ReadOnly) {
    return kStorageRead;
  }
  if (access == WGPUStorageTextureAccess_WriteOnly) {
    return kStorageWrite;
  }
  const bool writes =
      bufferType == WGPUBufferBindingType_Storage || kind == BindingKind::StorageTexture;
  return writes ? kStorage : kConstant;
}

VkDescriptorType Binding::descriptorType() const {
  switch (kind) {
    case BindingKind::Buffer:
      if (bufferType == WGPUBufferBindingType_Uniform) {
        return hasDynamicOffset ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC
                                : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
      }
      return hasDynamicOffset ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC
                              : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    case BindingKind::Sampler: return VK_DESCRIPTOR_TYPE_SAMPLER;
    case BindingKind::StorageTexture: return VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    case BindingKind::Texture:
    case BindingKind::ExternalTexture: break;
  }
  return VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
}

Result<Binding> toBinding(const WGPUBindGroupLayoutEntry& entry) {
  TRY(validateChain(entry));
  const bool isBuffer = entry.buffer.type != WGPUBufferBindingType_BindingNotUsed;
  const bool isSampler = entry.sampler.type != WGPUSamplerBindingType_BindingNotUsed;
  const bool isTexture = entry.texture.sampleType != WGPUTextureSampleType_BindingNotUsed;
  const bool isStorage = entry.storageTexture.access != WGPUStorageTextureAccess_BindingNotUsed;
  const bool isExternal = findInChain<WGPUExternalTextureBindingLayout>(entry) != nullptr;
  const int provided = isBuffer + isSampler + isTexture + isStorage + isExternal;
  REQUIRE(provided == 1,
          "exactly one of buffer, sampler, texture, storageTexture and an external texture must be "
          "set, but {} are",
          provided);

  Binding binding{.binding = entry.binding,
                  .kind = BindingKind::ExternalTexture,
                  .visibility = entry.visibility,
                  .arraySize = std::max(entry.bindingArraySize, 1U)};
  if (isBuffer) {
    TRY(fill(binding, entry.buffer));
  } else if (isSampler) {
    TRY(fill(binding, entry.sampler));
  } else if (isTexture) {
    TRY(fill(binding, entry.texture));
  } else if (isStorage) {
    TRY(fill(binding, entry.storageTexture));
  }
  return binding;
}

Result<> validate(const Device& device, const Binding& binding) {
  REQUIRE(binding.binding < device.limits().maxBindingsPerBindGroup, "its number must be below {}",
          NamedLimit(device, &WGPULimits::maxBindingsPerBindGroup));
  REQUIRE(!(binding.visibility & ~kAllShaderStage), "visibility {:#x} has unknown bits",
          binding.visibility);
  constexpr WGPUFeatureName kVertexWrites = WGPUFeatureName_SkuaVertexWritableStorage;
  REQUIRE(
      !(binding.visibility & WGPUShaderStage_Vertex) || !(binding.usage() & kWritableStorage) ||
          device.has(kVertexWrites),
      "visibility is {}, but writable storage cannot be visible to the vertex stage without {}; "
      "read-only storage can",
      shaderStageText(binding.visibility), (NamedFeature{device, kVertexWrites}));
  if (binding.isArray()) {
    TRY(validateArray(device, binding));
  }
  if (binding.multisampled) {
    REQUIRE(binding.viewDimension == WGPUTextureViewDimension_2D,
            "viewDimension is {}, but a multisampled texture must be 2D", binding.viewDimension);
    REQUIRE(binding.sampleType != WGPUTextureSampleType_Float,
            "a multisampled texture cannot be filtered; use the sampleType {}",
            WGPUTextureSampleType_UnfilterableFloat);
  }
  if (binding.kind == BindingKind::StorageTexture) {
    REQUIRE(binding.viewDimension != WGPUTextureViewDimension_Cube &&
                binding.viewDimension != WGPUTextureViewDimension_CubeArray,
            "a storage texture cannot have the viewDimension {}", binding.viewDimension);
    TRY_ASSIGN(const vk::Format* format, device.findFormat(binding.format));
    REQUIRE(format->allowsStorage(binding.access),
            "the format {} does not allow {} storage access{}", binding.format, binding.access,
            withoutFeature(device, binding.format, [&](const vk::Format& better) {
              return better.allowsStorage(binding.access);
            }));
  }
  return {};
}

void BindingCounts::Stage::add(const Binding& binding) {
  switch (binding.kind) {
    case BindingKind::Buffer:
      ++(binding.bufferType == WGPUBufferBindingType_Uniform ? uniformBuffers : storageBuffers);
      break;
    case BindingKind::Sampler: ++samplers; break;
    case BindingKind::Texture: ++sampledTextures; break;
    case BindingKind::StorageTexture: ++storageTextures; break;
    case BindingKind::ExternalTexture:
      sampledTextures += 4;
      ++samplers;
      ++uniformBuffers;
      break;
  }
}

void BindingCounts::add(std::span<const Binding> bindings) {
  for (const Binding& binding : bindings) {
    if (binding.isArray()) {
      (binding.kind == BindingKind::Sampler ? arraySamplers_ : arrayResources_) +=
          binding.arraySize;
      continue;
    }
    if (binding.hasDynamicOffset) {
      ++(binding.bufferType == WGPUBufferBindingType_Uniform ? dynamicUniformBuffers_
                                                             : dynamicStorageBuffers_);
    }
    for (const uint32_t stage : SetBits(binding.visibility)) {
      stages_[stage].add(binding);
    }
  }
}

Result<> BindingCounts::validate(const Device& device) const {
  const WGPULimits& limits = device.limits();
  REQUIRE(dynamicUniformBuffers_ <= limits.maxDynamicUniformBuffersPerPipelineLayout,
          "{} dynamic uniform buffers exceed {}", dynamicUniformBuffers_,
          NamedLimit(device, &WGPULimits::maxDynamicUniformBuffersPerPipelineLayout));
  REQUIRE(dynamicStorageBuffers_ <= limits.maxDynamicStorageBuffersPerPipelineLayout,
          "{} dynamic storage buffers exceed {}", dynamicStorageBuffers_,
          NamedLimit(device, &WGPULimits::maxDynamicStorageBuffersPerPipelineLayout));
  const vk::BindingArrayLimits& arrays = device.vulkan().physical.bindingArrayLimits;
  REQUIRE(arrayResources_ <= arrays.resources,
          "the binding arrays have {} textures and buffers, over maxBindingArrayResources {}",
          arrayResources_, arrays.resources);
  REQUIRE(arraySamplers_ <= arrays.samplers,
          "the binding arrays have {} samplers, over maxBindingArraySamplers {}", arraySamplers_,
          arrays.samplers);
  for (uint32_t index = 0; index < stages_.size(); ++index) {
    const Stage& stage = stages_[index];
    const struct {
      const char* name;
      uint32_t count;
      uint32_t WGPULimits::*limit;
    } rules[] = {
        {"uniform buffers", stage.uniformBuffers, &WGPULimits::maxUniformBuffersPerShaderStage},
        {"storage buffers", stage.storageBuffers, &WGPULimits::maxStorageBuffersPerShaderStage},
        {"samplers", stage.samplers, &WGPULimits::maxSamplersPerShaderStage},
        {"sampled textures", stage.sampledTextures, &WGPULimits::maxSampledTexturesPerShaderStage},
        {"storage textures", stage.storageTextures, &WGPULimits::maxStorageTexturesPerShaderStage}};
    for (const auto& rule : rules) {
      REQUIRE(rule.count <= limits.*rule.limit, "the {} stage has {} {}, over {}",
              shaderStageText(WGPUShaderStage{1} << index), rule.count, rule.name,
              NamedLimit(device, rule.limit));
    }
  }
  return {};
}

}  // namespace skua
