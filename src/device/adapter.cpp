#include "device/adapter.h"

#include "base/environment.h"
#include "base/undo.h"
#include "device/device.h"
#include "device/leaks.h"
#include "device/lost_future.h"
#include "device/report_settings.h"

namespace skua {
namespace {

Result<Device::CacheSettings> resolveCache(const WGPUDeviceDescriptor& desc) {
  WGPUSkuaPipelineCacheOptions disk = WGPU_SKUA_PIPELINE_CACHE_OPTIONS_INIT;
  disk.directory = toApi(environmentVariable("SKUA_CACHE_DIR"));
  if (const auto* given = findInChain<WGPUSkuaPipelineCacheOptions>(desc)) {
    disk = *given;
  }
  Device::CacheSettings settings{std::string(fromApi(disk.directory)), disk.maxBytes};
  if (const auto* given = findInChain<WGPUSkuaPipelineCacheCallbacks>(desc)) {
    TRY(validateChain(given->loadCallbackInfo));
    TRY(validateChain(given->storeCallbackInfo));
    settings.isolationKey = fromApi(given->isolationKey);
    settings.load = given->loadCallbackInfo;
    settings.store = given->storeCallbackInfo;
  }
  return settings;
}

Result<> validateArrayLimits(const WGPUSkuaBindingArrayLimits* required,
                             const vk::BindingArrayLimits& supported) {
  const auto validate = [](const char* name, uint32_t asked, uint32_t most) -> Result<> {
    REQUIRE(asked == WGPU_LIMIT_U32_UNDEFINED || asked <= most,
            "the required {} of {} is beyond the adapter's {}", name, asked, most);
    return {};
  };
  if (!required) return {};
  TRY(validate("maxBindingArrayResources", required->maxBindingArrayResources,
               supported.resources));
  return validate("maxBindingArraySamplers", required->maxBindingArraySamplers, supported.samplers);
}

Result<Device::Settings> resolve(const Adapter& adapter, const WGPUDeviceDescriptor& desc) {
  TRY(validateChain(desc));
  TRY_ASSIGN(const WGPUSkuaShaderCheck omittedChecks,
             omittedChecksOf(findInChain<WGPUSkuaShaderCheckOptions>(desc)));
  TRY(validateChain(desc.defaultQueue));
  REQUIRE_ARRAY(desc.requiredFeatures, desc.requiredFeatureCount);
  vk::FeatureSet features;
  for (const auto feature : std::span(desc.requiredFeatures, desc.requiredFeatureCount)) {
    REQUIRE(adapter.features().has(feature), "the adapter {} lacks the feature {} ({:#x})",
            adapter.physical().name, feature, static_cast<uint32_t>(feature));
    features.add(feature);
  }
  if (desc.requiredLimits) {
    TRY(validateChain(*desc.requiredLimits));
    TRY(validateArrayLimits(findInChain<WGPUSkuaBindingArrayLimits>(*desc.requiredLimits),
                            adapter.physical().bindingArrayLimits));
  }
  TRY_ASSIGN(const WGPULimits limits,
             vk::resolveLimits(desc.requiredLimits, adapter.limits(),
                               adapter.instance().allows(WGPUSkuaLenience_LimitsBelowDefaults)));
  TRY_ASSIGN(Device::CacheSettings cache, resolveCache(desc));
  TRY_ASSIGN(auto extensions, vulkanExtensionsOf(findInChain<WGPUSkuaVulkanExtensions>(desc)));
  TRY_ASSIGN(const WGPUSkuaShaderReportOptions reports, resolveReports(desc));
  return Device::Settings{features.withImplied(), limits, std::move(cache), omittedChecks,
                          std::move(extensions),  reports};
}

// The outcome of a request. A device that nobody receives is released.
class DeviceRequest final : public CallbackFuture<WGPURequestDeviceCallbackInfo> {
 public:
  explicit DeviceRequest(const WGPURequestDeviceCallbackInfo& info)
      : CallbackFuture(FutureKind::Cpu, info) {}

  // Before the future completes.
  Result<Device*> outcome = nullptr;

 private:
  void deliver(bool cancelled) noexcept override {
    if (cancelled) {
      callback_(WGPURequestDeviceStatus_CallbackCancelled, nullptr, kCancelledMessage);
    } else if (!outcome) {
      callback_(WGPURequestDeviceStatus_Error, nullptr, toApi(outcome.error().message()));
    } else if (callback_) {
      noteAddRef(**outcome);
      callback_(WGPURequestDeviceStatus_Success, toApi(*outcome), WGPUStringView{});
    }
    if (outcome && (cancelled || !callback_)) {
      (*outcome)->releaseExternal();
    }
  }
};

}  // namespace

Result<WGPUSkuaShaderCheck> omittedChecksOf(const WGPUSkuaShaderCheckOptions* options) {
  const WGPUSkuaShaderCheck omitted = options ? options->omitted : WGPUSkuaShaderCheck_None;
  REQUIRE(!(omitted & ~kAllSkuaShaderCheck), "the omitted checks {:#x} have unknown bits", omitted);
  return omitted;
}

WGPUFuture Adapter::requestDevice(const WGPUDeviceDescriptor& desc,
                                  const WGPURequestDeviceCallbackInfo& info,
                                  QueueFactory makeQueue) {
  FutureTable& futures = instance_->futures();
  // With no memory even for the futures, the lost callback is still owed its one call.
  Undo callLostNow([&] {
    WGPUDevice none = nullptr;
    const Callback callback(desc.deviceLostCallbackInfo);
    callback(&none, WGPUDeviceLostReason_FailedCreation, toApi(Error::outOfHostMemory().message()));
  });
  const auto request = makeRef<DeviceRequest>(info);
  const auto lost = makeRef<LostFuture>(desc.deviceLostCallbackInfo);
  futures.add(lost);
  callLostNow.dismiss();

  request->outcome = catchingOutOfMemory([&]() -> Result<Device*> {
    TRY_ASSIGN(const Device::Settings settings, resolve(*this, desc));
    const bool isReusable = instance_->has(WGPUInstanceFeatureName_MultipleDevicesPerAdapter);
    REQUIRE(!(isReusable ? consumed_.load() : consumed_.exchange(true)),
            "the adapter has made a device already; request another adapter, or enable the "
            "instance feature MultipleDevicesPerAdapter");
    return Device::create(*this, desc, settings, lost, makeQueue);
  });
  if (!request->outcome) {
    lost->setCause(WGPUDeviceLostReason_FailedCreation, request->outcome.error().message());
  }

  const bool failed = !request->outcome;
  Result<WGPUFuture> handle =
      catchingOutOfMemory([&]() -> Result<WGPUFuture> { return futures.addComplete(request); });
  if (failed) {
    futures.complete(*lost);
  } else if (!handle) {
    (*request->outcome)->releaseExternal();
  }
  if (!handle) {
    throw std::bad_alloc();
  }
  return *handle;
}

}  // namespace skua
