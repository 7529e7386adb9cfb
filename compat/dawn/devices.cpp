// Making instances, adapters and devices from descriptors that have Dawn's structs chained to them.

#include <dawn/native/DawnNative.h>

#include "common/chain.h"
#include "common/features.h"
#include "logging.h"

using namespace skua;
using namespace skua::compat;

namespace {

// None for a toggle that has no effect.
WGPUSkuaShaderCheck checkOmittedBy(std::string_view toggle) {
  if (toggle == dawn::native::detail::kDisableRobustness.name) {
    return WGPUSkuaShaderCheck_Robustness;
  }
  return toggle == dawn::native::detail::kDisableWorkgroupInit.name
             ? WGPUSkuaShaderCheck_WorkgroupZeroing
             : WGPUSkuaShaderCheck_None;
}

WGPUSkuaShaderCheck checksNamed(const char* const* toggles, size_t count) {
  WGPUSkuaShaderCheck checks = WGPUSkuaShaderCheck_None;
  for (const char* toggle : std::span(toggles, toggles ? count : 0)) {
    const std::string_view name = toggle ? toggle : "";
    if (const WGPUSkuaShaderCheck check = checkOmittedBy(name)) {
      checks |= check;
    } else {
      core::log(WGPUSkuaLogLevel_Info, {"the toggle ", name, " has no effect"});
    }
  }
  return checks;
}

WGPUSkuaShaderCheckOptions translated(const WGPUDawnTogglesDescriptor& toggles) {
  WGPUSkuaShaderCheckOptions checks = WGPU_SKUA_SHADER_CHECK_OPTIONS_INIT;
  checks.omitted = checksNamed(toggles.enabledToggles, toggles.enabledToggleCount) &
                   ~checksNamed(toggles.disabledToggles, toggles.disabledToggleCount);
  return checks;
}

WGPUSkuaPipelineCacheCallbacks translated(const WGPUDawnCacheDeviceDescriptor& cache) {
  const auto& load = cache.dawnLoadCacheDataCallbackInfo;
  const auto& store = cache.dawnStoreCacheDataCallbackInfo;
  return {{nullptr, WGPUSType_SkuaPipelineCacheCallbacks},
          cache.isolationKey,
          {load.nextInChain, load.callback, load.userdata1, load.userdata2},
          {store.nextInChain, store.callback, store.userdata1, store.userdata2}};
}

// Programs require the limits that the adapter gave them, with Dawn's structs still chained.
bool areMetBy(WGPUAdapter adapter, const Chain& limits) {
  const auto* rows = limits.find<WGPUDawnTexelCopyBufferRowAlignmentLimits>(
      WGPUSType_DawnTexelCopyBufferRowAlignmentLimits);
  const auto* pointers =
      limits.find<WGPUDawnHostMappedPointerLimits>(WGPUSType_DawnHostMappedPointerLimits);
  const uint32_t alignment = core::hostMemoryAlignmentOf(adapter);
  return (!rows || rows->minTexelCopyBufferRowAlignment == WGPU_LIMIT_U32_UNDEFINED) &&
         (!pointers || pointers->hostMappedPointerAlignment >=
                           (alignment ? alignment : WGPU_LIMIT_U32_UNDEFINED));
}

// Calls `function` with the options as the core takes them.
template <typename Function>
auto withCoreOptions(const WGPURequestAdapterOptions* given, Function function) {
  WGPURequestAdapterOptions options = copyOr(given);
  Chain chain(options.nextInChain, {WGPUSType_DawnTogglesDescriptor});
  options.nextInChain = chain.head();
  return function(options);
}

}  // namespace

// Dawn follows the standard closely, so its programs need only two leniences.
WGPUInstance wgpuCreateInstance(const WGPUInstanceDescriptor* descriptor) {
  WGPUInstanceDescriptor desc = copyOr(descriptor);
  Chain chain(desc.nextInChain, {WGPUSType_DawnInstanceDescriptor, WGPUSType_DawnTogglesDescriptor,
                                 WGPUSType_DawnWGSLBlocklist, WGPUSType_DawnWireWGSLControl,
                                 WGPUSType_SkuaLenienceOptions});
  auto leniences = copyOr(chain.find<WGPUSkuaLenienceOptions>(WGPUSType_SkuaLenienceOptions),
                          WGPU_SKUA_LENIENCE_OPTIONS_INIT);
  leniences.allowed |= WGPUSkuaLenience_NegativeBitcast | WGPUSkuaLenience_ChromiumPrint;
  chain.add(leniences);
  desc.nextInChain = chain.head();
  const auto* native =
      chain.find<dawn::native::DawnInstanceDescriptor>(WGPUSType_DawnInstanceDescriptor);
  WGPUInstance instance = createLoggingInstance(desc, copyOr(native).loggingCallbackInfo);
  const auto* blocklist = chain.find<WGPUDawnWGSLBlocklist>(WGPUSType_DawnWGSLBlocklist);
  if (instance && blocklist && blocklist->blocklistedFeatureCount != 0) {
    core::log(WGPUSkuaLogLevel_Warning,
              {__func__, ": WGPUDawnWGSLBlocklist has no effect; every language feature stays on"});
  }
  return instance;
}

WGPUFuture wgpuInstanceRequestAdapter(WGPUInstance instance,
                                      const WGPURequestAdapterOptions* options,
                                      WGPURequestAdapterCallbackInfo callbackInfo) {
  return withCoreOptions(options, [&](const auto& forCore) {
    return core::wgpuInstanceRequestAdapter(instance, &forCore, callbackInfo);
  });
}

size_t wgpuInstanceSkuaDawnEnumerateAdapters(WGPUInstance instance,
                                             const WGPURequestAdapterOptions* options,
                                             size_t adapterCount, WGPUAdapter* adapters) {
  return withCoreOptions(options, [&](const auto& forCore) {
    return core::findAdapters(instance, "EnumerateAdapters", forCore, {adapters, adapterCount});
  });
}

WGPUFuture wgpuAdapterRequestDevice(WGPUAdapter adapter, const WGPUDeviceDescriptor* descriptor,
                                    WGPURequestDeviceCallbackInfo callbackInfo) {
  WGPUDeviceDescriptor desc = copyOr(descriptor);
  Chain chain(desc.nextInChain,
              {WGPUSType_DawnCacheDeviceDescriptor, WGPUSType_DawnConsumeAdapterDescriptor,
               WGPUSType_DawnDeviceAllocatorControl, WGPUSType_DawnTogglesDescriptor});
  if (const auto* toggles =
          chain.find<WGPUDawnTogglesDescriptor>(WGPUSType_DawnTogglesDescriptor)) {
    chain.add(translated(*toggles));
  }
  if (const auto* cache =
          chain.find<WGPUDawnCacheDeviceDescriptor>(WGPUSType_DawnCacheDeviceDescriptor)) {
    chain.add(translated(*cache));
  }
  desc.nextInChain = chain.head();

  WGPULimits limits = copyOr(desc.requiredLimits);
  Chain moreLimits(limits.nextInChain, {WGPUSType_DawnHostMappedPointerLimits,
                                        WGPUSType_DawnTexelCopyBufferRowAlignmentLimits});
  if (adapter && desc.requiredLimits && areMetBy(adapter, moreLimits)) {
    limits.nextInChain = moreLimits.head();
    desc.requiredLimits = &limits;
  }

  const auto* consume =
      chain.find<WGPUDawnConsumeAdapterDescriptor>(WGPUSType_DawnConsumeAdapterDescriptor);
  return requestDevice(adapter, desc, callbackInfo, consume && consume->consumeAdapter);
}

// The core makes a device inside the request, so a spontaneous callback has run when that returns.
WGPUDevice wgpuAdapterCreateDevice(WGPUAdapter adapter, const WGPUDeviceDescriptor* descriptor) {
  const auto receive = [](WGPURequestDeviceStatus, WGPUDevice made, WGPUStringView message,
                          void* result, void*) {
    *static_cast<WGPUDevice*>(result) = made;
    if (!made) {
      core::log(WGPUSkuaLogLevel_Error, {"wgpuAdapterCreateDevice: ", core::textOf(message)});
    }
  };
  WGPUDevice device = nullptr;
  wgpuAdapterRequestDevice(adapter, descriptor,
                           {nullptr, WGPUCallbackMode_AllowSpontaneous, receive, &device, nullptr});
  return device;
}

WGPUBool wgpuDeviceSkuaDawnHasToggle(WGPUDevice device, WGPUStringView name) {
  bool isOn = false;
  core::query(device, "GetTogglesUsed",
              [&] { isOn = core::omittedChecksOf(device) & checkOmittedBy(core::textOf(name)); });
  return isOn;
}

WGPUInstance wgpuAdapterGetInstance(WGPUAdapter adapter) {
  WGPUInstance instance = nullptr;
  core::query(adapter, __func__, [&] {
    instance = core::instanceOf(adapter);
    wgpuInstanceAddRef(instance);
  });
  return instance;
}

WGPUAdapter wgpuDeviceGetAdapter(WGPUDevice device) {
  WGPUAdapter adapter = nullptr;
  core::query(device, __func__, [&] {
    adapter = core::adapterOf(device);
    wgpuAdapterAddRef(adapter);
  });
  return adapter;
}
