// The parts of Unicode that WGSL's text needs. All text here ends with a null byte.

#pragma once

#include <cstdint>

namespace skua::wgsl {

struct CodePoint {
  char32_t value = 0;
  uint32_t length = 0;  // In bytes; 0 if the text is not valid UTF-8.
};

CodePoint decodeUtf8(const char* text);

// The length of the line break that starts at `text`, or 0.
uint32_t lineBreakLength(const char* text);

// These three are for code points above ASCII.
bool isUnicodeBlank(char32_t value);
bool isUnicodeIdentifierStart(char32_t value);
bool isUnicodeIdentifierPart(char32_t value);

}  // namespace skua::wgsl
