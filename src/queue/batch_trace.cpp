// The batch's part for tracing: putting the passes that the GPU has finished on its track.

#include "commands/translator.h"
#include "queue/batch.h"

namespace skua {
namespace {

// Asking for the GPU's clock alone works on every driver that has the extension.
void calibrate(trace::GpuClock& clock, const vk::Device& vulkan) {
  const Nanoseconds before = now();
  if (!vulkan.physical.capabilities.calibratedTimestamps || !clock.wantsCalibration(before)) {
    return;
  }
  const VkCalibratedTimestampInfoEXT info{.sType = VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT,
                                          .timeDomain = VK_TIME_DOMAIN_DEVICE_EXT};
  uint64_t ticks = 0;
  uint64_t deviation = 0;
  const VkResult result =
      vulkan.fn.GetCalibratedTimestampsEXT(vulkan.handle, 1, &info, &ticks, &deviation);
  // A thread that was put aside meanwhile cannot tell when the clock was read.
  if (const Nanoseconds taken = now() - before; result == VK_SUCCESS && taken < kMillisecond / 2) {
    clock.calibrate(ticks, before + taken / 2);
  }
}

}  // namespace

// Adds the recording that saves the times of a reusable command buffer (commands/pass_timer.h).
// With no memory for it, the passes are left out of the trace.
void Batch::addTimesOfReuse(const Object& commandBuffer, const PassTimer& timer) noexcept {
  (void)catchingOutOfMemory([&]() -> Result<> {
    Recording::Pointer saver = Recording::take(device_);
    if (!saver->timer) {
      saver->timer = std::make_unique<PassTimer>(device_);
    }
    TRY(saver->timer->saveFor(timer));
    TRY(translateAtFinish(device_, *saver));
    entries_.push_back({&commandBuffer, std::move(saver)});
    return {};
  });
}

void Batch::traceResults() noexcept {
  if (!queue_.gpuClock()) {
    const vk::PhysicalDevice& physical = device_.vulkan().physical;
    queue_.gpuClock().emplace(physical.properties.limits.timestampPeriod,
                              physical.timestampValidBits);
  }
  trace::GpuClock& clock = *queue_.gpuClock();
  bool isFirst = true;
  for (const Entry& entry : entries_) {
    PassTimer* timer = entry.recording ? entry.recording->timer.get() : nullptr;
    const auto passes = timer ? timer->read() : std::span<const PassTimer::Pass>();
    if (passes.empty()) {
      continue;
    }
    calibrate(clock, device_.vulkan());
    clock.fit({passes.front().start, passes.back().end}, {traced.time, now()});
    Nanoseconds last = 0;
    for (const PassTimer::Pass& pass : passes) {
      const Nanoseconds start = std::max(last, clock.timeOf(pass.start));
      last = std::max(start, clock.timeOf(pass.end));
      trace::addPass(traced, {typeName(pass.type), pass.label, pass.lastPipeline, start, last},
                     std::exchange(isFirst, false));
    }
  }
  trace::finish(traced);
}

}  // namespace skua
