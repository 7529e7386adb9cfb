// `skua trace`: the costliest passes, compiles and stalls of a trace.

#pragma once

#include <cstddef>
#include <string>

namespace skua::cli {

struct TraceOptions {
  std::string file;
  size_t top = 10;
};

// Returns the exit status.
int runTrace(const TraceOptions& options);

}  // namespace skua::cli
