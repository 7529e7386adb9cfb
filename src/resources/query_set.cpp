#include "resources/query_set.h"

#include "base/math.h"
#include "base/undo.h"
#include "device/device.h"
#include "device/requirements.h"

namespace skua {
namespace {

Result<VkQueryPipelineStatisticFlags> statisticsOf(const Device& device,
                                                   const WGPUQuerySetDescriptor& desc) {
  // In the order of the bits, which is that of the results for both.
  static constexpr VkQueryPipelineStatisticFlags kStatistics[] = {
      VK_QUERY_PIPELINE_STATISTIC_VERTEX_SHADER_INVOCATIONS_BIT,
      VK_QUERY_PIPELINE_STATISTIC_CLIPPING_INVOCATIONS_BIT,
      VK_QUERY_PIPELINE_STATISTIC_CLIPPING_PRIMITIVES_BIT,
      VK_QUERY_PIPELINE_STATISTIC_FRAGMENT_SHADER_INVOCATIONS_BIT,
      VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT};
  static_assert(kAllSkuaStatistic >> std::size(kStatistics) == 0);
  const auto* given = findInChain<WGPUSkuaQuerySetStatistics>(desc);
  REQUIRE((desc.type == WGPUQueryType_SkuaPipelineStatistics) == (given != nullptr),
          "the type {} and {} go together", WGPUQueryType_SkuaPipelineStatistics,
          spelled("WGPUSkuaQuerySetStatistics"));
  VkQueryPipelineStatisticFlags flags = 0;
  if (given) {
    REQUIRE_FEATURE(device, true, SkuaPipelineStatistics, "statistics queries need");
    REQUIRE(given->statistics != 0 && !(given->statistics & ~kAllSkuaStatistic),
            "the statistics {:#x} are empty or have unknown bits", given->statistics);
    for (const uint32_t bit : SetBits(static_cast<uint32_t>(given->statistics))) {
      flags |= kStatistics[bit];
    }
  }
  return flags;
}

VkQueryType poolTypeOf(WGPUQueryType type) {
  if (type == WGPUQueryType_SkuaPipelineStatistics) return VK_QUERY_TYPE_PIPELINE_STATISTICS;
  return type == WGPUQueryType_Timestamp ? VK_QUERY_TYPE_TIMESTAMP : VK_QUERY_TYPE_OCCLUSION;
}

}  // namespace

// WebGPU, "QuerySet Creation".
Result<Ref<QuerySet>> QuerySet::create(Device& device, const WGPUQuerySetDescriptor& desc) {
  TRY(validateChain(desc));
  REQUIRE_KNOWN(desc.type);
  REQUIRE_FEATURE(device, desc.type == WGPUQueryType_Timestamp, TimestampQuery,
                  "timestamp queries need");
  REQUIRE(desc.count <= kMaxCount, "count {} exceeds {}", desc.count, kMaxCount);
  auto set = makeRef<QuerySet>(device, desc);
  TRY_ASSIGN(set->statistics_, statisticsOf(device, desc));
  TRY(set->acquire(desc.count * set->resultSize(),
                   [&](vk::Heaps heaps) { return set->allocate(heaps); }));
  return set;
}

QuerySet::QuerySet(Device& device, const WGPUQuerySetDescriptor& desc)
    : Resource(device, WGPUSkuaObjectType_QuerySet, desc.label),
      queryType_(desc.type),
      count_(desc.count) {}

QuerySet::~QuerySet() { freeNow(); }

std::string QuerySet::name() const {
  return isLabelled() ? Object::name() : format("unlabelled {} query set", queryType_);
}

Result<vk::Allocation> QuerySet::allocate(vk::Heaps heaps) {
  TRY_ASSIGN(const vk::BufferRange shadow,
             device().allocator().createBuffer(count_ * resultSize(), vk::MemoryUse::Device,
                                               vk::Sharing::Shared, heaps));
  Undo giveBack([&] { device().free(shadow); });

  const vk::Device& vulkan = device().vulkan();
  const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   .queryType = poolTypeOf(queryType_),
                                   .queryCount = std::max(count_, 1U),
                                   .pipelineStatistics = statistics_};
  VkQueryPool pool = VK_NULL_HANDLE;
  TRY(vk::check(vulkan.fn.CreateQueryPool(vulkan.handle, &info, nullptr, &pool),
                "vkCreateQueryPool"));
  giveBack.dismiss();
  raw_.emplace(RawQuerySet{pool, shadow, resultSize()});
  return shadow.allocation;
}

void QuerySet::freeHandles() noexcept {
  raw_.dispose([&](const RawQuerySet& raw) {
    device().vulkan().fn.DestroyQueryPool(device().vulkan().handle, raw.pool, nullptr);
    device().free(raw.shadow);
  });
}

Object::VulkanObject QuerySet::vulkanObject(const SnatchGuard& guard) const {
  const RawQuerySet* set = raw(guard);
  return {VK_OBJECT_TYPE_QUERY_POOL, set ? set->pool : nullptr};
}

Result<> validateQuery(const Device& device, const QuerySet* set, const char* role,
                       WGPUQueryType type, uint32_t index) {
  TRY(validateUse(device, set, role));
  REQUIRE(set->queryType() == type, "{} has {} queries, not {} queries", *set, set->queryType(),
          type);
  REQUIRE(index < set->count(), "query {} is not among the {} of {}", index, set->count(), *set);
  return {};
}

}  // namespace skua
