// The library's own functions, and making instances, adapters and devices as wgpu-native does.

#include <wgpu.h>

#include <algorithm>

#include "common/chain.h"
#include "common/features.h"
#include "wgpu-native/report.h"

using namespace skua;
using namespace skua::compat;

// ---- The library ----

uint32_t wgpuGetVersion() { return 29U << 24 | 0U << 16 | 1U << 8 | 1U; }

void wgpuSetLogCallback(WGPULogCallback callback, void* userdata) {
  const auto convert = [](WGPUSkuaLogLevel level, WGPUStringView message, void* theirs,
                          void* data) {
    reinterpret_cast<WGPULogCallback>(theirs)(as<WGPULogLevel>(level), message, data);
  };
  core::setLogCallback(callback ? +convert : nullptr, reinterpret_cast<void*>(callback), userdata);
}

void wgpuSetLogLevel(WGPULogLevel level) { wgpuSkuaSetLogLevel(as<WGPUSkuaLogLevel>(level)); }

// ---- Instances and adapters ----

// Every instance feature is on, since wgpu-native asks for none.
WGPUInstance wgpuCreateInstance(const WGPUInstanceDescriptor* descriptor) {
  WGPUInstanceDescriptor desc = copyOr(descriptor);
  Chain chain(desc.nextInChain, {WGPUSType_InstanceExtras});
  WGPUSkuaLenienceOptions leniences = WGPU_SKUA_LENIENCE_OPTIONS_INIT;
  leniences.allowed = WGPUSkuaLenience_WGSL | WGPUSkuaLenience_MappedRanges |
                      WGPUSkuaLenience_BundlesWithoutAttachments |
                      WGPUSkuaLenience_EarlyInstanceRelease | WGPUSkuaLenience_LimitsBelowDefaults |
                      WGPUSkuaLenience_NegativeBitcast;
  chain.add(leniences);
  desc.nextInChain = chain.head();
  desc.requiredFeatureCount = core::instanceFeatures().size();
  desc.requiredFeatures = core::instanceFeatures().data();
  return core::wgpuCreateInstance(&desc);
}

WGPUFuture wgpuInstanceRequestAdapter(WGPUInstance instance,
                                      const WGPURequestAdapterOptions* options,
                                      WGPURequestAdapterCallbackInfo info) {
  return core::wgpuInstanceRequestAdapter(instance, options,
                                          countedAtOnce<wgpuAdapterRelease>(info));
}

size_t wgpuInstanceEnumerateAdapters(WGPUInstance instance,
                                     const WGPUInstanceEnumerateAdapterOptions* options,
                                     WGPUAdapter* adapters) {
  const WGPUInstanceBackend backends = options ? options->backends : WGPUInstanceBackend_All;
  if (backends != WGPUInstanceBackend_All && !(backends & WGPUInstanceBackend_Vulkan)) {
    return 0;
  }
  const size_t count = core::enumerateAdapters(instance, __func__, adapters);
  for (WGPUAdapter adapter : std::span(adapters, adapters ? count : 0)) {
    counted(adapter);
  }
  return count;
}

// ---- Devices ----

namespace {

// wgpu-native tells of a loss as it happens, and says nothing when a device is released.
WGPUDeviceLostCallbackInfo onlyRealLoss(const WGPUDeviceLostCallbackInfo& info) {
  WGPUDeviceLostCallbackInfo outer = {};
  if (info.callback) {
    outer = tapped(info, [](const auto& theirs, const WGPUDevice* device, auto reason,
                            WGPUStringView message) {
      if (*device && reason != WGPUDeviceLostReason_CallbackCancelled) {
        passOn(theirs, device, reason, message);
      }
    });
  }
  outer.mode = WGPUCallbackMode_AllowSpontaneous;
  return outer;
}

// Programs tell a missing feature from other failures by these words.
WGPURequestDeviceCallbackInfo namingUnsupported(const WGPURequestDeviceCallbackInfo& info) {
  const auto outer = tapped(info, [](const auto& theirs, auto status, auto device, auto message) {
    std::string longer;
    const auto lengthen = [&] {
      longer = "Unsupported features were requested: " + std::string(core::textOf(message));
    };
    if (!device && core::attempt(lengthen)) {
      message = {longer.data(), longer.size()};
    }
    passOn(theirs, status, device, message);
  });
  return outer.callback ? outer : info;
}

}  // namespace

WGPUFuture wgpuAdapterRequestDevice(WGPUAdapter adapter, const WGPUDeviceDescriptor* descriptor,
                                    WGPURequestDeviceCallbackInfo info) {
  WGPUDeviceDescriptor desc = copyOr(descriptor);
  Chain chain(desc.nextInChain, {WGPUSType_DeviceExtras});
  desc.nextInChain = chain.head();
  WGPULimits limits = copyOr(desc.requiredLimits, WGPU_LIMITS_INIT);
  Chain limitsChain(limits.nextInChain, {WGPUSType_NativeLimits});
  const auto* native = limitsChain.find<WGPUNativeLimits>(WGPUSType_NativeLimits);
  if (native && !limitsChain.find<WGPUSkuaBindingArrayLimits>(WGPUSType_SkuaBindingArrayLimits)) {
    limitsChain.add(
        WGPUSkuaBindingArrayLimits{{nullptr, WGPUSType_SkuaBindingArrayLimits},
                                   native->maxBindingArrayElementsPerShaderStage,
                                   native->maxBindingArraySamplerElementsPerShaderStage});
  }
  limits.nextInChain = limitsChain.head();
  desc.requiredLimits = &limits;
  if (adapter) {
    desc.deviceLostCallbackInfo = onlyRealLoss(desc.deviceLostCallbackInfo);
  }
  const std::span features(desc.requiredFeatures,
                           desc.requiredFeatures ? desc.requiredFeatureCount : 0);
  const auto isOffered = [&](WGPUFeatureName each) { return wgpuAdapterHasFeature(adapter, each); };
  if (!std::all_of(features.begin(), features.end(), isOffered)) {
    info = namingUnsupported(info);
  }
  return requestDevice(adapter, desc, countedAtOnce<wgpuDeviceRelease>(info));
}

// ---- What Vulkan on its own has no answer to ----

WGPUBool wgpuDeviceStartGraphicsDebuggerCapture(WGPUDevice) { return false; }
void wgpuDeviceStopGraphicsDebuggerCapture(WGPUDevice) {}
void* wgpuDeviceGetNativeMetalDevice(WGPUDevice) { return nullptr; }
void* wgpuQueueGetNativeMetalCommandQueue(WGPUQueue) { return nullptr; }
void* wgpuTextureGetNativeMetalTexture(WGPUTexture) { return nullptr; }
