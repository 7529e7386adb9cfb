// How messages spell the names of the API. They are C's, unless the library is inside a binding to
// another language. A message passes each name through here as it is put together, so nothing that
// the program supplied, such as a label or WGSL, is ever respelled.
//
// format() does this for the values of enums, and bufferUsageText() and its kind do for flags.

#pragma once

#include <string_view>

namespace skua {

struct Spelling {
  std::string_view type;  // The enum or flags that `name` is a value of, if it is one.
  std::string_view name;
  std::string_view text;
};

// For the whole process, from now on. The table must last as long, and end with an empty row.
void setSpellings(const Spelling* table) noexcept;

// For a function, a struct or a macro, by its whole name.
std::string_view spelled(std::string_view name) noexcept;
// For a value: spelled("WGPUCullMode", "Back").
std::string_view spelled(std::string_view type, std::string_view name) noexcept;

}  // namespace skua
