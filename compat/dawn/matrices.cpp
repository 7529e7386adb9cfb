// The adapter's list of subgroup matrix products, under Dawn's names.

#include <dawn/webgpu.h>

#include <algorithm>
#include <cstring>
#include <forward_list>
#include <mutex>
#include <utility>
#include <vector>

#include "common/chain.h"
#include "common/layer.h"

using namespace skua;
using namespace skua::compat;

namespace {

using Configs = std::vector<WGPUSubgroupMatrixConfig>;

// Dawn's component types have the same numbers as Skua's.
Configs configsOf(WGPUAdapter adapter) {
  Configs configs;
  for (const WGPUSkuaSubgroupMatrixConfig& config : core::subgroupMatrixConfigsOf(adapter)) {
    configs.push_back({as<WGPUSubgroupMatrixComponentType>(config.componentType),
                       as<WGPUSubgroupMatrixComponentType>(config.resultComponentType),
                       config.sizeM, config.sizeN, config.sizeK});
  }
  return configs;
}

struct KeptConfigs {
  std::mutex mutex;
  std::forward_list<Configs> lists;
};

// A program may read Dawn's list after it has released the adapter, and the struct in our
// webgpu_cpp.h can be copied and frees nothing. So one copy of each list is kept for good.
const Configs& keptCopyOf(Configs configs) {
  const auto isSame = [](const auto& a, const auto& b) {
    return std::memcmp(&a, &b, sizeof a) == 0;
  };
  static auto* const kept = new KeptConfigs();
  const std::lock_guard lock(kept->mutex);
  for (const Configs& each : kept->lists) {
    if (std::equal(each.begin(), each.end(), configs.begin(), configs.end(), isSame)) {
      return each;
    }
  }
  return kept->lists.emplace_front(std::move(configs));
}

WGPUAdapter adapterBehind(WGPUAdapter adapter) { return adapter; }
WGPUAdapter adapterBehind(WGPUDevice device) { return core::adapterOf(device); }

// The pointer in the chain of `info` that leads to Dawn's struct, or null.
WGPUChainedStruct** linkToConfigs(WGPUAdapterInfo& info) {
  constexpr WGPUSType kType = WGPUSType_AdapterPropertiesSubgroupMatrixConfigs;
  // This search ends even if the chain is a circle.
  const auto* found = Chain(info.nextInChain, {kType}).find<WGPUChainedStruct>(kType);
  if (!found) {
    return nullptr;
  }
  WGPUChainedStruct** link = &info.nextInChain;
  while (*link != found) {
    link = &(*link)->next;
  }
  return link;
}

template <typename Handle>
WGPUStatus getInfo(WGPUStatus (*coreGet)(Handle, WGPUAdapterInfo*), Handle handle, const char* call,
                   WGPUAdapterInfo* info) {
  WGPUChainedStruct** link = handle && info ? linkToConfigs(*info) : nullptr;
  if (!link) {
    return coreGet(handle, info);
  }
  const Configs* configs = nullptr;
  if (!core::attempt([&] { configs = &keptCopyOf(configsOf(adapterBehind(handle))); })) {
    logOutOfMemory(call);
    return WGPUStatus_Error;
  }
  // The core fills in the other structs of the chain, so it gets them and not copies.
  auto& out = *reinterpret_cast<WGPUAdapterPropertiesSubgroupMatrixConfigs*>(*link);
  *link = out.chain.next;
  const WGPUStatus status = coreGet(handle, info);
  *link = &out.chain;
  if (status == WGPUStatus_Success) {
    out.configCount = configs->size();
    out.configs = configs->data();
  }
  return status;
}

}  // namespace

WGPUStatus wgpuAdapterGetInfo(WGPUAdapter adapter, WGPUAdapterInfo* info) {
  return getInfo(core::wgpuAdapterGetInfo, adapter, __func__, info);
}

WGPUStatus wgpuDeviceGetAdapterInfo(WGPUDevice device, WGPUAdapterInfo* info) {
  return getInfo(core::wgpuDeviceGetAdapterInfo, device, __func__, info);
}

void wgpuAdapterPropertiesSubgroupMatrixConfigsFreeMembers(
    WGPUAdapterPropertiesSubgroupMatrixConfigs) {}
