// How a message gives the arguments of a call: "slot = 0, buffer = buffer "mesh", offset = 16".
// These read only what validation may read, so an array whose count is wrong is not looked at.

#pragma once

#include <skua/skua.h>

#include <initializer_list>
#include <string>

#include "device/object.h"

namespace skua {

// The last two arguments of setBindGroup. The group says how many offsets there should be.
struct DynamicOffsets {
  WGPUBindGroup group;
  size_t count;
  const uint32_t* values;
};

std::string argumentText(uint64_t number);  // WGPU_WHOLE_SIZE goes by its name.
std::string argumentText(WGPUStringView text);
std::string argumentText(const DynamicOffsets& offsets);
std::string argumentText(const WGPUColor& color);
std::string argumentText(const WGPUTexelCopyBufferLayout& layout);
std::string argumentText(const WGPUTexelCopyBufferInfo& info);
std::string argumentText(const WGPUTexelCopyTextureInfo& info);
std::string argumentText(const WGPUPassTimestampWrites& writes);
std::string argumentText(const WGPUComputePassDescriptor& desc);
std::string argumentText(const WGPURenderPassDescriptor& desc);

// For handles, pointers to the structs above, and whatever format() takes.
template <typename T>
std::string argumentText(const T& value) {
  if constexpr (!std::is_pointer_v<T>) {
    return format("{}", value);
  } else if constexpr (requires { fromApi(value); }) {
    return value ? toText(*fromApi(value)) : "null";
  } else {
    return value ? argumentText(*value) : "null";
  }
}

// `names` has a name for each value, with ", " between them. The result is empty if there are none.
std::string argumentsLine(std::string_view names, std::initializer_list<std::string> values);

template <typename... Args>
std::string argumentsText(std::string_view names, const Args&... args) {
  return argumentsLine(names, {argumentText(args)...});
}

}  // namespace skua
