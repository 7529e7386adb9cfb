#include "resources/query_set.h"

#include "base/undo.h"
#include "device/device.h"

namespace skua {

Result<Ref<QuerySet>> QuerySet::create(Device& device, const WGPUQuerySetDescriptor& desc) {
  TRY(validateChain(desc.nextInChain));
  REQUIRE_KNOWN(desc.type);
  REQUIRE(desc.type != WGPUQueryType_Timestamp || device.has(WGPUFeatureName_TimestampQuery),
          "timestamp queries need the feature TimestampQuery");
  REQUIRE(desc.count <= kMaxCount, "count {} exceeds {}", desc.count, kMaxCount);
  auto set = makeRef<QuerySet>(device, desc);
  TRY(set->acquire(desc.count * kResultSize, [&] { return set->allocate(); }));
  return set;
}

QuerySet::QuerySet(Device& device, const WGPUQuerySetDescriptor& desc)
    : Resource(device, WGPUSkuaObjectType_QuerySet, desc.label),
      queryType_(desc.type),
      count_(desc.count) {}

QuerySet::~QuerySet() { freeNow(); }

Result<uint64_t> QuerySet::allocate() {
  TRY_ASSIGN(const vk::BufferRange shadow,
             device().allocator().createBuffer(count_ * kResultSize, vk::MemoryUse::Device,
                                               vk::Sharing::Shared));
  Undo giveBack([&] { device().free(shadow); });

  const vk::Device& vulkan = device().vulkan();
  const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   .queryType = queryType_ == WGPUQueryType_Timestamp
                                                    ? VK_QUERY_TYPE_TIMESTAMP
                                                    : VK_QUERY_TYPE_OCCLUSION,
                                   .queryCount = std::max(count_, 1U)};
  VkQueryPool pool = VK_NULL_HANDLE;
  TRY(vk::check(vulkan.fn.CreateQueryPool(vulkan.handle, &info, nullptr, &pool),
                "vkCreateQueryPool"));
  giveBack.dismiss();
  raw_.emplace(RawQuerySet{pool, shadow});
  return shadow.allocation.size;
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
