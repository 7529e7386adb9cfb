#include "base/log.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <mutex>
#include <utility>
#include <vector>

#include "base/environment.h"
#include "base/exit.h"
#include "base/float_environment.h"
#include "base/shared_library.h"
#include "base/system.h"
#include "base/thread.h"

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

std::atomic<LogLevel>& shownLevel() {
  static std::atomic<LogLevel> level = levelFromEnvironment();
  return level;
}

// It has no rank, since a line may be logged under any lock.
SKUA_NEVER_DESTROYED SystemMutex sinkMutex;
LogSink logSink{};
size_t sinkLibrary = 0;  // The one that held its code when it was set.

// The hashes of the latest lines that warnOnce() has written, under the same lock.
std::array<size_t, 256> warnings;
size_t warningCount = 0;

struct Line {
  LogLevel level;
  std::string text;
};

// Under the same lock too. A line that finds no room goes to standard error.
constexpr size_t kMostHeldLines = 1 << 16;
SKUA_NEVER_DESTROYED std::vector<Line> heldLines;
std::atomic<bool> hasHeldLines = false;

bool tryToHold(LogLevel level, std::string_view message) noexcept {
  const std::lock_guard lock(sinkMutex);
  if (!logSink.callback || !logSink.holdsLines || isExiting() ||
      heldLines.size() == kMostHeldLines) {
    return false;
  }
  try {
    heldLines.push_back({level, std::string(message)});
  } catch (const std::bad_alloc&) {
    return false;
  }
  return hasHeldLines = true;
}

// At exit the callback's data may have gone, so it then gets only the lines that a call of the
// program's has just caused.
void send(LogLevel level, std::string_view message, bool isFromCall) noexcept {
  std::unique_lock lock(sinkMutex);
  const LogSink sink = logSink;
  lock.unlock();
  const bool mustNotCall = isExiting() ? !isFromCall : sink.holdsLines && Thread::isCalling();
  if (sink.callback && !mustNotCall) {
    try {
      const HostFloatScope floats;
      const KeptFloatScope kept;  // A line may come in the middle of a compile.
      return sink.callback(static_cast<WGPUSkuaLogLevel>(level), {message.data(), message.size()},
                           sink.userdata1, sink.userdata2);
    } catch (...) {
      // Standard error gets the line instead.
    }
  }
  std::fprintf(stderr, "skua: %s: %.*s\n", kLevelNames[static_cast<int>(level)],
               static_cast<int>(message.size()), message.data());
}

}  // namespace

void setLogSink(const LogSink& sink) {
  const size_t library = identifyLibraryAt(sink.code);
  const std::lock_guard lock(sinkMutex);
  logSink = sink;
  sinkLibrary = library;
}

void dropLogSinkIfUnloaded() {
  std::unique_lock lock(sinkMutex);
  const void* code = logSink.code;
  lock.unlock();  // The system's loader has a lock of its own, under which destructors may log.
  const size_t library = identifyLibraryAt(code);
  lock.lock();
  if (logSink.code == code && library != sinkLibrary) {
    logSink = {};
    sinkLibrary = 0;
  }
}

void setLogLevel(LogLevel level) { shownLevel() = level; }

bool isLogged(LogLevel level) { return level <= shownLevel(); }

void writeLog(LogLevel level, std::string_view message) noexcept {
  if (!Thread::isCalling() || !tryToHold(level, message)) {
    writeHeldLines();
    send(level, message, !Thread::isCalling());
  }
}

void writeHeldLines() noexcept {
  if (!hasHeldLines.load() || (Thread::isCalling() && !isExiting())) {
    return;
  }
  std::unique_lock lock(sinkMutex);
  const std::vector<Line> lines = std::exchange(heldLines, {});
  hasHeldLines = false;
  lock.unlock();
  for (const Line& line : lines) {
    send(line.level, line.text, false);
  }
}

void writeWarningOnce(std::string_view message) noexcept {
  const size_t hash = std::hash<std::string_view>()(message);
  std::unique_lock lock(sinkMutex);
  if (std::ranges::find(warnings, hash) == warnings.end()) {
    warnings[warningCount++ % warnings.size()] = hash;
    lock.unlock();
    writeLog(LogLevel::Warning, message);
  }
}

}  // namespace skua
