// The exported functions of instances, and those that need no object.

#include <algorithm>

#include "capi/entry.h"
#include "surface/surface.h"

using namespace skua;
using namespace skua::capi;

namespace {

template <typename Feature>
bool contains(std::span<const Feature> features, Feature feature) {
  return std::find(features.begin(), features.end(), feature) != features.end();
}

}  // namespace

WGPUInstance wgpuCreateInstance(const WGPUInstanceDescriptor* descriptor) {
  dropLogSinkIfUnloaded();
  trace::start();
  return toApi(*logging(__func__, [&] { return Instance::create(orDefaults(descriptor, {})); }));
}

void wgpuGetInstanceFeatures(WGPUSupportedInstanceFeatures* features) {
  (void)logging(__func__, [&] { return fillList(features, Instance::supportedFeatures()); });
}

WGPUBool wgpuHasInstanceFeature(WGPUInstanceFeatureName feature) {
  return contains(Instance::supportedFeatures(), feature);
}

WGPUStatus wgpuGetInstanceLimits(WGPUInstanceLimits* limits) {
  return toStatus(logging(__func__, [&]() -> Result<> {
    REQUIRE(limits, "limits is null");
    TRY(validateChain(*limits));
    limits->timedWaitAnyMaxCount = Instance::kMaxTimedWaitCount;
    return {};
  }));
}

void wgpuSupportedInstanceFeaturesFreeMembers(WGPUSupportedInstanceFeatures list) {
  delete[] list.features;
}

void wgpuSupportedWGSLLanguageFeaturesFreeMembers(WGPUSupportedWGSLLanguageFeatures list) {
  delete[] list.features;
}

void wgpuInstanceAddRef(WGPUInstance instance) {
  query(instance, __func__, [](Instance& self) { self.addExternalRef(); });
}

void wgpuInstanceRelease(WGPUInstance instance) {
  query(instance, __func__, [](Instance& self) { self.releaseExternal(); });
}

void wgpuInstanceGetWGSLLanguageFeatures(WGPUInstance,
                                         WGPUSupportedWGSLLanguageFeatures* features) {
  (void)logging(__func__, [&] { return fillList(features, Instance::wgslLanguageFeatures()); });
}

WGPUBool wgpuInstanceHasWGSLLanguageFeature(WGPUInstance, WGPUWGSLLanguageFeatureName feature) {
  return contains(Instance::wgslLanguageFeatures(), feature);
}

WGPUFuture wgpuInstanceRequestAdapter(WGPUInstance instance,
                                      const WGPURequestAdapterOptions* options,
                                      WGPURequestAdapterCallbackInfo info) {
  return startFuture(
      instance, __func__, info,
      [&](Instance& self) {
        return self.requestAdapter(orDefaults(options, {}), info, &Surface::validateDevice);
      },
      [](auto callback, auto message) {
        callback(WGPURequestAdapterStatus_Error, nullptr, message);
      });
}

// In these, a callback may release the instance.

void wgpuInstanceProcessEvents(WGPUInstance instance) {
  query(instance, __func__,
        [](Instance& self) { Ref<Instance>(&self)->futures().processEvents(); });
}

WGPUWaitStatus wgpuInstanceWaitAny(WGPUInstance instance, size_t futureCount,
                                   WGPUFutureWaitInfo* futures, uint64_t timeoutNS) {
  auto status = logging(instance, __func__, [&](Instance& self) {
    return Ref<Instance>(&self)->waitAny(futureCount, futures, timeoutNS);
  });
  return status ? *status : WGPUWaitStatus_Error;
}

WGPUStatus wgpuInstanceSkuaCompleteUserFuture(WGPUInstance instance, WGPUFuture future) {
  return toStatus(logging(instance, __func__, [&](Instance& self) -> Result<> {
    REQUIRE(Ref<Instance>(&self)->futures().completeUserFuture(future),
            "the future {} is no user future of this instance that is still to be completed",
            future.id);
    return {};
  }));
}

WGPUFuture wgpuInstanceSkuaCreateUserFuture(WGPUInstance instance,
                                            WGPUSkuaUserFutureCallbackInfo info) {
  return startFuture(
      instance, __func__, info, [&](Instance& self) { return self.createUserFuture(info); },
      [](auto callback, auto message) {
        callback(WGPUSkuaUserFutureStatus_CallbackCancelled, message);
      });
}

uint64_t wgpuInstanceSkuaAddWakeCallback(WGPUInstance instance, WGPUSkuaWakeCallback callback,
                                         void* userdata1, void* userdata2) {
  auto id = logging(instance, __func__, [&](Instance& self) -> Result<uint64_t> {
    REQUIRE(callback, "callback is null");
    REQUIRE(!isExitingAlone(), "{}", kExitingAlone);
    return Ref<Instance>(&self)->futures().addWakeCallback({callback, userdata1, userdata2});
  });
  return id ? *id : 0;
}

WGPUStatus wgpuInstanceSkuaRemoveWakeCallback(WGPUInstance instance, uint64_t id) {
  return toStatus(logging(instance, __func__, [&](Instance& self) -> Result<> {
    REQUIRE(!isExitingAlone(), "{}", kExitingAlone);
    REQUIRE(self.futures().removeWakeCallback(id),
            "this instance has no wake callback with the id {}", id);
    return {};
  }));
}

int wgpuInstanceSkuaGetEventFD(WGPUInstance instance) {
  Instance* self = objectOf(instance, __func__);
  return self ? self->futures().eventDescriptor() : -1;
}
