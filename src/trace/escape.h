// Makes any bytes safe to show: as the inside of a JSON string, in the log or on a terminal.

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace skua::trace {

// The most bytes that one byte can become.
inline constexpr size_t kEscapeGrowth = 6;

// Quotes and backslashes get a backslash. Control characters, line separators and the marks that
// reverse text become \uXXXX, and each byte that is not part of valid UTF-8 becomes U+FFFD.
// Returns the end of what it wrote.
char* escape(std::string_view text, char* out) noexcept;
std::string escaped(std::string_view text);

// Only the last of those changes.
std::string wellFormed(std::string_view text);

// The start of `text`, ending between two characters.
std::string_view shortened(std::string_view text, size_t maxSize) noexcept;

}  // namespace skua::trace
