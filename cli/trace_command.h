// `skua trace`: where the time of a trace went, on the GPU and the CPU.

#pragma once

#include <cstddef>
#include <string>

namespace skua::cli {

struct TraceOptions {
  std::string file;
  size_t top = 10;
  bool listsFrames = false;
};

// Returns the exit status.
int runTrace(const TraceOptions& options);

}  // namespace skua::cli
