#include "trace/output.h"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <utility>

#include "base/environment.h"
#include "base/growing_file.h"
#include "base/log.h"
#include "base/process.h"
#include "base/system.h"
#include "base/thread.h"
#include "trace/settings.h"

namespace skua::trace {
namespace {

constexpr std::string_view kTrailer = "\n]\n";
constexpr size_t kBufferSize = size_t{64} << 10;
// For the event that says that the file is cut, and the trailer.
constexpr uint64_t kRoomForEnding = 192;

// It has no destructor and its lock has no rank, since events come at any time and under any lock.
struct Output {
  SystemMutex mutex;
  bool wasOpened = false;
  Nanoseconds lastFlush = 0;
  uint64_t exitingThread = 0;
  size_t used = 0;
  uint64_t size = 0;  // Of the file with the buffer, and less the trailer.

  // Fixed once tracing is on.
  Nanoseconds start = 0;
  uint32_t process = 0;
  uint64_t maxSize = 0;
};
SKUA_NEVER_DESTROYED Output output;
GrowingFile outputFile;
char outputPath[4096];
char outputBuffer[kBufferSize + kTrailer.size()];

void endTracing() {
  detail::on = false;
  outputFile.close();
}

// These need the lock, and return 0 or an errno value. `text` has room for the trailer after it.
SKUA_NOINLINE int writeToFile(char* text, size_t size) {
  std::memcpy(text + size, kTrailer.data(), kTrailer.size());
  const int status = outputFile.append({text, size + kTrailer.size()}, kTrailer.size());
  if (status != 0) {
    endTracing();
  }
  return status;
}

int writeBuffer() { return writeToFile(outputBuffer, std::exchange(output.used, 0)); }

int addToBuffer(char* text, size_t size) {
  output.size += size;
  if (output.used + size >= kBufferSize) {
    if (const int status = writeBuffer(); status != 0 || size >= kBufferSize) {
      return status != 0 ? status : writeToFile(text, size);
    }
  }
  output.used = std::copy_n(text, size, outputBuffer + output.used) - outputBuffer;
  return 0;
}

int cutFile() {
  char text[kRoomForEnding];
  const int size = std::snprintf(
      text, sizeof text,
      ",\n"
      R"({"ph":"i","name":"skua_trace_cut","pid":%u,"tid":%u,"ts":%ju,"s":"g","args":{"maxSize":%ju}})",
      output.process, output.process, uintmax_t{(now() - output.start) / 1000},
      uintmax_t{output.maxSize});
  int status = addToBuffer(text, size);
  status = status != 0 ? status : writeBuffer();
  endTracing();
  return status;
}

// Adds `text` to the buffer, unless tracing has ended.
void append(char* text, size_t size, Nanoseconds time, bool isUrgent) {
  std::unique_lock lock = lockUnlessAlone(output.mutex);
  if (!isOn()) {
    return;
  }
  const bool isFull = output.size + size + kRoomForEnding > output.maxSize;
  int status = isFull ? cutFile() : addToBuffer(text, size);

  // During exit no later flush is sure to come, and other threads may be stopped inside a write.
  const bool isDue = output.exitingThread != 0
                         ? output.exitingThread == currentThreadId()
                         : isUrgent || time > output.lastFlush + kFlushInterval;
  if (status == 0 && isDue && output.used != 0) {
    output.lastFlush = std::max(output.lastFlush, time);
    status = writeBuffer();
  }
  lock.unlock();
  const char* path = outputPath;
  if (status != 0) {
    log(LogLevel::Error, "SKUA_TRACE: cannot write to {}: {}; the trace ends here", path,
        std::strerror(status));
  } else if (isFull) {
    log(LogLevel::Warning,
        "SKUA_TRACE: {} has reached its limit of {} bytes, so the trace is cut here; "
        "SKUA_TRACE_MAX_SIZE raises the limit",
        path, output.maxSize);
  }
}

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

bool openOutput(const char* path) noexcept {
  std::unique_lock lock(output.mutex);
  if (std::exchange(output.wasOpened, true)) {
    return false;
  }
  const uint8_t details = parseDetails(environmentVariable("SKUA_TRACE_DETAIL"));
  output.maxSize = parseMaxSize(environmentVariable("SKUA_TRACE_MAX_SIZE"));
  output.start = now();
  output.process = processId();
  int status = openFile(path);
  if (status == 0) {
    output.size = output.used = std::snprintf(
        outputBuffer, kBufferSize,
        R"([{"ph":"M","name":"skua_trace","pid":%u,"tid":%u,"args":{"version":%u,"start":%ju}})",
        output.process, output.process, kFormatVersion, uintmax_t{output.start});
    status = writeBuffer();
  }
  if (status == 0) {
    callInForkedChildren(endTracing);
    detail::details = details;
    detail::on = true;
  }
  lock.unlock();

  const char* used = outputPath;
  if (status != 0) {
    log(LogLevel::Error, "SKUA_TRACE: cannot write to {}: {}; there will be no trace", path,
        status == ESPIPE || status == ENXIO ? "it is not a regular file" : std::strerror(status));
    return false;
  }
  if (std::strcmp(used, path) != 0) {
    log(LogLevel::Warning, "SKUA_TRACE: {} is in use, so this trace goes to {}", path, used);
  }
  Event('M', {}, "process_name", output.process).argument("name", processName()).write();
  return true;
}

void flush() noexcept { append(nullptr, 0, 0, true); }

void flushEachEventOfThisThread() noexcept {
  if (const std::unique_lock lock = lockUnlessAlone(output.mutex)) {
    output.exitingThread = currentThreadId();
  }
}

std::unique_lock<SystemMutex> lockUnlessAlone(SystemMutex& mutex) noexcept {
  std::unique_lock lock(mutex, std::defer_lock);
  if (!haveOtherThreadsEnded()) {
    lock.lock();
  } else if (!lock.try_lock()) {
    detail::on = false;
  }
  return lock;
}

// ---- Event ----

SKUA_NOINLINE Event::Event(char phase, std::string_view category, std::string_view name,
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

SKUA_NOINLINE Event& Event::argument(std::string_view name, uint64_t value) noexcept {
  putArgumentName(name);
  putNumber(value);
  return *this;
}

Event& Event::argument(std::string_view name, std::string_view text) noexcept {
  putArgumentName(name);
  putText(text);
  return *this;
}

Event& Event::argument(std::string_view name, std::span<const uint64_t, 3> values) noexcept {
  putArgumentName(name);
  for (const uint64_t& value : values) {
    *end_++ = &value == values.data() ? '[' : ',';
    putNumber(value);
  }
  *end_++ = ']';
  return *this;
}

void Event::beginObject(std::string_view name) noexcept {
  putArgumentName(name);
  *end_++ = '{';
  hasMembers_ = false;
}

void Event::member(std::string_view name, uint64_t value) noexcept {
  makeRoom();
  put(std::exchange(hasMembers_, true) ? "," : "");
  putText(name);
  *end_++ = ':';
  putNumber(value);
}

void Event::endObject() noexcept { *end_++ = '}'; }

void Event::write() noexcept {
  makeRoom();
  put(hasArguments_ ? "}}" : "}");
  if (!isLost_) {
    append(text_, end_ - text_, time_, false);
  }
}

SKUA_NOINLINE void Event::makeRoom() noexcept {
  const auto size = static_cast<size_t>(end_ - text_);
  if (size + kLongestStep <= capacity_) {
    return;
  }
  std::unique_ptr<char[]> larger(new (std::nothrow) char[2 * capacity_]);
  if (!larger) {
    isLost_ = true;
    end_ = text_;
    return;
  }
  end_ = std::copy_n(text_, size, larger.get());
  long_ = std::move(larger);
  text_ = long_.get();
  capacity_ *= 2;
}

void Event::put(std::string_view json) noexcept {
  end_ = std::copy(json.begin(), json.end(), end_);
}

SKUA_NOINLINE void Event::putText(std::string_view text) noexcept {
  put("\"");
  end_ = escape(shortened(text, kMaxLabelSize), end_);
  put("\"");
}

SKUA_NOINLINE void Event::putNumber(uint64_t number) noexcept {
  end_ = std::to_chars(end_, end_ + 20, number).ptr;
}

void Event::putMicroseconds(Nanoseconds time) noexcept {
  putNumber(time / 1000);
  char* point = end_;
  putNumber(1000 + time % 1000);
  *point = '.';
}

SKUA_NOINLINE void Event::putArgumentName(std::string_view name) noexcept {
  makeRoom();
  put(std::exchange(hasArguments_, true) ? ",\"" : R"(,"args":{")");
  put(name);
  put("\":");
}

}  // namespace skua::trace
