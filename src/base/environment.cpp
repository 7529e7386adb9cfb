#include "base/environment.h"

#include <strings.h>

#include <cstdlib>

namespace skua {

std::string_view environmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

bool equalIgnoringCase(std::string_view a, std::string_view b) {
  return a.size() == b.size() && strncasecmp(a.data(), b.data(), a.size()) == 0;
}

bool containsIgnoringCase(std::string_view text, std::string_view part) {
  for (; text.size() >= part.size(); text.remove_prefix(1)) {
    if (equalIgnoringCase(text.substr(0, part.size()), part)) {
      return true;
    }
  }
  return false;
}

}  // namespace skua
