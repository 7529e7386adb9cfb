// The formats of a render pass, on which the pass, its bundles and its pipelines must agree.

#pragma once

#include <array>
#include <string>

#include "base/result.h"
#include "vulkan/formats.h"
#include "vulkan/limits.h"

namespace skua {

using ColorFormats = std::array<WGPUTextureFormat, kMaxColorAttachments>;

// WebGPU, "Render Pass Layout". The format of an attachment that is not there is Undefined.
struct AttachmentLayout {
  ColorFormats colorFormats = {};
  WGPUTextureFormat depthStencilFormat = WGPUTextureFormat_Undefined;
  uint32_t sampleCount = 1;
  uint32_t viewMask = 0;  // A bit for each layer that is drawn to, or 0 without multiview.

  bool operator==(const AttachmentLayout&) const = default;
};

inline bool isColorTarget(const vk::Format& format) {
  return format.isColor() && format.renderable;
}

// For messages: "[none, RGBA8Unorm]".
std::string formatsText(const ColorFormats& formats);

// For messages: "(colour [RGBA8Unorm], depth-stencil Depth24Plus, sample count 4)".
std::string toText(const AttachmentLayout& layout);

class Device;
class Object;

// How many layers the attachments of a pass may have, with the feature SkuaMultiview.
uint32_t maxViewCountOf(const vk::PhysicalDevice& physical);

// The mask of a descriptor's WGPUSkuaMultiviewState, which may be null.
Result<uint32_t> viewMaskOf(const Device& device, const WGPUSkuaMultiviewState* state);

// The rule that every format of the layout can have its count of samples.
Result<> validateSampleCounts(const Device& device, const AttachmentLayout& layout);

// The error for a pipeline or bundle, `object`, whose layout differs from that of `encoder`.
SKUA_COLD Error mismatchedAttachments(const Object& object, const AttachmentLayout& ofObject,
                                      const Object& encoder, const AttachmentLayout& ofEncoder);

}  // namespace skua
