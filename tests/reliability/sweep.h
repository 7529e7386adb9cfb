// Runs a program again and again, failing its first, second, ... fallible step, until it gets
// through with no fault. After each run:
//  - the library has complained, or else the program's results are right;
//  - every callback has run once;
//  - no allocation, thread or Vulkan object is left;
//  - a new device works.

#pragma once

#include <functional>
#include <ostream>
#include <set>
#include <string>

#include "reliability/witness.h"

namespace skua::test {

enum class Step { DriverMemory, DriverLoss, HostMemory, ThreadStart };

struct Sweep {
  const char* name;
  Step step;
  bool lasts;  // Every later step fails too.
};

inline constexpr Sweep kSweeps[] = {{"DriverMemoryOnce", Step::DriverMemory, false},
                                    {"DriverMemoryForGood", Step::DriverMemory, true},
                                    {"DeviceLoss", Step::DriverLoss, false},
                                    {"HostMemoryOnce", Step::HostMemory, false},
                                    {"HostMemoryForGood", Step::HostMemory, true},
                                    {"ThreadStartOnce", Step::ThreadStart, false},
                                    {"ThreadStartForGood", Step::ThreadStart, true}};

inline void PrintTo(const Sweep& sweep, std::ostream* out) { *out << sweep.name; }

struct SweepResult {
  uint64_t runs = 0;
  uint64_t complainingRuns = 0;
  std::set<std::string> failedEntries;
};

// `program` returns whether its results were right, and allocates nothing itself. `prepare` runs
// before it each time.
SweepResult sweep(
    const Sweep& kind, const std::function<bool(Witness&)>& program,
    const std::function<void()>& prepare = [] {});

}  // namespace skua::test
