#define FMT_HEADER_ONLY
#include "base/format.h"

#include <fmt/format.h>

namespace skua::detail {

std::string formatErased(fmt::string_view pattern, fmt::format_args args) {
  return fmt::vformat(pattern, args);
}

}  // namespace skua::detail
