#include "base/environment.h"

#include <algorithm>

namespace skua {

bool equalIgnoringCase(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [&](char x, char y) { return lower(x) == lower(y); });
}

bool containsIgnoringCase(std::string_view text, std::string_view part) {
  for (; text.size() >= part.size(); text.remove_prefix(1)) {
    if (equalIgnoringCase(text.substr(0, part.size()), part)) {
      return true;
    }
  }
  return false;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

std::string_view takeListItem(std::string_view& list, std::string_view separators) {
  std::string_view item;
  while (item.empty() && !list.empty()) {
    const size_t end = std::min(list.find_first_of(separators), list.size());
    item = trimmed(list.substr(0, end));
    list.remove_prefix(std::min(end + 1, list.size()));
  }
  return item;
}

}  // namespace skua
