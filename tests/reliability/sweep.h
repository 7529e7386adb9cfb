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
  bool failsTheDriver() const { return step == Step::DriverMemory || step == Step::DriverLoss; }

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
  int faults = 0;
  int reportedFaults = 0;  // The library got round the others.
  std::set<std::string> failedEntries;
};

// It returns whether its results were right, and allocates nothing itself.
using Program = std::function<bool(Witness&)>;

// `prepare` is called before each run.
SweepResult sweep(
    const Sweep& kind, const Program& program, const std::function<void()>& prepare = [] {});

}  // namespace skua::test
