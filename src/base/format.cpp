#define FMT_HEADER_ONLY
#include "base/format.h"

#include <fmt/format.h>

namespace skua::detail {

std::string formatErased(fmt::string_view pattern, fmt::format_args args) {
  return fmt::vformat(pattern, args);
}

}  // namespace skua::detail

std::string skua::indented(std::string_view text) {
  std::string result;
  for (const char each : text) {
    result += each;
    result += each == '\n' ? "  " : "";
  }
  return result;
}
