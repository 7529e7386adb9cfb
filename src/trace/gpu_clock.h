// Maps a GPU's timestamps to the CPU's clock.
//
// It keeps one anchor: a timestamp and the time that it stands for. A driver that can read both
// clocks at once supplies that. With or without one, the anchor moves whenever a submit's work
// would otherwise start before it was submitted, or end after it was seen to be done. That alone
// places work too early by at most the shortest delay between a submit and its start, and follows
// drift. Durations never depend on the anchor.

#pragma once

#include <cstdint>

#include "base/clock.h"

namespace skua::trace {

class GpuClock {
 public:
  struct Range {
    uint64_t first;
    uint64_t last;
  };

  GpuClock(double nanosecondsPerTick, uint32_t validBits)
      : period_(nanosecondsPerTick), unusedBits_(validBits == 0 ? 0 : 64 - validBits) {}

  bool wantsCalibration(Nanoseconds time) const { return time >= nextCalibration_; }
  void calibrate(uint64_t ticks, Nanoseconds time);

  // Call for each submit in turn, before timeOf(). Its timestamps span `ticks`, and it ran at some
  // point within `window`.
  void fit(Range ticks, Range window);

  Nanoseconds timeOf(uint64_t ticks) const;

 private:
  double period_;
  uint32_t unusedBits_;
  uint64_t anchorTicks_ = 0;
  Nanoseconds anchorTime_ = 0;  // Zero until there is an anchor.
  Nanoseconds nextCalibration_ = 0;
  Nanoseconds lastEnd_ = 0;
};

}  // namespace skua::trace
