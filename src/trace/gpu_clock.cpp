#include "trace/gpu_clock.h"

#include <algorithm>

namespace skua::trace {
namespace {

// Two crystals drift apart by a few microseconds in this time.
constexpr Nanoseconds kCalibrationInterval = 100 * kMillisecond;

// Keeps the arithmetic defined, whatever a driver wrote.
constexpr double kLongestDistance = 1e18;

}  // namespace

void GpuClock::calibrate(uint64_t ticks, Nanoseconds time) {
  anchorTicks_ = ticks;
  anchorTime_ = time;
  nextCalibration_ = time + kCalibrationInterval;
}

void GpuClock::fit(Range ticks, Range window) {
  const Nanoseconds earliest = std::max(window.first, lastEnd_);
  anchorTime_ = anchorTime_ == 0 ? earliest : timeOf(ticks.first);
  anchorTicks_ = ticks.first;

  const Nanoseconds duration = std::max(timeOf(ticks.last), anchorTime_) - anchorTime_;
  const Nanoseconds latest = window.last - std::min(window.last, duration);
  anchorTime_ = std::max(std::min(anchorTime_, latest), earliest);
  lastEnd_ = anchorTime_ + std::min(duration, window.last - window.first);
}

Nanoseconds GpuClock::timeOf(uint64_t ticks) const {
  // The counter wraps, so this is the shorter way round.
  const int64_t distance =
      static_cast<int64_t>((ticks - anchorTicks_) << unusedBits_) >> unusedBits_;
  const auto elapsed = static_cast<int64_t>(
      std::clamp(static_cast<double>(distance) * period_, -kLongestDistance, kLongestDistance));
  return std::max<int64_t>(static_cast<int64_t>(anchorTime_) + elapsed, 1);
}

}  // namespace skua::trace
