// Internal invariants. They are checked only in builds with SKUA_CHECKS, and never stand in for
// validation: no input from an application may be able to break one.

#pragma once

namespace skua {

[[noreturn]] void checkFailed(const char* condition, const char* file, int line);

}  // namespace skua

#if SKUA_CHECKS
#define SKUA_CHECK(condition) \
  ((condition) ? void() : ::skua::checkFailed(#condition, __FILE__, __LINE__))
#else
#define SKUA_CHECK(condition) void(sizeof(!(condition)))
#endif
