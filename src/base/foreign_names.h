// A library that is built around this one may declare values of its own in the enums and flags of
// webgpu.h. Where such a value is refused, the message has that library's words for it.

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace skua {

struct ForeignName {
  std::string_view type;  // As in the API table: "TextureFormat".
  uint64_t value;
  std::string_view text;
};

// Before the first call of the API. The names are not copied.
void setForeignNames(std::span<const ForeignName> names);

// The text for the value, or "unknown".
std::string_view foreignName(std::string_view type, uint64_t value);

// What follows a number in a message: " (name)", or nothing if the name is "unknown".
std::string bracketedIfKnown(std::string_view name);

}  // namespace skua
