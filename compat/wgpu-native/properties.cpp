// An adapter's info and limits, as wgpu-native gives them.

#include <wgpu.h>

#include "common/chain.h"
#include "common/layer.h"

using namespace skua;
using namespace skua::compat;

namespace {

// wgpu-native gives the driver's name as the vendor, and its version as the description.
WGPUStatus nameDriver(WGPUAdapterInfo& info, WGPUAdapter adapter, const char* call) {
  const bool isNamed = core::attempt([&] {
    const core::Driver driver = core::driverOf(adapter);
    core::replace(info.vendor, driver.name);
    core::replace(info.description, driver.version);
  });
  if (!isNamed) {
    logOutOfMemory(call);
  }
  return isNamed ? WGPUStatus_Success : WGPUStatus_Error;
}

uint32_t maxViewCountOf(WGPUAdapter adapter) {
  WGPUSkuaMultiviewInfo multiview = WGPU_SKUA_MULTIVIEW_INFO_INIT;
  WGPUAdapterInfo info = {.nextInChain = &multiview.chain};
  if (wgpuAdapterHasFeature(adapter, WGPUFeatureName_SkuaMultiview) &&
      core::wgpuAdapterGetInfo(adapter, &info) == WGPUStatus_Success) {
    wgpuAdapterInfoFreeMembers(info);
  }
  return multiview.maxViewCount;
}

uint32_t maxViewCountOf(WGPUDevice device) {
  const bool hasViews = wgpuDeviceHasFeature(device, WGPUFeatureName_SkuaMultiview);
  return hasViews ? maxViewCountOf(core::adapterOf(device)) : 0;
}

template <typename Handle>
WGPUStatus getLimits(WGPUStatus (*coreGet)(Handle, WGPULimits*), Handle handle,
                     WGPULimits* limits) {
  if (!limits) {
    return coreGet(handle, limits);
  }
  const OutputChain chain(limits->nextInChain, {WGPUSType_NativeLimits});
  if (coreGet(handle, limits) != WGPUStatus_Success) {
    return WGPUStatus_Error;
  }
  auto* native = chain.find<WGPUNativeLimits>(WGPUSType_NativeLimits);
  if (!native) {
    return WGPUStatus_Success;
  }
  WGPUSkuaBindingArrayLimits arrays = WGPU_SKUA_BINDING_ARRAY_LIMITS_INIT;
  WGPULimits withArrays{&arrays.chain};
  const WGPUStatus status = coreGet(handle, &withArrays);
  *native = {.chain = native->chain,
             .maxNonSamplerBindings = 1'000'000,
             .maxBindingArrayElementsPerShaderStage = arrays.maxBindingArrayResources,
             .maxBindingArraySamplerElementsPerShaderStage = arrays.maxBindingArraySamplers,
             .maxMultiviewViewCount = maxViewCountOf(handle)};
  return status;
}

}  // namespace

WGPUStatus wgpuAdapterGetInfo(WGPUAdapter adapter, WGPUAdapterInfo* info) {
  const WGPUStatus status = core::wgpuAdapterGetInfo(adapter, info);
  return status == WGPUStatus_Success ? nameDriver(*info, adapter, __func__) : status;
}

WGPUStatus wgpuDeviceGetAdapterInfo(WGPUDevice device, WGPUAdapterInfo* info) {
  const WGPUStatus status = core::wgpuDeviceGetAdapterInfo(device, info);
  return status == WGPUStatus_Success ? nameDriver(*info, core::adapterOf(device), __func__)
                                      : status;
}

WGPUStatus wgpuAdapterGetLimits(WGPUAdapter adapter, WGPULimits* limits) {
  return getLimits(core::wgpuAdapterGetLimits, adapter, limits);
}

WGPUStatus wgpuDeviceGetLimits(WGPUDevice device, WGPULimits* limits) {
  return getLimits(core::wgpuDeviceGetLimits, device, limits);
}
