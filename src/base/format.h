// Text formatting with {fmt}'s syntax, checked at compile time.
// Only format.cpp sees the heavy half of {fmt}, which keeps every other file quick to compile.
// To make a type printable, give it a `toText(value)` that argument-dependent lookup finds.

#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/spelling.h"

namespace skua {

namespace detail {

std::string formatErased(fmt::string_view pattern, fmt::format_args args);

template <typename T>
decltype(auto) printable(const T& value) {
  if constexpr (requires { apiTypeOf(value); }) {
    return spelled(apiTypeOf(value), toText(value));
  } else if constexpr (requires { toText(value); }) {
    return toText(value);
  } else {
    return (value);
  }
}

template <typename T>
using Printable = std::remove_cvref_t<decltype(printable(std::declval<const T&>()))>;

template <typename... Args>
std::string formatPrintable(fmt::string_view pattern, const Args&... args) {
  return formatErased(pattern, fmt::make_format_args(args...));
}

}  // namespace detail

template <typename... Args>
using FormatString = fmt::format_string<detail::Printable<Args>...>;

// It is an object so that a call never finds std::format too, through an argument's namespace.
inline constexpr struct FormatFunction {
  template <typename... Args>
  std::string operator()(FormatString<Args...> pattern, const Args&... args) const {
    return detail::formatPrintable(pattern, detail::printable(args)...);
  }
} format;

// The text with two more spaces before each line but the first.
std::string indented(std::string_view text);

// The texts of `count` items with separators between them. A long list is cut short, and then ends
// with the number that were left out.
template <typename TextOf>
std::string listText(size_t count, TextOf textOf, std::string_view separator = ", ") {
  constexpr size_t kMostListed = 32;
  std::string text;
  for (size_t i = 0; i < count && i <= kMostListed; ++i) {
    text += i == 0 ? "" : separator;
    text +=
        i < kMostListed ? skua::format("{}", textOf(i)) : skua::format("and {} more", count - i);
  }
  return text;
}

}  // namespace skua
