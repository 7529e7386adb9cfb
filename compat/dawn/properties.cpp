// The structs that Dawn chains to an adapter's info and limits.

#include <dawn/webgpu.h>

#include <algorithm>
#include <cstring>
#include <forward_list>
#include <mutex>
#include <span>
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
std::span<const Configs::value_type> keptCopyOf(Configs configs) {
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

std::unique_ptr<WGPUMemoryHeapInfo[]> describe(const std::vector<core::Heap>& heaps) {
  auto infos = std::make_unique<WGPUMemoryHeapInfo[]>(heaps.size());
  std::transform(heaps.begin(), heaps.end(), infos.get(), [](const core::Heap& heap) {
    return WGPUMemoryHeapInfo{heap.isDeviceLocal * WGPUHeapProperty_DeviceLocal |
                                  heap.isHostVisible * WGPUHeapProperty_HostVisible |
                                  heap.isHostCoherent * WGPUHeapProperty_HostCoherent |
                                  heap.isHostUncached * WGPUHeapProperty_HostUncached |
                                  heap.isHostCached * WGPUHeapProperty_HostCached,
                              heap.bytes};
  });
  return infos;
}

// It may throw std::bad_alloc, and then leaves nothing to free.
void fill(const OutputChain& chain, WGPUAdapter adapter) {
  if (auto* power = chain.find<WGPUDawnAdapterPropertiesPowerPreference>(
          WGPUSType_DawnAdapterPropertiesPowerPreference)) {
    power->powerPreference = core::preferenceOf(adapter);
  }
  if (auto* vulkan = chain.find<WGPUAdapterPropertiesVk>(WGPUSType_AdapterPropertiesVk)) {
    vulkan->driverVersion = core::driverOf(adapter).versionNumber;
  }
  if (auto* matrices = chain.find<WGPUAdapterPropertiesSubgroupMatrixConfigs>(
          WGPUSType_AdapterPropertiesSubgroupMatrixConfigs)) {
    const auto configs = keptCopyOf(configsOf(adapter));
    matrices->configCount = configs.size();
    matrices->configs = configs.data();
  }
  if (auto* memory =
          chain.find<WGPUAdapterPropertiesMemoryHeaps>(WGPUSType_AdapterPropertiesMemoryHeaps)) {
    const std::vector<core::Heap> heaps = core::heapsOf(adapter);
    memory->heapInfo = describe(heaps).release();
    memory->heapCount = heaps.size();
  }
}

template <typename Handle>
WGPUStatus getInfo(WGPUStatus (*coreGet)(Handle, WGPUAdapterInfo*), Handle handle, const char* call,
                   WGPUAdapterInfo* info) {
  if (!info) {
    return coreGet(handle, info);
  }
  const OutputChain chain(
      info->nextInChain,
      {WGPUSType_AdapterPropertiesMemoryHeaps, WGPUSType_AdapterPropertiesSubgroupMatrixConfigs,
       WGPUSType_AdapterPropertiesVk, WGPUSType_DawnAdapterPropertiesPowerPreference});
  if (coreGet(handle, info) != WGPUStatus_Success) {
    return WGPUStatus_Error;
  }
  if (!core::attempt([&] { fill(chain, adapterBehind(handle)); })) {
    wgpuAdapterInfoFreeMembers(std::exchange(*info, {info->nextInChain}));
    logOutOfMemory(call);
    return WGPUStatus_Error;
  }
  return WGPUStatus_Success;
}

bool hasHostMappedPointers(WGPUAdapter adapter) {
  return wgpuAdapterHasFeature(adapter, WGPUFeatureName_HostMappedPointer);
}

bool hasHostMappedPointers(WGPUDevice device) {
  return wgpuDeviceHasFeature(device, WGPUFeatureName_HostMappedPointer);
}

// Dawn too leaves the limits of a feature undefined where that is absent.
template <typename Handle>
WGPUStatus getLimits(WGPUStatus (*coreGet)(Handle, WGPULimits*), Handle handle,
                     WGPULimits* limits) {
  if (!limits) {
    return coreGet(handle, limits);
  }
  const OutputChain chain(limits->nextInChain, {WGPUSType_DawnHostMappedPointerLimits,
                                                WGPUSType_DawnTexelCopyBufferRowAlignmentLimits});
  if (auto* pointers =
          chain.find<WGPUDawnHostMappedPointerLimits>(WGPUSType_DawnHostMappedPointerLimits)) {
    const bool hasPointers = handle && hasHostMappedPointers(handle);
    pointers->hostMappedPointerAlignment =
        hasPointers ? core::hostMemoryAlignmentOf(adapterBehind(handle)) : WGPU_LIMIT_U32_UNDEFINED;
  }
  if (auto* rows = chain.find<WGPUDawnTexelCopyBufferRowAlignmentLimits>(
          WGPUSType_DawnTexelCopyBufferRowAlignmentLimits)) {
    rows->minTexelCopyBufferRowAlignment = WGPU_LIMIT_U32_UNDEFINED;
  }
  return coreGet(handle, limits);
}

}  // namespace

WGPUStatus wgpuAdapterGetInfo(WGPUAdapter adapter, WGPUAdapterInfo* info) {
  return getInfo(core::wgpuAdapterGetInfo, adapter, __func__, info);
}

WGPUStatus wgpuDeviceGetAdapterInfo(WGPUDevice device, WGPUAdapterInfo* info) {
  return getInfo(core::wgpuDeviceGetAdapterInfo, device, __func__, info);
}

void wgpuAdapterPropertiesMemoryHeapsFreeMembers(WGPUAdapterPropertiesMemoryHeaps heaps) {
  delete[] heaps.heapInfo;
}

void wgpuAdapterPropertiesSubgroupMatrixConfigsFreeMembers(
    WGPUAdapterPropertiesSubgroupMatrixConfigs) {}

WGPUStatus wgpuAdapterGetLimits(WGPUAdapter adapter, WGPULimits* limits) {
  return getLimits(core::wgpuAdapterGetLimits, adapter, limits);
}

WGPUStatus wgpuDeviceGetLimits(WGPUDevice device, WGPULimits* limits) {
  return getLimits(core::wgpuDeviceGetLimits, device, limits);
}

// The struct has no members of its own, and the one that extends it is absent.
WGPUStatus wgpuAdapterGetFormatCapabilities(WGPUAdapter adapter, WGPUTextureFormat format,
                                            WGPUDawnFormatCapabilities* capabilities) {
  if (!core::validateFormat(adapter, __func__, format)) {
    return WGPUStatus_Error;
  }
  if (capabilities && !capabilities->nextInChain) {
    return WGPUStatus_Success;
  }
  core::log(WGPUSkuaLogLevel_Error,
            {__func__, capabilities ? ": Skua lacks Dawn's DRM properties, and nothing "
                                      "else can be chained to capabilities"
                                    : ": capabilities is null"});
  return WGPUStatus_Error;
}
