#include "commands/timestamps.h"

#include <algorithm>
#include <cstring>

#include "commands/barriers.h"
#include "device/device.h"

namespace skua {
namespace {

constexpr uint32_t kTimestampsPerPool = 128;
constexpr uint64_t kTimestampPoolBytes = 4 << 10;  // What a driver is taken to hold for one.

struct SpareTimestampPools final : DevicePart {
  static constexpr Kind kKind = TimestampPools;
  explicit SpareTimestampPools(Device& device) : stack(device.spares(), SpareKind::Commands) {}

  SpareStack stack;
};

}  // namespace

struct Timestamps::Pool final : Spare {
  explicit Pool(Device& device)
      : vulkan(device.vulkan()), home(device.part<SpareTimestampPools>().stack) {}
  ~Pool() override { vulkan.fn.DestroyQueryPool(vulkan.handle, handle, nullptr); }

  const vk::Device& vulkan;
  SpareStack& home;
  VkQueryPool handle = VK_NULL_HANDLE;
};

Timestamps::Timestamps(Device& device) : device_(device) {}

Timestamps::~Timestamps() {
  for (std::unique_ptr<Pool>& pool : pools_) {
    SpareStack& home = pool->home;
    home.give(std::move(pool), kTimestampPoolBytes);
  }
  if (saved_.buffer) {
    device_.free(saved_);
  }
}

template <typename Function>
void Timestamps::forEachPool(Function function) const {
  for (uint32_t first = 0; first < count_; first += kTimestampsPerPool) {
    function(source_->pools_[first / kTimestampsPerPool]->handle, first,
             std::min(kTimestampsPerPool, count_ - first));
  }
}

Result<> Timestamps::allocate(uint32_t count, bool isReusable) {
  const vk::Device& vulkan = device_.vulkan();
  while (pools_.size() * kTimestampsPerPool < count) {
    TRY(addPool());
  }
  count_ = count;
  isResetByGpu_ = isReusable || vulkan.workarounds.copyTraceTimestamps;
  if (isResetByGpu_) {
    return isReusable ? Result<>() : allocateResults();
  }
  ticks_.resize(count);
  forEachPool([&](VkQueryPool pool, uint32_t, uint32_t size) {
    vulkan.fn.ResetQueryPool(vulkan.handle, pool, 0, size);
  });
  return {};
}

Result<> Timestamps::allocateFor(const Timestamps& source) {
  source_ = &source;
  count_ = source.count_;
  return allocateResults();
}

Result<> Timestamps::addPool() {
  std::unique_ptr<Pool> pool = device_.part<SpareTimestampPools>().stack.take<Pool>();
  if (!pool) {
    const vk::Device& vulkan = device_.vulkan();
    pool = std::make_unique<Pool>(device_);
    const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                     .queryCount = kTimestampsPerPool};
    VkQueryPool handle = VK_NULL_HANDLE;
    TRY(vk::check(vulkan.fn.CreateQueryPool(vulkan.handle, &info, nullptr, &handle),
                  "vkCreateQueryPool"));
    pool->handle = handle;
  }
  pools_.push_back(std::move(pool));
  return {};
}

Result<> Timestamps::allocateResults() {
  ticks_.resize(count_);
  const uint64_t size = std::span(ticks_).size_bytes();
  vk::MemoryAllocator& allocator = device_.allocator();
  TRY_ASSIGN(saved_, allocator.createBuffer(size, vk::MemoryUse::Readback, vk::Sharing::Shared));
  std::memset(saved_.mapped, 0, size);
  return allocator.flush(saved_, 0, size);
}

// A timestamp of the last stage waits for all earlier work and holds up none that follows. So
// slices never overlap in the trace, even where their work does on the GPU.
void Timestamps::write(VkCommandBuffer commandBuffer, uint32_t index) const {
  SKUA_CHECK(index < count_);
  const vk::DeviceFunctions& fn = device_.vulkan().fn;
  if (index == 0 && isResetByGpu_) {
    forEachPool([&](VkQueryPool pool, uint32_t, uint32_t size) {
      fn.CmdResetQueryPool(commandBuffer, pool, 0, size);
    });
  }
  fn.CmdWriteTimestamp2(commandBuffer, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                        pools_[index / kTimestampsPerPool]->handle, index % kTimestampsPerPool);
}

// The copies have Barriers of their own, so that tracing widens none of the program's barriers.
void Timestamps::close(VkCommandBuffer commandBuffer) const {
  if (!saved_.buffer) {
    return;
  }
  const vk::DeviceFunctions& fn = device_.vulkan().fn;
  Barriers barriers(fn, commandBuffer, kTransfers | kWritesMappable);
  forEachPool([&](VkQueryPool pool, uint32_t first, uint32_t size) {
    fn.CmdCopyQueryPoolResults(commandBuffer, pool, 0, size, saved_.buffer,
                               saved_.offset + first * sizeof(uint64_t), sizeof(uint64_t),
                               VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
  });
  barriers.close();
}

std::span<uint64_t> Timestamps::read() noexcept {
  const uint64_t bytes = std::span(ticks_).size_bytes();
  bool isRead = bytes != 0;
  if (saved_.buffer) {
    isRead = static_cast<bool>(
        catchingOutOfMemory([&] { return device_.allocator().invalidate(saved_, 0, bytes); }));
    std::memcpy(ticks_.data(), saved_.mapped, bytes);
  } else if (isRead) {
    const vk::Device& vulkan = device_.vulkan();
    forEachPool([&](VkQueryPool pool, uint32_t first, uint32_t size) {
      isRead &= vulkan.fn.GetQueryPoolResults(vulkan.handle, pool, 0, size, size * sizeof(uint64_t),
                                              &ticks_[first], sizeof(uint64_t),
                                              VK_QUERY_RESULT_64_BIT) == VK_SUCCESS;
    });
  }
  return isRead && ticks_.back() != 0 ? std::span(ticks_) : std::span<uint64_t>();
}

}  // namespace skua
