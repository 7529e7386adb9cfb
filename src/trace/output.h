// The trace file, and the text of one event in it. For this folder's own use.
//
// Events gather in one fixed buffer. Each flush leaves a complete JSON array in the file, so no
// ending has to be written and a crash loses only what was still in the buffer. After a failed
// write tracing is off. Nothing here allocates or throws.

#pragma once

#include <cstdint>
#include <string_view>

#include "base/clock.h"
#include "trace/escape.h"
#include "trace/trace.h"

namespace skua::trace {

// Opens the file and writes its first event, or logs why not. Only the first call counts.
void openOutput(const char* path) noexcept;

// A JSON object of the Trace Event Format. Its fields come before its arguments, and it may have at
// most three texts, which are cut to kMaxLabelSize.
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

  Event& argument(std::string_view name, uint64_t value) noexcept;
  Event& argument(std::string_view name, std::string_view text) noexcept;

  // The event may stay in the buffer until flush(), or until a much later event comes.
  void write() noexcept;

 private:
  void put(std::string_view json) noexcept;
  void putText(std::string_view text) noexcept;
  void putNumber(uint64_t number) noexcept;
  void putMicroseconds(Nanoseconds time) noexcept;
  void putArgumentName(std::string_view name) noexcept;

  char text_[3 * kMaxLabelSize * kEscapeGrowth + 512];
  char* end_ = text_;
  Nanoseconds time_ = 0;
  bool hasArguments_ = false;
};

// Writes what is in the buffer.
void flush() noexcept;

}  // namespace skua::trace
