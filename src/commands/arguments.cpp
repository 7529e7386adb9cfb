#include "commands/arguments.h"

#include "resources/bind_group.h"
#include "resources/buffer.h"
#include "resources/query_set.h"
#include "resources/texture_view.h"
#include "vulkan/limits.h"

namespace skua {
namespace {

// The largest value of such a member means that it is not set.
std::string numberOrUndefined(uint32_t number) {
  return number == UINT32_MAX ? "undefined" : format("{}", number);
}

std::string colorAttachmentText(const WGPURenderPassColorAttachment& color) {
  if (!color.resolveTarget) {
    return argumentText(color.view);
  }
  return format("{} resolved to {}", argumentText(color.view), argumentText(color.resolveTarget));
}

}  // namespace

std::string argumentText(uint64_t number) {
  return number == WGPU_WHOLE_SIZE ? std::string(spelled("WGPU_WHOLE_SIZE")) : format("{}", number);
}

std::string argumentText(WGPUStringView text) { return format("\"{}\"", fromApi(text)); }

std::string argumentText(const DynamicOffsets& offsets) {
  const size_t expected = offsets.group ? fromApi(offsets.group)->dynamicOffsetCount() : 0;
  if (offsets.count != 0 && (offsets.count != expected || !offsets.values)) {
    return format("({} of them)", offsets.count);
  }
  return format("[{}]", listText(offsets.count, [&](size_t i) { return offsets.values[i]; }));
}

std::string argumentText(const WGPUColor& color) {
  return format("({}, {}, {}, {})", color.r, color.g, color.b, color.a);
}

std::string argumentText(const WGPUTexelCopyBufferLayout& layout) {
  return format("{{offset {}, bytesPerRow {}, rowsPerImage {}}}", layout.offset,
                numberOrUndefined(layout.bytesPerRow), numberOrUndefined(layout.rowsPerImage));
}

std::string argumentText(const WGPUTexelCopyBufferInfo& info) {
  return format("{} {}", argumentText(info.buffer), argumentText(info.layout));
}

std::string argumentText(const WGPUTexelCopyTextureInfo& info) {
  return format("{} {{mipLevel {}, origin ({}, {}, {}), aspect {}}}", argumentText(info.texture),
                info.mipLevel, info.origin.x, info.origin.y, info.origin.z,
                orDefault(info.aspect, WGPUTextureAspect_All));
}

std::string argumentText(const WGPUPassTimestampWrites& writes) {
  return format("{} {{beginning {}, end {}}}", argumentText(writes.querySet),
                numberOrUndefined(writes.beginningOfPassWriteIndex),
                numberOrUndefined(writes.endOfPassWriteIndex));
}

std::string argumentText(const WGPUComputePassDescriptor& desc) {
  return format("{{timestampWrites {}}}", argumentText(desc.timestampWrites));
}

std::string argumentText(const WGPURenderPassDescriptor& desc) {
  const size_t count = desc.colorAttachmentCount;
  const auto colorAt = [&](size_t i) { return colorAttachmentText(desc.colorAttachments[i]); };
  std::string text = "{colorAttachments ";
  text += count == 0 || (count <= kMaxColorAttachments && desc.colorAttachments)
              ? format("[{}]", listText(count, colorAt))
              : format("({} of them)", count);
  if (desc.depthStencilAttachment) {
    text += ", depthStencilAttachment " + argumentText(desc.depthStencilAttachment->view);
  }
  if (desc.occlusionQuerySet) {
    text += ", occlusionQuerySet " + argumentText(desc.occlusionQuerySet);
  }
  if (desc.timestampWrites) {
    text += ", timestampWrites " + argumentText(desc.timestampWrites);
  }
  return text + "}";
}

std::string argumentsLine(std::string_view names, std::initializer_list<std::string> values) {
  std::string line;
  for (const std::string& value : values) {
    const std::string_view name = names.substr(0, names.find(", "));
    names.remove_prefix(std::min(name.size() + 2, names.size()));
    line += format("{} {} = {}", line.empty() ? "arguments:" : ",", name, value);
  }
  return line;
}

}  // namespace skua
