#include "commands/pass_timer.h"

#include <algorithm>
#include <cstring>

#include "commands/recording.h"
#include "device/device.h"
#include "trace/escape.h"
#include "trace/trace.h"

namespace skua {
namespace {

constexpr uint32_t kPassesPerChunk = 64;
constexpr uint32_t kQueriesPerChunk = 2 * kPassesPerChunk;
constexpr uint64_t kTimestampBytesPerChunk = kQueriesPerChunk * sizeof(uint64_t);
constexpr size_t kMaxSparePools = 16;

std::string shortLabelOf(const Object& object) {
  return std::string(trace::shortened(object.label(), trace::kMaxLabelSize));
}

// So that the next push_back cannot fail.
template <typename T>
void makeRoomForOne(std::vector<T>& items) {
  if (items.size() == items.capacity()) {
    items.reserve(2 * items.size() + 1);
  }
}

}  // namespace

PassTimer::~PassTimer() {
  reset();
  for (VkQueryPool pool : pools_) {
    device_.vulkan().fn.DestroyQueryPool(device_.vulkan().handle, pool, nullptr);
  }
}

void PassTimer::reset() noexcept {
  passes_.clear();
  isOpen_ = isBroken_ = false;
  source_ = this;
  for (const vk::BufferRange& range : results_) {
    device_.free(range);
  }
  results_.clear();
  for (; pools_.size() > kMaxSparePools; pools_.pop_back()) {
    device_.vulkan().fn.DestroyQueryPool(device_.vulkan().handle, pools_.back(), nullptr);
  }
}

// ---- Encoding ----

void PassTimer::beginPass(Recording& recording, const Object& pass) noexcept {
  Device& device = pass.device();
  if (device.vulkan().traceId == 0 ||
      !device.adapter().features().has(WGPUFeatureName_TimestampQuery)) {
    return;
  }
  (void)catchingOutOfMemory([&] {
    if (!recording.timer) {
      recording.timer = std::make_unique<PassTimer>(device);
    }
    recording.fence();
    return recording.timer->add(recording.commands, pass);
  });
}

Result<> PassTimer::add(CommandList& commands, const Object& pass) {
  if (passes_.size() == results_.size() * kPassesPerChunk) {
    if (pools_.size() == results_.size()) {
      TRY(addPool());
    }
    TRY(addResults());
  }
  std::string label = shortLabelOf(pass);
  makeRoomForOne(passes_);
  commands.append(command::TimePass{.query = static_cast<uint32_t>(2 * passes_.size())});
  passes_.push_back({pass.type(), std::move(label)});
  isOpen_ = true;
  return {};
}

Result<> PassTimer::addPool() {
  const vk::Device& vulkan = device_.vulkan();
  makeRoomForOne(pools_);
  const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                   .queryCount = kQueriesPerChunk};
  VkQueryPool pool = VK_NULL_HANDLE;
  TRY(vk::check(vulkan.fn.CreateQueryPool(vulkan.handle, &info, nullptr, &pool),
                "vkCreateQueryPool"));
  pools_.push_back(pool);
  return {};
}

Result<> PassTimer::addResults() {
  makeRoomForOne(results_);
  vk::MemoryAllocator& allocator = device_.allocator();
  TRY_ASSIGN(const vk::BufferRange range,
             allocator.createBuffer(kTimestampBytesPerChunk, vk::MemoryUse::Readback,
                                    vk::Sharing::Shared));
  results_.push_back(range);
  std::memset(range.mapped, 0, kTimestampBytesPerChunk);
  return allocator.flush(range, 0, kTimestampBytesPerChunk);
}

void PassTimer::endPass(Recording& recording, const Object* lastPipeline) noexcept {
  PassTimer* timer = recording.timer.get();
  if (timer && std::exchange(timer->isOpen_, false)) {
    const auto query = static_cast<uint32_t>(2 * timer->passes_.size() - 1);
    timer->isBroken_ |= !catchingOutOfMemory([&]() -> Result<> {
      recording.fence();
      recording.commands.append(command::TimePass{.query = query});
      timer->passes_.back().lastPipeline = lastPipeline ? shortLabelOf(*lastPipeline) : "";
      return {};
    });
  }
}

Result<> PassTimer::saveFor(const PassTimer& source) {
  SKUA_CHECK(passes_.empty());
  while (results_.size() < source.results_.size()) {
    TRY(addResults());
  }
  passes_ = source.passes_;
  isBroken_ = source.isBroken_;
  source_ = &source;
  return {};
}

// ---- Translating ----

uint32_t PassTimer::queriesIn(size_t chunk) const {
  return 2 * std::min<uint32_t>(kPassesPerChunk, passes_.size() - chunk * kPassesPerChunk);
}

// A timestamp of the last stage waits for all earlier work and holds up none that follows. So
// passes never overlap in the trace, even where they do on the GPU.
void PassTimer::translate(VkCommandBuffer commandBuffer, const command::TimePass& time) const {
  const vk::DeviceFunctions& fn = device_.vulkan().fn;
  const uint32_t chunk = time.query / kQueriesPerChunk;
  const uint32_t query = time.query % kQueriesPerChunk;
  if (query == 0) {
    fn.CmdResetQueryPool(commandBuffer, pools_[chunk], 0, queriesIn(chunk));
  }
  fn.CmdWriteTimestamp2(commandBuffer, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, pools_[chunk], query);
}

// The copies have Barriers of their own, so that tracing widens none of the program's barriers.
void PassTimer::save(VkCommandBuffer commandBuffer) const {
  if (passes_.empty() || isBroken_) {
    return;
  }
  const vk::DeviceFunctions& fn = device_.vulkan().fn;
  Barriers barriers(fn, commandBuffer, kTransfers | kWritesMappable);
  for (size_t chunk = 0; chunk * kPassesPerChunk < passes_.size(); ++chunk) {
    fn.CmdCopyQueryPoolResults(commandBuffer, source_->pools_[chunk], 0, queriesIn(chunk),
                               results_[chunk].buffer, results_[chunk].offset, sizeof(uint64_t),
                               VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
  }
  barriers.close();
}

// ---- Reading ----

std::span<const PassTimer::Pass> PassTimer::read() noexcept {
  for (const vk::BufferRange& range : results_) {
    if (!catchingOutOfMemory(
            [&] { return device_.allocator().invalidate(range, 0, kTimestampBytesPerChunk); })) {
      return {};
    }
  }
  for (size_t i = 0; i < passes_.size(); ++i) {
    uint64_t ticks[2];
    std::memcpy(ticks, results_[i / kPassesPerChunk].mapped + i % kPassesPerChunk * sizeof ticks,
                sizeof ticks);
    if (ticks[0] == 0 && ticks[1] == 0) {
      return {};
    }
    passes_[i].start = ticks[0];
    passes_[i].end = ticks[1];
  }
  return passes_;
}

}  // namespace skua
