#include "pipelines/attachment_layout.h"

#include <bit>
#include <vector>

#include "device/format_abilities.h"
#include "device/object.h"
#include "device/requirements.h"

namespace skua {
namespace {

std::string_view formatOrNone(WGPUTextureFormat format) {
  return format == WGPUTextureFormat_Undefined ? "none"
                                               : spelled(apiTypeOf(format), ::toText(format));
}

}  // namespace

std::string formatsText(const ColorFormats& formats) {
  size_t count = formats.size();
  while (count > 0 && formats[count - 1] == WGPUTextureFormat_Undefined) {
    --count;
  }
  return format("[{}]", listText(count, [&](size_t i) { return formatOrNone(formats[i]); }));
}

std::string toText(const AttachmentLayout& layout) {
  return format("(colour {}, depth-stencil {}, sample count {}{})",
                formatsText(layout.colorFormats), formatOrNone(layout.depthStencilFormat),
                layout.sampleCount,
                layout.viewMask != 0 ? format(", view mask {:#x}", layout.viewMask) : "");
}

uint32_t maxViewCountOf(const vk::PhysicalDevice& physical) {
  return physical.features.has(WGPUFeatureName_SkuaMultiview)
             ? std::min(physical.driverProperties.v11.maxMultiviewViewCount, 32U)
             : 1;
}

Result<uint32_t> viewMaskOf(const Device& device, const WGPUSkuaMultiviewState* state) {
  if (!state || state->viewMask == 0) {
    return 0U;
  }
  REQUIRE_FEATURE(device, true, SkuaMultiview, "a viewMask needs");
  const uint32_t most = maxViewCountOf(device.adapter().physical());
  REQUIRE(static_cast<uint32_t>(std::bit_width(state->viewMask)) <= most,
          "viewMask {:#x} has a view past the adapter's maxViewCount of {}", state->viewMask, most);
  return state->viewMask;
}

Result<> validateSampleCounts(const Device& device, const AttachmentLayout& layout) {
  const auto validateFormat = [&](WGPUTextureFormat each) {
    return each ? validateSampleCount(device.formats()[each], layout.sampleCount) : Result<>();
  };
  for (const WGPUTextureFormat each : layout.colorFormats) {
    TRY(validateFormat(each));
  }
  return validateFormat(layout.depthStencilFormat);
}

Error mismatchedAttachments(const Object& object, const AttachmentLayout& ofObject,
                            const Object& encoder, const AttachmentLayout& ofEncoder) {
  std::vector<std::string> differences;
  const auto compare = [&](std::string_view what, auto its, auto needed) {
    if (its != needed) {
      differences.push_back(format("{} is {} in the {}, but {} in the {}", what, its,
                                   typeName(object.type()), needed, typeName(encoder.type())));
    }
  };
  for (size_t i = 0; i < kMaxColorAttachments; ++i) {
    compare(format("the format of colour attachment {}", i), formatOrNone(ofObject.colorFormats[i]),
            formatOrNone(ofEncoder.colorFormats[i]));
  }
  compare("the depth-stencil format", formatOrNone(ofObject.depthStencilFormat),
          formatOrNone(ofEncoder.depthStencilFormat));
  compare("the sample count", ofObject.sampleCount, ofEncoder.sampleCount);
  if (object.type() != WGPUSkuaObjectType_RenderPipeline || ofObject.viewMask != 0) {
    compare("the view mask", format("{:#x}", ofObject.viewMask),
            format("{:#x}", ofEncoder.viewMask));
  }

  Error error(ErrorKind::Validation,
              listText(
                  differences.size(), [&](size_t i) { return differences[i]; }, "; "));
  return std::move(error).withNotes([&] {
    return format("{} is for the attachments {}, not for {}", object, ofObject, ofEncoder);
  });
}

}  // namespace skua
