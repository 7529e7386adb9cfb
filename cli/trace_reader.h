// Reads a trace of any format version so far into the totals that `skua trace` prints.
// It goes through the file once, and keeps no API call.

#pragma once

#include <cstdint>
#include <istream>
#include <map>
#include <string>
#include <vector>

#include "base/result.h"

namespace skua::cli {

// Times are in microseconds, as in the file.
struct TraceSummary {
  struct Key {
    std::string kind;
    std::string name;
    std::string lastPipeline;  // Only for a pass with no label.
    auto operator<=>(const Key&) const = default;
  };

  struct Total {
    uint64_t count = 0;
    double time = 0;
    double longest = 0;
  };

  struct Slice {
    double start;
    double end;
    const Key* key;
  };

  using Totals = std::map<Key, Total>;
  Totals passes;
  Totals compiles;
  Totals waits;
  std::vector<Slice> work;  // Each pass and compile.
  std::vector<Slice> stalls;

  std::string program;
  double end = 0;
  uint64_t calls = 0;
  uint64_t submits = 0;
  double peakResourceBytes = 0;  // Of any one device.
  bool isCutShort = false;
};

Result<> readTrace(std::istream& input, TraceSummary& summary);

}  // namespace skua::cli
