// The queue's part for tracing: timing its own transfers, and putting the work that the GPU has
// finished on its track.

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

// The transfers are one slice, which is named for all the kinds of work that it has.
void Transfers::startTimer(Device& device, VkCommandBuffer commands) noexcept {
  uint64_t bytes = bufferWrites_.bytes() + textureWrites_.bytes();
  const bool hasClears = !fills_.empty() || !textureClears_.empty();
  std::string_view kind = hasClears ? "clears of new resources" : "layouts of new textures";
  if (bytes != 0) {
    kind = hasClears ? "queue writes and clears of new resources" : "queue writes";
  }
  if (presented_.texture || !downloads_.empty()) {
    const std::string_view alone = presented_.texture ? "present" : "copy for a map";
    kind = bytes != 0 || hasClears ? "transfers of the queue" : alone;
  }
  for (const Download& download : downloads_) {
    bytes += download.region.size;
  }
  timer_ = GpuTimer::forOneSlice(device, {.category = trace::GpuWork::Category::Copies,
                                          .kind = kind,
                                          .figures = {{{"bytes", bytes}}}});
  if (timer_) {
    timer_->write(commands, 0, 0);
  }
}

// Adds the recording that saves the times of a reusable command buffer (commands/timestamps.h).
// With no memory for it, this run is left out of the trace.
void Batch::addTimesOfReuse(const Object& commandBuffer, const GpuTimer& timer) noexcept {
  (void)catchingOutOfMemory([&]() -> Result<> {
    Recording::Pointer saver = Recording::take(device_);
    TRY_ASSIGN(saver->timer, GpuTimer::forRunOf(device_, timer));
    TRY(translateAtFinish(device_, *saver));
    entries_.push_back({&commandBuffer, std::move(saver)});
    return {};
  });
}

void Batch::traceResults() noexcept {
  if (!trace::isOn()) {
    return;
  }
  if (!queue_.gpuClock()) {
    const vk::PhysicalDevice& physical = device_.vulkan().physical;
    queue_.gpuClock().emplace(physical.properties.limits.timestampPeriod,
                              physical.timestampValidBits);
  }
  trace::GpuClock& clock = *queue_.gpuClock();
  calibrate(clock, device_.vulkan());
  bool hasFlow = false;
  const auto report = [&](GpuTimer* timer) {
    const Nanoseconds start = timer ? timer->report(traced, clock) : 0;
    if (start != 0 && !std::exchange(hasFlow, true)) {
      trace::addFlowToWork(traced, start);
    }
  };
  for (const Entry& entry : entries_) {
    report(entry.before ? entry.before->timer() : nullptr);
    report(entry.recording ? entry.recording->timer.get() : nullptr);
  }
  trace::finish(traced);
}

}  // namespace skua
