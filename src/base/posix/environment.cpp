#include "base/environment.h"

#include <cstdlib>

namespace skua {

std::string_view environmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

}  // namespace skua
