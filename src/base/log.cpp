#include "base/log.h"

#include <cstdio>

#include "base/environment.h"

namespace skua {
namespace {

constexpr const char* kLevelNames[] = {"off", "error", "warning", "info", "debug"};

LogLevel levelFromEnvironment() {
  const std::string_view name = environmentVariable("SKUA_LOG");
  if (name.empty() || equalIgnoringCase(name, "warn")) {
    return LogLevel::Warning;
  }
  for (size_t level = 0; level < std::size(kLevelNames); ++level) {
    if (equalIgnoringCase(name, kLevelNames[level])) {
      return static_cast<LogLevel>(level);
    }
  }
  writeLog(LogLevel::Warning, "SKUA_LOG must be off, error, warning, info or debug");
  return LogLevel::Warning;
}

}  // namespace

bool isLogged(LogLevel level) {
  static const LogLevel shown = levelFromEnvironment();
  return level <= shown;
}

void writeLog(LogLevel level, std::string_view message) noexcept {
  std::fprintf(stderr, "skua: %s: %.*s\n", kLevelNames[static_cast<int>(level)],
               static_cast<int>(message.size()), message.data());
}

}  // namespace skua
