// The conventions of webgpu.h's structs: string views, chains, and values that mean "the default".

#pragma once

#include <webgpu/webgpu.h>

#include <span>
#include <string>
#include <string_view>

#include "base/chain.h"
#include "base/enums.h"
#include "base/foreign_names.h"
#include "base/result.h"

// In the global namespace, where lookup finds it.
std::string toText(const WGPUExtent3D& extent);

namespace skua {

// The null string reads as empty.
inline std::string_view fromApi(WGPUStringView text) {
  if (!text.data) {
    return {};
  }
  return text.length == WGPU_STRLEN ? text.data : std::string_view(text.data, text.length);
}

inline WGPUStringView toApi(std::string_view text) {
  return {text.empty() ? nullptr : text.data(), text.size()};
}

// For an enum whose Undefined is zero and stands for a default.
template <typename Enum>
constexpr Enum orDefault(Enum value, Enum fallback) {
  return value == Enum{} ? fallback : value;
}

// For a size whose largest value (WGPU_WHOLE_SIZE, WGPU_WHOLE_MAP_SIZE) means "the rest".
constexpr uint64_t orRest(uint64_t size, uint64_t offset, uint64_t total) {
  if (size != UINT64_MAX) {
    return size;
  }
  return offset < total ? total - offset : 0;
}

}  // namespace skua

// The rule that a field holds a value of its enum: REQUIRE_KNOWN(desc.dimension).
#define REQUIRE_KNOWN(field)                                          \
  REQUIRE(isKnown(field), "{} has the unknown value {:#x}{}", #field, \
          static_cast<uint32_t>(field), skua::bracketedIfKnown(toText(field)))

// The rule that a counted array exists: REQUIRE_ARRAY(desc.entries, desc.entryCount).
#define REQUIRE_ARRAY(pointer, count) \
  REQUIRE((pointer) || (count) == 0, "{} is null, but {} is {}", #pointer, #count, count)
