#include "base/check.h"

#include <cstdio>
#include <cstdlib>

namespace skua {

#if SKUA_CHECKS
void checkFailed(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "%s:%d: check failed: %s\n", file, line, condition);
  std::abort();
}
#endif

}  // namespace skua
