// The library, instances, adapters and devices, as wgpu-native has them.

#include <wgpu.h>

#include <algorithm>
#include <utility>

#include "common/chain.h"
#include "common/features.h"
#include "wgpu-native/report.h"

using namespace skua;
using namespace skua::compat;

std::span<const PeerFeature> compat::peerFeatures() {
  static constexpr PeerFeature kFeatures[] = {
      {WGPUNativeFeature_Immediates},
      {WGPUNativeFeature_MultiDrawIndirectCount, WGPUFeatureName_SkuaMultiDrawIndirect},
      {WGPUNativeFeature_PipelineStatisticsQuery, WGPUFeatureName_SkuaPipelineStatistics},
      {WGPUNativeFeature_TextureFormat16bitNorm, WGPUFeatureName_SkuaNorm16TextureFormats},
      {WGPUNativeFeature_AddressModeClampToZero},
      {WGPUNativeFeature_AddressModeClampToBorder},
      {WGPUNativeFeature_VertexWritableStorage, WGPUFeatureName_SkuaVertexWritableStorage},
      {WGPUNativeFeature_MappablePrimaryBuffers, WGPUFeatureName_SkuaExtendedMapUsages},
      {WGPUNativeFeature_TextureAdapterSpecificFormatFeatures,
       WGPUFeatureName_SkuaAdapterFormatAbilities},
      {WGPUNativeFeature_MultisampleArray, WGPUFeatureName_SkuaMultisampleArrays},
      {WGPUNativeFeature_Subgroup, WGPUFeatureName_Subgroups},
      {WGPUNativeFeature_SubgroupVertex, WGPUFeatureName_SkuaVertexSubgroups},
      {WGPUNativeFeature_SubgroupBarrier, WGPUFeatureName_SkuaSubgroupBarrier},
      {WGPUNativeFeature_ShaderEarlyDepthTest, WGPUFeatureName_SkuaEarlyDepthTest},
      {WGPUNativeFeature_ShaderDrawIndex, WGPUFeatureName_SkuaDrawIndex},
      {WGPUNativeFeature_ShaderBarycentrics, WGPUFeatureName_SkuaBarycentrics},
      {WGPUNativeFeature_ShaderPerVertex, WGPUFeatureName_SkuaPerVertexInputs},
      {WGPUNativeFeature_ConservativeRasterization, WGPUFeatureName_SkuaConservativeRasterization},
      {WGPUNativeFeature_Multiview, WGPUFeatureName_SkuaMultiview},
      {WGPUNativeFeature_SelectiveMultiview, WGPUFeatureName_SkuaMultiview},
      {WGPUNativeFeature_MemoryDecorationCoherent, WGPUFeatureName_SkuaCoherentStorage},
      {WGPUNativeFeature_MemoryDecorationVolatile, WGPUFeatureName_SkuaVolatileStorage},
      {WGPUNativeFeature_PolygonModeLine, WGPUFeatureName_SkuaPolygonModes},
      {WGPUNativeFeature_PolygonModePoint, WGPUFeatureName_SkuaPolygonModes},
      {WGPUNativeFeature_ClearTexture},
      {WGPUNativeFeature_ShaderF64, WGPUFeatureName_SkuaShaderF64},
      {WGPUNativeFeature_ShaderInt64, WGPUFeatureName_SkuaShaderInt64},
      {WGPUNativeFeature_ShaderFloat32Atomic, WGPUFeatureName_SkuaShaderFloat32Atomic},
      {WGPUNativeFeature_ShaderInt64AtomicMinMax, WGPUFeatureName_SkuaShaderInt64AtomicMinMax},
      {WGPUNativeFeature_ShaderInt64AtomicAllOps, WGPUFeatureName_SkuaShaderInt64AtomicAllOps},
      {WGPUNativeFeature_TextureAtomic, WGPUFeatureName_SkuaTextureAtomic},
      {WGPUNativeFeature_TextureBindingArray, WGPUFeatureName_SkuaBindingArrays},
      {.name = WGPUNativeFeature_BufferBindingArray,
       .needs = WGPUFeatureName_SkuaBindingArrays,
       .brings = WGPUFeatureName_SkuaUniformBufferBindingArrays},
      {WGPUNativeFeature_StorageResourceBindingArray, WGPUFeatureName_SkuaBindingArrays},
      {WGPUNativeFeature_PartiallyBoundBindingArray, WGPUFeatureName_SkuaBindingArrays},
      {WGPUNativeFeature_SampledTextureAndStorageBufferArrayNonUniformIndexing,
       WGPUFeatureName_SkuaBindingArrays},
      {WGPUNativeFeature_StorageTextureArrayNonUniformIndexing, WGPUFeatureName_SkuaBindingArrays},
      {WGPUNativeFeature_TimestampQueryInsideEncoders, WGPUFeatureName_TimestampQuery},
      {WGPUNativeFeature_TimestampQueryInsidePasses, WGPUFeatureName_TimestampQuery}};
  return kFeatures;
}

std::span<const PeerLanguageFeature> compat::peerLanguageFeatures() { return {}; }

// Multi-draws without a count buffer need no feature there. Programs such as wgpu-py make their
// devices out of the user's sight, and can ask only for what wgpu-native has, so sharing is on too.
std::span<const WGPUFeatureName> compat::implicitFeatures() {
  static constexpr WGPUFeatureName kFeatures[] = {
      WGPUFeatureName_SkuaMultiDrawIndirect, WGPUFeatureName_SkuaSharedMemoryFD,
      WGPUFeatureName_SkuaHostMemory, WGPUFeatureName_SkuaSharedFenceOpaqueFD,
      WGPUFeatureName_SkuaSharedFenceSyncFD};
  return kFeatures;
}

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

// ---- Instances ----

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

// ---- Adapters and devices ----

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

// The core sees the application's chain with the native limits taken out for a moment.
template <typename Handle>
WGPUStatus getLimits(WGPUStatus (*get)(Handle, WGPULimits*), Handle handle, WGPULimits* limits) {
  constexpr uint32_t kMaxNonSamplerBindings = 1'000'000;
  WGPUChainedStruct** link = limits ? &limits->nextInChain : nullptr;
  if (link && *link && (*link)->sType != as<WGPUSType>(WGPUSType_NativeLimits)) {
    link = &(*link)->next;  // Past the one standard extension.
  }
  if (!link || !*link || (*link)->sType != as<WGPUSType>(WGPUSType_NativeLimits)) {
    return get(handle, limits);
  }
  auto* native = reinterpret_cast<WGPUNativeLimits*>(std::exchange(*link, (*link)->next));
  const WGPUStatus status = get(handle, limits);
  *native = {native->chain, kMaxNonSamplerBindings, 0, 0, 0};
  WGPUSkuaBindingArrayLimits arrays = WGPU_SKUA_BINDING_ARRAY_LIMITS_INIT;
  if (WGPULimits more{&arrays.chain};
      status == WGPUStatus_Success && get(handle, &more) == status) {
    native->maxBindingArrayElementsPerShaderStage = arrays.maxBindingArrayResources;
    native->maxBindingArraySamplerElementsPerShaderStage = arrays.maxBindingArraySamplers;
  }
  *link = &native->chain;
  native->maxMultiviewViewCount = status == WGPUStatus_Success ? maxViewCountOf(handle) : 0;
  return status;
}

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
