// The trace file, and the text of one event in it. For this folder's own use.
//
// Events gather in one fixed buffer. Each flush leaves a complete JSON array in the file, so no
// ending has to be written and a crash loses only what was still in the buffer. After a failed
// write, or when the file has reached its bound, tracing is off. Nothing here throws.

#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>

#include "base/clock.h"
#include "base/system.h"
#include "trace/escape.h"
#include "trace/trace.h"

namespace skua::trace {

// An event that comes this long after the last flush is written at once.
inline constexpr Nanoseconds kFlushInterval = 10 * kMillisecond;

// Reads the settings, opens the file and writes its first event, or logs why not. Only the first
// call counts. Returns whether this one has turned tracing on.
bool openOutput(const char* path) noexcept;

// A JSON object of the Trace Event Format. Its fields come before its arguments, and its texts are
// cut to kMaxLabelSize. A long one allocates, and is left out if that fails.
class Event {
 public:
  Event(char phase, std::string_view category, std::string_view name, uint32_t thread) noexcept;
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  Event& at(Nanoseconds time) noexcept;
  Event& between(Nanoseconds start, Nanoseconds end) noexcept;
  Event& id(uint64_t id) noexcept;
  // For the end of a flow: it belongs to the slice around it, and not to the next.
  Event& bindToEnclosing() noexcept;

  // The name of an argument needs no escaping.
  Event& argument(std::string_view name, uint64_t value) noexcept;
  Event& argument(std::string_view name, std::string_view text) noexcept;
  Event& argument(std::string_view name, std::span<const uint64_t, 3> values) noexcept;

  // An argument that is an object. The name of a member may be any text.
  void beginObject(std::string_view name) noexcept;
  void member(std::string_view name, uint64_t value) noexcept;
  void endObject() noexcept;

  // The event may stay in the buffer until flush(), or until a much later event comes.
  void write() noexcept;

 private:
  // The most that one of the public methods adds.
  static constexpr size_t kLongestStep = kMaxLabelSize * (kEscapeGrowth + 1) + 256;

  void makeRoom() noexcept;
  void put(std::string_view json) noexcept;
  void putText(std::string_view text) noexcept;
  void putNumber(uint64_t number) noexcept;
  void putMicroseconds(Nanoseconds time) noexcept;
  void putArgumentName(std::string_view name) noexcept;

  char short_[2 * kLongestStep];
  std::unique_ptr<char[]> long_;
  char* text_ = short_;
  char* end_ = short_;
  size_t capacity_ = sizeof short_;
  Nanoseconds time_ = 0;
  bool hasArguments_ = false;
  bool hasMembers_ = false;
  bool isLost_ = false;
};

// Writes what is in the buffer.
void flush() noexcept;

// For the thread that runs exit(), after which no flush is sure to come.
void flushEachEventOfThisThread() noexcept;

// Ends tracing instead if the lock is that of a thread that the system has ended.
std::unique_lock<SystemMutex> lockUnlessAlone(SystemMutex& mutex) noexcept;

}  // namespace skua::trace
