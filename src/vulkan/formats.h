// The table of texture formats and the table of vertex formats.

#pragma once

#include <vulkan/vulkan_core.h>
#include <webgpu/webgpu.h>

#include <array>
#include <cstdint>

#include "base/enum_index.h"
#include "vulkan/features.h"

namespace skua::vk {

inline constexpr uint32_t kMaxSampleCount = 16;

// The kind of number that a shader sees.
enum class ScalarKind : uint8_t { Float, Sint, Uint };

// A texture format, with the abilities that it has under one set of features.
struct Format {
  // What is particular to the colour, the depth or the stencil of a format.
  struct Aspect {
    // The aspect-specific format; Undefined if there is no such aspect.
    WGPUTextureFormat format = WGPUTextureFormat_Undefined;
    // The most capable sample type: Float and Depth also allow UnfilterableFloat.
    WGPUTextureSampleType sampleType = WGPUTextureSampleType_Undefined;
    uint8_t copyBytes = 0;  // The texel block copy footprint; 0 if it cannot be copied.
    bool copySrc = false;   // To a buffer.
    bool copyDst = false;   // From a buffer.

    bool allows(WGPUTextureSampleType type) const {
      return type == sampleType || (type == WGPUTextureSampleType_UnfilterableFloat &&
                                    (sampleType == WGPUTextureSampleType_Float ||
                                     sampleType == WGPUTextureSampleType_Depth));
    }
  };

  bool isColor() const { return aspects == VK_IMAGE_ASPECT_COLOR_BIT; }
  bool hasDepth() const { return (aspects & VK_IMAGE_ASPECT_DEPTH_BIT) != 0; }
  bool hasStencil() const { return (aspects & VK_IMAGE_ASPECT_STENCIL_BIT) != 0; }
  bool isCompressed() const { return blockWidth > 1; }

  // The aspects that `aspect` (Undefined means All) selects; 0 if the format has none of them.
  VkImageAspectFlags select(WGPUTextureAspect aspect) const;

  // `single` is exactly one of the format's aspects.
  const Aspect& aspect(VkImageAspectFlags single) const {
    return single == VK_IMAGE_ASPECT_STENCIL_BIT ? stencil : colorOrDepth;
  }

  bool allowsStorage(WGPUStorageTextureAccess access) const;

  WGPUTextureFormat format = WGPUTextureFormat_Undefined;
  VkFormat vkFormat = VK_FORMAT_UNDEFINED;
  VkImageAspectFlags aspects = 0;    // As WebGPU sees them.
  VkImageAspectFlags vkAspects = 0;  // Of `vkFormat`: stencil8 may have a hidden depth aspect.
  // The format that differs only in being sRGB or not; Undefined if there is none.
  WGPUTextureFormat srgbPair = WGPUTextureFormat_Undefined;
  WGPUFeatureName requiredFeature = WGPUFeatureName_CoreFeaturesAndLimits;
  Aspect colorOrDepth;
  Aspect stencil;

  ScalarKind kind = ScalarKind::Float;
  uint8_t components = 0;
  uint8_t blockWidth = 1;
  uint8_t blockHeight = 1;
  uint8_t blockBytes = 0;  // For depth and stencil formats, the most that a texel takes.
  uint8_t renderTargetCost = 0;
  uint8_t renderTargetAlignment = 0;
  bool isSrgb = false;
  bool driverStores = false;  // It would have `storageWrite` with every feature of the adapter.

  // These depend on the features.
  bool enabled = false;  // `requiredFeature` is among them.
  bool filterable = false;
  bool renderable = false;
  bool blendable = false;
  bool multisample = false;
  bool resolve = false;
  bool allows3D = false;
  bool storageWrite = false;
  bool storageRead = false;
  bool storageReadWrite = false;
  uint8_t sampleCounts = 1;  // Their sum. It has 4 if the format has `multisample`.
};

struct PhysicalDevice;

// Every texture format, as one device has it.
class FormatTable {
 public:
  FormatTable(const PhysicalDevice& physical, FeatureSet features);

  // Null for Undefined and for a value that is no format. The format may not be `enabled`.
  const Format* find(WGPUTextureFormat format) const {
    const uint32_t index = indexOf(format);
    return index < formats_.size() ? &formats_[index] : nullptr;
  }

  // `format` is known to be valid.
  const Format& operator[](WGPUTextureFormat format) const {
    SKUA_CHECK(find(format));
    return formats_[indexOf(format)];
  }

  const Format& withoutSrgb(const Format& format) const {
    return format.isSrgb ? (*this)[format.srgbPair] : format;
  }

  auto begin() const { return formats_.begin(); }
  auto end() const { return formats_.end(); }

 private:
  std::array<Format, kEveryTextureFormat.size()> formats_;
};

// The bytes per sample of colour attachments that take `total` so far, once `next` joins them.
inline uint32_t addRenderTargetCost(uint32_t total, const Format& next) {
  const uint32_t alignment = next.renderTargetAlignment;
  return (total + alignment - 1) / alignment * alignment + next.renderTargetCost;
}

struct VertexFormat {
  WGPUVertexFormat format;
  VkFormat vkFormat;
  ScalarKind kind;
  uint8_t components;
  uint8_t bytes;
};

// Null for a value that is no vertex format.
const VertexFormat* findVertexFormat(WGPUVertexFormat format);

}  // namespace skua::vk
