// Lists of names, written as one string.

#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace skua::wgsl {

// The words of `text`, which single spaces separate. A wrong `Count` does not compile.
template <size_t Count>
consteval std::array<std::string_view, Count> words(std::string_view text) {
  std::array<std::string_view, Count> result;
  for (size_t i = 0; i + 1 < Count; ++i) {
    result[i] = text.substr(0, text.find(' '));
    text = text.substr(result[i].size() + 1);
  }
  result.at(text.find(' ') == std::string_view::npos ? Count - 1 : Count) = text;
  return result;
}

}  // namespace skua::wgsl
