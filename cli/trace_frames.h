// Divides a device's part of a trace into frames.
//
// A frame ends at a present. If the device has none, it ends where the program gets the result of a
// new pass: at the callback of a map or of work that is done. If that gives fewer than two frames,
// it ends at each submit that has a pass. A frame has the GPU's work of the submits since the last
// frame, whenever that ran, and the stalls and compiles between its start and its end.

#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "trace_reader.h"

namespace skua::cli {

// The time that some slices cover, however they overlap.
class Coverage {
 public:
  explicit Coverage(std::vector<Trace::Slice> slices);

  double start() const { return stretches_.empty() ? 0 : stretches_.front().start; }
  double end() const { return stretches_.empty() ? 0 : stretches_.back().end; }
  double between(double start, double end) const { return before(end) - before(start); }

 private:
  struct Stretch {
    double start;
    double end;
    double coveredBefore;
  };

  double before(double time) const;

  std::vector<Stretch> stretches_;
};

Coverage busyTimeOf(const Trace::Device& device);

struct Frame {
  size_t number;  // From 1.
  double start;
  double length;
  double gpuTime = 0;   // Of its own work.
  double idleTime = 0;  // In which the GPU ran no work of any frame.
  double stallTime = 0;
  double compileTime = 0;
  double submits = 0;
  double passes = 0;
  double commands = 0;
  double barriers = 0;
};

struct Frames {
  std::string_view endedBy;  // "a present", for one.
  std::vector<Frame> list;
};

Frames framesOf(const Trace::Device& device, const Coverage& stalls, const Coverage& compiles);

}  // namespace skua::cli
