// For tracing: the GPU's times of one recording, or of the queue's own transfers.
//
// An encoder only leaves a *mark* among the commands where a pass or a debug group begins or ends.
// When the commands are complete and in the order in which they run, they are *planned*: each pass,
// debug group and run of copies, and on request each dispatch and draw, becomes a *slice* between
// two timestamps, which take the place of the marks. Slices with no work between them share one.
//
// So the commands of draws and dispatches pay nothing for tracing. Translating a mark does nothing,
// so commands that cannot be planned still run. They are left out of the trace, which is no error.

#pragma once

#include <forward_list>
#include <string>
#include <vector>

#include "commands/commands.h"
#include "commands/timestamps.h"
#include "trace/gpu_clock.h"
#include "trace/gpu_events.h"

namespace skua {

class Recording;

class GpuTimer {
 public:
  explicit GpuTimer(Device& device) : timestamps_(device) {}

  // ---- These are for when tracing is on. They give the recording a timer, if it needs one. ----

  // `label` is that of the pass or the debug group that begins.
  static void mark(Device& device, Recording& recording, command::TraceMark::Kind kind,
                   std::string_view label = {}) noexcept;
  // For a bundle that is complete, so that passes need not read its commands.
  static void countDrawsOfBundle(Device& device, Recording& recording) noexcept;
  // For a command buffer. It leaves the recording with no timer unless it has slices.
  static void plan(Device& device, Recording& recording) noexcept;

  // One slice, between the timestamps 0 and 1. Null if it cannot be timed.
  SKUA_COLD static std::unique_ptr<GpuTimer> forOneSlice(Device& device,
                                                         const trace::GpuWork& work) noexcept;
  // For an empty recording that follows one run of a reusable one, whose timer is `source`.
  SKUA_COLD static Result<std::unique_ptr<GpuTimer>> forRunOf(Device& device,
                                                              const GpuTimer& source);

  // ---- While translating. `barriers` is how many the commands have had. None needs memory. ----

  void write(VkCommandBuffer commandBuffer, uint32_t timestamp, uint32_t barriers);
  void close(VkCommandBuffer commandBuffer, uint32_t barriers);

  // Once the GPU has finished, writes the slices to the trace. Returns when the first began, or 0
  // if there is none.
  Nanoseconds report(const trace::Submit& submit, trace::GpuClock& clock) noexcept;

 private:
  class Planner;

  struct Slice {
    trace::GpuWork work;
    uint32_t start;  // Two of the timestamps.
    uint32_t end = 0;
    uint32_t firstUse = 0;  // A pass's range of `uses_`.
    uint32_t useCount = 0;
  };

  static bool canTime(const Device& device);
  static GpuTimer& of(Device& device, Recording& recording);
  std::string_view keep(std::string_view text);
  Result<> allocate(uint32_t timestampCount, bool isReusable);

  Timestamps timestamps_;
  const GpuTimer* source_ = this;  // Which has the slices.
  bool hasMarks_ = false;
  bool lacksMark_ = false;  // There was no memory for one, so the commands cannot be planned.
  std::forward_list<std::string> texts_;   // What marks and slices have views of.
  std::vector<Slice> slices_;              // In the order of their starts.
  std::vector<trace::PipelineUse> uses_;   // Those of each pass, or of the bundle.
  std::vector<uint32_t> barriersBefore_;   // For each timestamp.
  std::vector<CommandList> timedBundles_;  // What runs in place of a bundle's own commands.
};

}  // namespace skua
