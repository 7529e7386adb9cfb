// One entry of a bind group layout, validated and with its defaults filled in, and the limits on
// how many there may be.

#pragma once

#include <array>
#include <span>

#include "base/api.h"
#include "device/handles.h"
#include "resources/usage.h"

namespace skua {

enum class BindingKind : uint8_t { Buffer, Sampler, Texture, StorageTexture, ExternalTexture };

// The fields that do not apply to the kind are zero, so equal bindings compare equal.
struct Binding {
  uint32_t binding = 0;
  BindingKind kind = BindingKind::Buffer;
  WGPUShaderStage visibility = WGPUShaderStage_None;

  WGPUBufferBindingType bufferType{};
  bool hasDynamicOffset = false;
  uint64_t minBindingSize = 0;

  WGPUSamplerBindingType samplerType{};

  WGPUTextureSampleType sampleType{};
  bool multisampled = false;
  WGPUTextureViewDimension viewDimension{};  // Of a storage texture too.

  WGPUStorageTextureAccess access{};
  WGPUTextureFormat format{};

  uint32_t arraySize = 1;  // An array of one is a single binding.

  auto operator<=>(const Binding&) const = default;

  // A buffer whose size is checked against the shader's needs at each draw or dispatch.
  bool isLateSized() const { return kind == BindingKind::Buffer && minBindingSize == 0; }
  bool isArray() const { return arraySize > 1; }
  Usage usage() const;
  VkDescriptorType descriptorType() const;
};

Result<Binding> toBinding(const WGPUBindGroupLayoutEntry& entry);

// The rules for one entry (WebGPU, "Bind Group Layout Creation").
Result<> validate(const Device& device, const Binding& binding);

// What bindings count toward the limits, summed over a layout or over a pipeline layout.
class BindingCounts {
 public:
  void add(std::span<const Binding> bindings);
  Result<> validate(const Device& device) const;

 private:
  struct Stage {
    uint32_t uniformBuffers = 0;
    uint32_t storageBuffers = 0;
    uint32_t samplers = 0;
    uint32_t sampledTextures = 0;
    uint32_t storageTextures = 0;

    void add(const Binding& binding);
  };

  std::array<Stage, 3> stages_;
  uint32_t dynamicUniformBuffers_ = 0;
  uint32_t dynamicStorageBuffers_ = 0;
  uint64_t arrayResources_ = 0;
  uint64_t arraySamplers_ = 0;
};

}  // namespace skua
