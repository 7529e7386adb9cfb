// Reads a trace of any format version so far. It goes through the file once, adds up what it can,
// and keeps a few numbers of each other event. The order of the events does not matter.

#pragma once

#include <algorithm>
#include <cstdint>
#include <istream>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"

namespace skua::cli {

// Times are in microseconds, as in the file. Counts are doubles too, which no file can overflow.
struct Trace {
  using Id = uint64_t;  // Of a device, a pipeline, a submit or a thread.

  struct Key {
    std::string kind;
    std::string name;    // Equal to `kind` if there is no label.
    std::string within;  // The debug groups around a debug group.
    // These are only for a pass with no label.
    std::optional<Id> onlyPipeline;
    bool hasSeveralPipelines = false;
    auto operator<=>(const Key&) const = default;
  };

  struct Total {
    void add(double duration) {
      ++count;
      time += duration;
      longest = std::max(longest, duration);
    }

    double count = 0;
    double time = 0;
    double longest = 0;
    double barriers = 0;
    double bytes = 0;
  };
  using Totals = std::map<Key, Total>;

  struct Slice {
    double start;
    double end;
    const Key* key;
  };

  struct Pipeline {
    std::string kind = "pipeline";
    std::string label;
    std::string entryPoints;
    std::string module;
    double namedAt = 0;
    double time = 0;
    double timedUses = 0;   // The dispatches or draws that `time` is of.
    double sharedUses = 0;  // Those in passes whose time is of other pipelines too.
  };

  // A pass or some copies. The slices of one device that these stand for do not overlap.
  struct Work {
    Slice slice;
    Id serial;
    bool isPass;
    double barriers;
    double commands;  // Dispatches or draws.
  };

  // A moment at which something happened to a submit.
  struct Milestone {
    double time;
    Id serial;
    auto operator<=>(const Milestone&) const = default;
  };

  struct Device {
    std::vector<Work> work;
    std::vector<Milestone> submits;
    std::vector<Milestone> presents;  // The serial is 0 in version 1.
    std::vector<Milestone> results;   // The callbacks of maps and of work that is done.
  };

  struct Call {
    double count = 0;
    double time = 0;
    bool isEstimate = false;
  };

  // An API call that has an event, or else a wait or a callback.
  struct ThreadSlice {
    Id thread;
    double start;
    double end;
    Call* call;
  };

  Totals passes;
  Totals groups;
  Totals copies;
  Totals compiles;
  Totals waits;
  Total sharedComputePasses;  // Those of several pipelines, with no time for each dispatch.
  Total sharedRenderPasses;
  std::map<Id, Pipeline> pipelines;
  std::map<Id, Device> devices;
  // The times are without the waits, callbacks and other calls inside a call.
  std::map<std::string, Call> calls;
  std::vector<Slice> compileSlices;
  std::vector<Slice> stalls;

  std::string program;
  double version = 0;
  double end = 0;
  double peakResourceBytes = 0;  // Of any one device.
  bool hasDispatchTimes = false;
  bool hasDrawTimes = false;
  bool isCutShort = false;            // The file ends in the middle.
  std::optional<double> sizeReached;  // The library ended the trace at this bound.
};

Result<> readTrace(std::istream& input, Trace& trace);

}  // namespace skua::cli
