// The one capture of a process: its start and its end, and the lock that puts the records of all
// threads in one order. No other lock of the library's is taken inside that one.

#pragma once

#include <map>
#include <set>
#include <utility>

#include "capture/words.h"
#include "capture/writer.h"

namespace skua::capture {

// The start and the end of each run of bytes. No two runs touch or overlap.
using Runs = std::map<uint64_t, uint64_t>;

// All that the lock guards.
struct Session {
  Writer writer;

  // The bytes that the program has been given of each buffer that is mapped.
  std::map<WGPUBuffer, Runs> ranges;

  // The polls since the last other record, by their shape and their object, and the count of
  // records after the last of them.
  std::set<std::pair<ShapeId, const void*>> polls;
  uint64_t recordsAfterPolls = 0;

  template <typename... Args>
  void writeEvent(ShapeId shape, uint64_t call, Args... args) {
    writer.writeEvent(shape, call, Words(args...).data());
  }
};

// Opens the file, and returns whether it could. A process calls this once.
bool openSession(std::string_view path) noexcept;

// Whether there is a capture, and it has not ended.
bool isRecording() noexcept;

// Calls visit(session, context) under the lock, unless the capture has ended. If that runs out of
// memory or a write fails, the capture ends, which is logged.
void visitSession(void (*visit)(Session&, const void* context), const void* context) noexcept;

template <typename Visit>
void withSession(const Visit& visit) noexcept {
  visitSession([](Session& session, const void* it) { (*static_cast<const Visit*>(it))(session); },
               &visit);
}

}  // namespace skua::capture
