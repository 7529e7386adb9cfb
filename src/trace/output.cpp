#include "trace/output.h"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <utility>

#include "base/growing_file.h"
#include "base/log.h"
#include "base/process.h"
#include "base/system.h"
#include "base/thread.h"

namespace skua::trace {
namespace {

constexpr std::string_view kTrailer = "\n]\n";
constexpr size_t kBufferSize = size_t{64} << 10;

// An event that comes this long after the last flush is urgent.
constexpr Nanoseconds kFlushInterval = 10 * kMillisecond;

// It has no destructor and its lock has no rank, since events come at any time and under any lock.
struct Output {
  SystemMutex mutex;
  bool wasOpened = false;
  Nanoseconds lastFlush = 0;
  uint64_t exitingThread = 0;
  size_t used = 0;

  // Fixed once tracing is on.
  Nanoseconds start = 0;
  uint32_t process = 0;
};
SKUA_NEVER_DESTROYED Output output;
GrowingFile outputFile;
char outputPath[4096];
char outputBuffer[kBufferSize + kTrailer.size()];

// Needs the lock. Returns 0 or an errno value.
int writeBuffer() {
  std::memcpy(outputBuffer + output.used, kTrailer.data(), kTrailer.size());
  const size_t size = std::exchange(output.used, 0) + kTrailer.size();
  const int status = outputFile.append({outputBuffer, size}, kTrailer.size());
  if (status != 0) {
    detail::on = false;
    outputFile.close();
  }
  return status;
}

// Ends tracing instead if the lock is that of a thread that the system has ended.
std::unique_lock<SystemMutex> lockOutput() {
  std::unique_lock lock(output.mutex, std::defer_lock);
  if (!haveOtherThreadsEnded()) {
    lock.lock();
  } else if (!lock.try_lock()) {
    detail::on = false;
  }
  return lock;
}

// Adds `text` to the buffer, unless tracing has ended.
void append(std::string_view text, Nanoseconds time, bool isUrgent) {
  std::unique_lock lock = lockOutput();
  if (!isOn()) {
    return;
  }
  int status = output.used + text.size() >= kBufferSize ? writeBuffer() : 0;
  output.used = std::copy(text.begin(), text.end(), outputBuffer + output.used) - outputBuffer;

  // During exit no later flush is sure to come, and other threads may be stopped inside a write.
  const bool isDue = output.exitingThread != 0
                         ? output.exitingThread == currentThreadId()
                         : isUrgent || time > output.lastFlush + kFlushInterval;
  if (status == 0 && isDue && output.used != 0) {
    output.lastFlush = std::max(output.lastFlush, time);
    status = writeBuffer();
  }
  lock.unlock();
  if (status != 0) {
    log(LogLevel::Error, "SKUA_TRACE: cannot write to {}: {}; the trace ends here",
        static_cast<const char*>(outputPath), std::strerror(status));
  }
}

struct FlushAtExit {
  ~FlushAtExit() {
    if (isOn()) {
      if (const std::unique_lock lock = lockOutput()) {
        output.exitingThread = currentThreadId();
      }
      flush();
    }
  }
} flushAtExit;

// A program's children inherit its environment. If one of them finds the file taken, it puts its
// process id before the extension.
int openFile(std::string_view path) {
  const size_t extension = path.ends_with(".json") ? path.size() - 5 : path.size();
  if (path.size() + 16 > sizeof outputPath) {
    return ENAMETOOLONG;
  }
  path.copy(outputPath, path.size());
  const int status = outputFile.open(outputPath);
  if (status != EWOULDBLOCK) {
    return status;
  }
  std::snprintf(outputPath + extension, 16, ".%u%.5s", processId(), path.data() + extension);
  return outputFile.open(outputPath);
}

}  // namespace

void openOutput(const char* path) noexcept {
  std::unique_lock lock(output.mutex);
  if (std::exchange(output.wasOpened, true)) {
    return;
  }
  output.start = now();
  output.process = processId();
  int status = openFile(path);
  if (status == 0) {
    output.used = std::snprintf(
        outputBuffer, kBufferSize,
        R"([{"ph":"M","name":"skua_trace","pid":%u,"tid":%u,"args":{"version":%u,"start":%ju}})",
        output.process, output.process, kFormatVersion, uintmax_t{output.start});
    status = writeBuffer();
  }
  if (status == 0) {
    callInForkedChildren([] {
      detail::on = false;
      outputFile.close();
    });
    detail::on = true;
  }
  lock.unlock();

  const char* used = outputPath;
  if (status != 0) {
    log(LogLevel::Error, "SKUA_TRACE: cannot write to {}: {}; there will be no trace", path,
        status == ESPIPE || status == ENXIO ? "it is not a regular file" : std::strerror(status));
    return;
  }
  if (std::strcmp(used, path) != 0) {
    log(LogLevel::Warning, "SKUA_TRACE: {} is in use, so this trace goes to {}", path, used);
  }
  Event('M', {}, "process_name", output.process).argument("name", processName()).write();
}

void flush() noexcept { append({}, 0, true); }

// ---- Event ----

Event::Event(char phase, std::string_view category, std::string_view name,
             uint32_t thread) noexcept {
  put(",\n{\"ph\":\"");
  *end_++ = phase;
  if (!category.empty()) {
    put(R"(","cat":")");
    put(category);
  }
  put(R"(","name":)");
  putText(name);
  put(R"(,"pid":)");
  putNumber(output.process);
  put(R"(,"tid":)");
  putNumber(thread);
}

Event& Event::at(Nanoseconds time) noexcept {
  time_ = time;
  put(R"(,"ts":)");
  putMicroseconds(time - std::min(time, output.start));
  return *this;
}

Event& Event::between(Nanoseconds start, Nanoseconds end) noexcept {
  at(start);
  time_ = end;
  put(R"(,"dur":)");
  putMicroseconds(end - start);
  return *this;
}

Event& Event::id(uint64_t id) noexcept {
  put(R"(,"id":")");
  putNumber(id);
  put("\"");
  return *this;
}

Event& Event::bindToEnclosing() noexcept {
  put(R"(,"bp":"e")");
  return *this;
}

Event& Event::argument(std::string_view name, uint64_t value) noexcept {
  putArgumentName(name);
  putNumber(value);
  return *this;
}

Event& Event::argument(std::string_view name, std::string_view text) noexcept {
  putArgumentName(name);
  putText(text);
  return *this;
}

void Event::write() noexcept {
  put(hasArguments_ ? "}}" : "}");
  append({text_, end_}, time_, false);
}

void Event::put(std::string_view json) noexcept {
  end_ = std::copy(json.begin(), json.end(), end_);
}

void Event::putText(std::string_view text) noexcept {
  put("\"");
  end_ = escape(shortened(text, kMaxLabelSize), end_);
  put("\"");
}

void Event::putNumber(uint64_t number) noexcept {
  end_ = std::to_chars(end_, end_ + 20, number).ptr;
}

void Event::putMicroseconds(Nanoseconds time) noexcept {
  putNumber(time / 1000);
  char* point = end_;
  putNumber(1000 + time % 1000);
  *point = '.';
}

void Event::putArgumentName(std::string_view name) noexcept {
  put(std::exchange(hasArguments_, true) ? ",\"" : R"(,"args":{")");
  put(name);
  put("\":");
}

}  // namespace skua::trace
