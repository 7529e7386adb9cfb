// The text of `skua trace`. It says only what the trace knows: the time of a pass goes to a
// pipeline only if the pass used no other.

#pragma once

#include "trace_command.h"
#include "trace_reader.h"

namespace skua::cli {

// To standard output. Everything from the file is escaped, so it cannot drive the terminal.
void printSummary(const Trace& trace, const TraceOptions& options);

}  // namespace skua::cli
