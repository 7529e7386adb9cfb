// Log lines, on standard error or through the application's callback. SKUA_LOG names the least
// severe level that is shown: off, error, warning (the default), info or debug.

#pragma once

#include <skua/skua.h>

#include <cstdint>
#include <new>
#include <string_view>

#include "base/compiler.h"
#include "base/format.h"

namespace skua {

// In the order of WGPUSkuaLogLevel.
enum class LogLevel : uint8_t { Off, Error, Warning, Info, Debug };

struct LogSink {
  WGPUSkuaLogCallback callback;
  void* userdata1;
  void* userdata2;
  const void* code;  // The application's function that a line ends up in.
  // The callback must not run on the library's threads, so their lines are *held* for a later call.
  bool holdsLines = false;
};

void setLogSink(const LogSink& sink);
// The library outlasts a plug-in that has set the sink. The next user must not inherit that one.
void dropLogSinkIfUnloaded();
// Sends the held lines to the sink, or at exit to standard error.
void writeHeldLines() noexcept;
void setLogLevel(LogLevel level);

bool isLogged(LogLevel level);
void writeLog(LogLevel level, std::string_view message) noexcept;

template <typename... Args>
SKUA_COLD void log(LogLevel level, FormatString<Args...> pattern, const Args&... args) noexcept {
  try {
    if (isLogged(level)) {
      writeLog(level, skua::format(pattern, args...));
    }
  } catch (const std::bad_alloc&) {
    writeLog(level, "out of host memory while writing to the log");
  }
}

void writeWarningOnce(std::string_view message) noexcept;

// For a condition that lasts. The process logs such a text again only after many others.
template <typename... Args>
SKUA_COLD void warnOnce(FormatString<Args...> pattern, const Args&... args) noexcept {
  try {
    if (isLogged(LogLevel::Warning)) {
      writeWarningOnce(skua::format(pattern, args...));
    }
  } catch (const std::bad_alloc&) {
    // The warning is left for the next time.
  }
}

}  // namespace skua
