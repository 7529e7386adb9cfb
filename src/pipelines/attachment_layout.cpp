#include "pipelines/attachment_layout.h"

#include <vector>

#include "device/object.h"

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
  return format("(colour {}, depth-stencil {}, sample count {})", formatsText(layout.colorFormats),
                formatOrNone(layout.depthStencilFormat), layout.sampleCount);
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

  Error error(ErrorKind::Validation,
              listText(
                  differences.size(), [&](size_t i) { return differences[i]; }, "; "));
  return std::move(error).withNotes([&] {
    return format("{} is for the attachments {}, not for {}", object, ofObject, ofEncoder);
  });
}

}  // namespace skua
