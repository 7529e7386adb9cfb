#include "commands/gpu_timer.h"

#include "commands/recording.h"
#include "device/device.h"
#include "trace/escape.h"

namespace skua {

bool GpuTimer::canTime(const Device& device) {
  return device.vulkan().traceId != 0 &&
         device.adapter().features().has(WGPUFeatureName_TimestampQuery);
}

GpuTimer& GpuTimer::of(Device& device, Recording& recording) {
  if (!recording.timer) {
    recording.timer = std::make_unique<GpuTimer>(device);
  }
  return *recording.timer;
}

std::string_view GpuTimer::keep(std::string_view text) {
  return text.empty() ? std::string_view()
                      : texts_.emplace_front(trace::shortened(text, trace::kMaxLabelSize));
}

// A mark is a fence, since a slice is one stretch of the GPU's time.
void GpuTimer::mark(Device& device, Recording& recording, command::TraceMark::Kind kind,
                    std::string_view label) noexcept {
  if (!canTime(device)) {
    return;
  }
  const Result<> marked = catchingOutOfMemory([&]() -> Result<> {
    GpuTimer& timer = of(device, recording);
    timer.hasMarks_ = true;
    recording.fence();
    recording.commands.append(command::TraceMark{.kind = kind, .label = timer.keep(label)});
    return {};
  });
  if (!marked && recording.timer) {
    recording.timer->lacksMark_ = true;
  }
}

Result<> GpuTimer::allocate(uint32_t timestampCount, bool isReusable) {
  barriersBefore_.resize(timestampCount);
  return timestamps_.allocate(timestampCount, isReusable);
}

std::unique_ptr<GpuTimer> GpuTimer::forOneSlice(Device& device,
                                                const trace::GpuWork& work) noexcept {
  std::unique_ptr<GpuTimer> timer;
  const auto make = [&] {
    timer = std::make_unique<GpuTimer>(device);
    timer->slices_.push_back({work, 0, 1});
    return timer->allocate(2, false);
  };
  return canTime(device) && catchingOutOfMemory(make) ? std::move(timer) : nullptr;
}

Result<std::unique_ptr<GpuTimer>> GpuTimer::forRunOf(Device& device, const GpuTimer& source) {
  REQUIRE(!source.slices_.empty(), "the commands were never translated");
  auto timer = std::make_unique<GpuTimer>(device);
  timer->source_ = &source;
  TRY(timer->timestamps_.allocateFor(source.timestamps_));
  return timer;
}

// The barriers before the first timestamp and after the last count for the slices beside them.
void GpuTimer::write(VkCommandBuffer commandBuffer, uint32_t timestamp, uint32_t barriers) {
  barriersBefore_[timestamp] = timestamp == 0 ? 0 : barriers;
  timestamps_.write(commandBuffer, timestamp);
}

void GpuTimer::close(VkCommandBuffer commandBuffer, uint32_t barriers) {
  if (!barriersBefore_.empty()) {
    barriersBefore_.back() = barriers;
  }
  timestamps_.close(commandBuffer);
}

Nanoseconds GpuTimer::report(const trace::Submit& submit, trace::GpuClock& clock) noexcept {
  const std::span<uint64_t> times = timestamps_.read();
  if (times.empty()) {
    return 0;
  }
  clock.fit({times.front(), times.back()}, {submit.time, now()});
  Nanoseconds last = 0;
  for (uint64_t& time : times) {
    time = last = std::max(last, clock.timeOf(time));
  }
  const std::vector<uint32_t>& barriers = source_->barriersBefore_;
  for (const Slice& slice : source_->slices_) {
    trace::GpuWork work = slice.work;
    work.uses = std::span(source_->uses_).subspan(slice.firstUse, slice.useCount);
    trace::addWork(submit, work, times[slice.start], times[slice.end],
                   barriers[slice.end] - barriers[slice.start]);
  }
  return times.front();
}

}  // namespace skua
