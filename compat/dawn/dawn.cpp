// The layer of libwebgpu_dawn. Dawn follows the standard closely, so it needs only one lenience.

#include <dawn/webgpu.h>

#include <mutex>

#include "common/chain.h"
#include "common/features.h"

using namespace skua;
using namespace skua::compat;

std::span<const PeerFeature> compat::peerFeatures() {
  static constexpr PeerFeature kFeatures[] = {
      {WGPUFeatureName_ChromiumExperimentalTimestampQueryInsidePasses,
       WGPUFeatureName_TimestampQuery},
      {WGPUFeatureName_ImplicitDeviceSynchronization},
      {WGPUFeatureName_Unorm16TextureFormats, WGPUFeatureName_SkuaNorm16TextureFormats},
      {WGPUFeatureName_MultiDrawIndirect, WGPUFeatureName_SkuaMultiDrawIndirect},
      {WGPUFeatureName_ChromiumExperimentalSubgroupMatrix, WGPUFeatureName_SkuaSubgroupMatrix},
      {WGPUFeatureName_AtomicVec2uMinMax, WGPUFeatureName_SkuaAtomicVec2uMinMax}};
  return kFeatures;
}

std::span<const PeerLanguageFeature> compat::peerLanguageFeatures() {
  static constexpr PeerLanguageFeature kFeatures[] = {
      {WGPUWGSLLanguageFeatureName_BufferView, WGPUWGSLLanguageFeatureName_SkuaBufferView},
      {WGPUWGSLLanguageFeatureName_FragmentDepth, WGPUWGSLLanguageFeatureName_SkuaFragmentDepth},
      {WGPUWGSLLanguageFeatureName_SwizzleAssignment,
       WGPUWGSLLanguageFeatureName_SkuaSwizzleAssignment}};
  return kFeatures;
}

std::span<const WGPUFeatureName> compat::implicitFeatures() { return {}; }

// ---- Toggles ----

namespace {

WGPUSkuaShaderCheck checksNamed(const char* const* toggles, size_t count) {
  WGPUSkuaShaderCheck checks = WGPUSkuaShaderCheck_None;
  for (const char* toggle : std::span(toggles, toggles ? count : 0)) {
    const std::string_view name = toggle ? toggle : "";
    if (name == "disable_robustness") {
      checks |= WGPUSkuaShaderCheck_Robustness;
    } else if (name == "disable_workgroup_init") {
      checks |= WGPUSkuaShaderCheck_WorkgroupZeroing;
    } else {
      core::log(WGPUSkuaLogLevel_Info, {"the toggle ", name, " has no effect"});
    }
  }
  return checks;
}

}  // namespace

WGPUInstance wgpuCreateInstance(const WGPUInstanceDescriptor* descriptor) {
  WGPUInstanceDescriptor desc = copyOr(descriptor);
  Chain chain(desc.nextInChain, {WGPUSType_DawnTogglesDescriptor, WGPUSType_SkuaLenienceOptions});
  auto leniences = copyOr(chain.find<WGPUSkuaLenienceOptions>(WGPUSType_SkuaLenienceOptions),
                          WGPU_SKUA_LENIENCE_OPTIONS_INIT);
  leniences.allowed |= WGPUSkuaLenience_NegativeBitcast;
  chain.add(leniences);
  desc.nextInChain = chain.head();
  return core::wgpuCreateInstance(&desc);
}

WGPUFuture wgpuInstanceRequestAdapter(WGPUInstance instance, const WGPURequestAdapterOptions* given,
                                      WGPURequestAdapterCallbackInfo info) {
  WGPURequestAdapterOptions options = copyOr(given);
  Chain chain(options.nextInChain, {WGPUSType_DawnTogglesDescriptor});
  options.nextInChain = chain.head();
  return core::wgpuInstanceRequestAdapter(instance, &options, info);
}

WGPUFuture wgpuAdapterRequestDevice(WGPUAdapter adapter, const WGPUDeviceDescriptor* descriptor,
                                    WGPURequestDeviceCallbackInfo info) {
  WGPUDeviceDescriptor desc = copyOr(descriptor);
  Chain chain(desc.nextInChain, {WGPUSType_DawnTogglesDescriptor});
  if (const auto* toggles =
          chain.find<WGPUDawnTogglesDescriptor>(WGPUSType_DawnTogglesDescriptor)) {
    WGPUSkuaShaderCheckOptions checks = WGPU_SKUA_SHADER_CHECK_OPTIONS_INIT;
    checks.omitted = checksNamed(toggles->enabledToggles, toggles->enabledToggleCount) &
                     ~checksNamed(toggles->disabledToggles, toggles->disabledToggleCount);
    chain.add(checks);
  }
  desc.nextInChain = chain.head();
  return requestDevice(adapter, desc, info);
}

// ---- Logging ----

namespace {

// Held during the callback, so that it never runs after it has been replaced. The callback itself
// may replace it, or cause another line.
std::recursive_mutex loggerMutex;
WGPUDevice loggingDevice = nullptr;
WGPULoggingCallbackInfo logger{};

void passOnLine(WGPUSkuaLogLevel level, WGPUStringView message, void*, void*) {
  const std::lock_guard lock(loggerMutex);
  if (logger.callback) {
    const auto type = as<WGPULoggingType>(WGPULoggingType_Error + 1 - level);
    logger.callback(type, message, logger.userdata1, logger.userdata2);
  }
}

// The caller has the lock.
void setLogger(WGPUDevice device, const WGPULoggingCallbackInfo& info) {
  loggingDevice = device;
  logger = info;
  wgpuSkuaSetLogCallback(info.callback ? passOnLine : nullptr, nullptr, nullptr);
}

}  // namespace

void wgpuDeviceSetLoggingCallback(WGPUDevice device, WGPULoggingCallbackInfo info) {
  core::query(device, __func__, [&] {
    const std::lock_guard lock(loggerMutex);
    setLogger(device, info);
  });
}

void wgpuDeviceRelease(WGPUDevice device) {
  const core::KeptDevice kept(device);
  core::wgpuDeviceRelease(device);
  if (kept.isReleased()) {
    const std::lock_guard lock(loggerMutex);
    if (loggingDevice == device) {
      setLogger(nullptr, {});
    }
  }
}

// ---- Other additions ----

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

void wgpuDeviceTick(WGPUDevice device) {
  core::query(device, __func__, [&] { processEvents(device); });
}

void wgpuComputePassEncoderWriteTimestamp(WGPUComputePassEncoder pass, WGPUQuerySet querySet,
                                          uint32_t queryIndex) {
  wgpuComputePassEncoderSkuaWriteTimestamp(pass, querySet, queryIndex);
}

void wgpuRenderPassEncoderWriteTimestamp(WGPURenderPassEncoder pass, WGPUQuerySet querySet,
                                         uint32_t queryIndex) {
  wgpuRenderPassEncoderSkuaWriteTimestamp(pass, querySet, queryIndex);
}

void wgpuRenderPassEncoderMultiDrawIndirect(WGPURenderPassEncoder pass, WGPUBuffer buffer,
                                            uint64_t offset, uint32_t maxDrawCount,
                                            WGPUBuffer countBuffer, uint64_t countOffset) {
  wgpuRenderPassEncoderSkuaMultiDrawIndirect(pass, buffer, offset, maxDrawCount, countBuffer,
                                             countOffset);
}

void wgpuRenderPassEncoderMultiDrawIndexedIndirect(WGPURenderPassEncoder pass, WGPUBuffer buffer,
                                                   uint64_t offset, uint32_t maxDrawCount,
                                                   WGPUBuffer countBuffer, uint64_t countOffset) {
  wgpuRenderPassEncoderSkuaMultiDrawIndexedIndirect(pass, buffer, offset, maxDrawCount, countBuffer,
                                                    countOffset);
}
