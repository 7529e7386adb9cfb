#include "trace/escape.h"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace skua::trace {
namespace {

constexpr std::string_view kReplacement = "\xEF\xBF\xBD";

struct Character {
  uint32_t code = 0;
  size_t size = 0;  // Zero if the bytes are not valid UTF-8.
};

bool isContinuation(char byte) { return (byte & 0xC0) == 0x80; }

Character firstCharacter(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const auto size = static_cast<size_t>(std::countl_one(lead));
  if (size == 0) {
    return {lead, 1};
  }
  if (size == 1 || size > 4 || size > text.size()) {
    return {};
  }
  uint32_t code = lead & (0x7FU >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if (!isContinuation(byte)) {
      return {};
    }
    code = code << 6 | (byte & 0x3FU);
  }
  constexpr uint32_t kLeast[] = {0x80, 0x800, 0x10000};
  const bool isSurrogate = code >= 0xD800 && code <= 0xDFFF;
  return code < kLeast[size - 2] || code > 0x10FFFF || isSurrogate ? Character{}
                                                                   : Character{code, size};
}

bool isControl(uint32_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

char* escape(std::string_view text, char* out) noexcept {
  while (!text.empty()) {
    if (const char byte = text[0]; byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\') {
      *out++ = byte;
      text.remove_prefix(1);
      continue;
    }
    const auto [code, size] = firstCharacter(text);
    if (size == 0) {
      out = std::copy(kReplacement.begin(), kReplacement.end(), out);
    } else if (isControl(code)) {
      *out++ = '\\';
      *out++ = 'u';
      for (int shift = 12; shift >= 0; shift -= 4) {
        *out++ = "0123456789abcdef"[code >> shift & 15];
      }
    } else {
      if (code == '"' || code == '\\') {
        *out++ = '\\';
      }
      out = std::copy_n(text.data(), size, out);
    }
    text.remove_prefix(std::max<size_t>(size, 1));
  }
  return out;
}

std::string escaped(std::string_view text) {
  std::string result(text.size() * kEscapeGrowth, '\0');
  result.resize(escape(text, result.data()) - result.data());
  return result;
}

std::string wellFormed(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t size = firstCharacter(text).size;
    result += size == 0 ? kReplacement : text.substr(0, size);
    text.remove_prefix(std::max<size_t>(size, 1));
  }
  return result;
}

std::string_view shortened(std::string_view text, size_t maxSize) noexcept {
  size_t size = std::min(text.size(), maxSize);
  while (size < text.size() && size + 3 > maxSize && size > 0 && isContinuation(text[size])) {
    --size;
  }
  return text.substr(0, size);
}

}  // namespace skua::trace
