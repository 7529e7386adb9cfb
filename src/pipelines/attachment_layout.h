// The formats of a render pass, on which the pass, its bundles and its pipelines must agree.

#pragma once

#include <array>
#include <string>

#include "vulkan/formats.h"
#include "vulkan/limits.h"

namespace skua {

using ColorFormats = std::array<WGPUTextureFormat, kMaxColorAttachments>;

// WebGPU, "Render Pass Layout". The format of an attachment that is not there is Undefined.
struct AttachmentLayout {
  ColorFormats colorFormats = {};
  WGPUTextureFormat depthStencilFormat = WGPUTextureFormat_Undefined;
  uint32_t sampleCount = 1;

  bool operator==(const AttachmentLayout&) const = default;
};

inline bool isColorTarget(const vk::Format& format) {
  return format.isColor() && format.renderable;
}

// For messages: "[none, RGBA8Unorm]".
std::string formatsText(const ColorFormats& formats);

// For messages: "(colour [RGBA8Unorm], depth-stencil Depth24Plus, sample count 4)".
std::string toText(const AttachmentLayout& layout);

class Object;

// The error for a pipeline or bundle, `object`, whose layout differs from that of `encoder`.
SKUA_COLD Error mismatchedAttachments(const Object& object, const AttachmentLayout& ofObject,
                                      const Object& encoder, const AttachmentLayout& ofEncoder);

}  // namespace skua
