// The values of numeric literals.

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "wgsl/diagnostics.h"
#include "wgsl/syntax/lexer.h"

namespace skua::wgsl {
namespace {

bool removeHexPrefix(std::string_view& text) {
  const bool hex = text.size() > 2 && (text[1] | 0x20) == 'x';
  if (hex) text.remove_prefix(2);
  return hex;
}

// The number after `e` or `p`, limited to more than any significand in a source could cancel.
int64_t exponentValue(std::string_view text) {
  int64_t value = 0;
  for (const char c : text) {
    if (c >= '0' && c <= '9') value = std::min<int64_t>(value * 10 + (c - '0'), 1 << 30);
  }
  return text.find('-') == std::string_view::npos ? value : -value;
}

// Infinite on overflow, and zero on underflow.
double decimalValue(std::string_view text) {
  double value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc())
    return value;
  const std::string_view digits = text.substr(0, text.find_first_of("eE"));
  const auto point = static_cast<int64_t>(std::min(digits.find('.'), digits.size()));
  const auto leading = static_cast<int64_t>(digits.find_first_not_of("0."));
  return point - leading + exponentValue(text.substr(digits.size())) > 0 ? INFINITY : 0;
}

struct HexValue {
  double value;
  bool isExact;
};

HexValue hexValue(std::string_view text) {
  const std::string_view digits = text.substr(0, text.find_first_of("pP"));
  int64_t exponent = exponentValue(text.substr(digits.size()));
  uint64_t significand = 0;
  bool inFraction = false;
  for (const char c : digits) {
    const auto digit = static_cast<uint64_t>(c <= '9' ? c - '0' : (c | 0x20) - 'a' + 10);
    if (c == '.') {
      inFraction = true;
    } else if (significand >> 60 == 0) {
      significand = significand << 4 | digit;
      exponent -= inFraction ? 4 : 0;
    } else {
      significand |= digit != 0 ? 1 : 0;  // Remembers, for rounding, that something was dropped.
      exponent += inFraction ? 0 : 4;
    }
  }
  if (significand == 0) return {0, true};
  const auto scale = static_cast<int>(std::clamp<int64_t>(exponent, -4096, 4096));
  const double value = std::ldexp(static_cast<double>(significand), scale);
  const int bits = 64 - std::countl_zero(significand) - std::countr_zero(significand);
  return {value, bits <= 53 && std::ldexp(value, -scale) == static_cast<double>(significand)};
}

}  // namespace

Number parseInteger(std::string_view text, Span span) {
  std::string_view digits = text;
  const bool hex = removeHexPrefix(digits);
  ScalarKind kind = ScalarKind::AbstractInt;
  if (text.ends_with("li") || text.ends_with("lu")) {
    kind = text.back() == 'i' ? ScalarKind::I64 : ScalarKind::U64;
    digits.remove_suffix(2);
  } else if (text.back() == 'i' || text.back() == 'u') {
    kind = text.back() == 'i' ? ScalarKind::I32 : ScalarKind::U32;
    digits.remove_suffix(1);
  }
  const uint64_t largest = rowOf(kind).highest;
  uint64_t value = 0;
  const auto result =
      std::from_chars(digits.data(), digits.data() + digits.size(), value, hex ? 16 : 10);
  if (result.ec != std::errc() || value > largest) {
    fail(span, "{} is too large for '{}'\nthe largest is {}", text, kind, largest);
  }
  return {kind, {.i = static_cast<int64_t>(value)}};
}

Number parseFloat(std::string_view text, Span span) {
  std::string_view digits = text;
  const bool hex = removeHexPrefix(digits);
  ScalarKind kind = ScalarKind::AbstractFloat;
  const bool mayHaveSuffix = !hex || digits.find_first_of("pP") != std::string_view::npos;
  if (text.ends_with("lf")) {
    kind = ScalarKind::F64;
    digits.remove_suffix(2);
  } else if (mayHaveSuffix && (text.back() == 'f' || text.back() == 'h')) {
    kind = text.back() == 'f' ? ScalarKind::F32 : ScalarKind::F16;
    digits.remove_suffix(1);
  }
  const HexValue written = hex ? hexValue(digits) : HexValue{decimalValue(digits), true};
  if (written.value > largestFloat(kind))
    fail(span, "{} is too large for '{}'\nthe largest is {:.9g}", text, kind, largestFloat(kind));
  const double value = roundTo(kind, written.value);
  if (hex && !isAbstract(kind) && (!written.isExact || value != written.value)) {
    fail(span, "'{}' cannot hold {} exactly", kind, text);
  }
  return {kind, {.f = value}};
}

}  // namespace skua::wgsl
