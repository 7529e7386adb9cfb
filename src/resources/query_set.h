// Query sets. Results are copied from the Vulkan pool to a zeroed shadow buffer by the command
// buffer that writes them, and resolved from there. So an unwritten query resolves to 0, and
// nothing ever waits for one, which would hang.

#pragma once

#include <bit>

#include "device/queue_base.h"
#include "device/resource.h"

namespace skua {

struct RawQuerySet {
  VkQueryPool pool;
  vk::BufferRange shadow;
  uint64_t resultSize;
};

class QuerySet final : public Resource {
 public:
  static constexpr uint32_t kMaxCount = 4096;
  static constexpr uint64_t kValueSize = 8;

  static Result<Ref<QuerySet>> create(Device& device, const WGPUQuerySetDescriptor& desc);

  QuerySet(Device& device, const WGPUQuerySetDescriptor& desc);
  ~QuerySet() override;

  WGPUQueryType queryType() const { return queryType_; }
  uint32_t count() const { return count_; }
  // Of one query.
  uint64_t resultSize() const { return kValueSize * std::max(std::popcount(statistics_), 1); }

  std::string name() const override;

  const RawQuerySet* raw(const SnatchGuard& guard) const { return raw_.get(guard); }

  // Returns whether the shadow buffer has yet to be cleared.
  bool takeFirstUse(const QueueStateLock&) { return std::exchange(unused_, false); }

 private:
  Result<vk::Allocation> allocate(vk::Heaps heaps);

  bool snatch() noexcept override { return raw_.snatch(); }
  void freeHandles() noexcept override;
  VulkanObject vulkanObject(const SnatchGuard& guard) const override;

  const WGPUQueryType queryType_;
  const uint32_t count_;
  VkQueryPipelineStatisticFlags statistics_ = 0;
  bool unused_ = true;
  Snatchable<RawQuerySet> raw_;
};

// The rules that a set can be used, is of `type` and has the query `index`.
Result<> validateQuery(const Device& device, const QuerySet* set, const char* role,
                       WGPUQueryType type, uint32_t index);

}  // namespace skua
