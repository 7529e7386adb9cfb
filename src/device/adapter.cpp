#include "device/adapter.h"

#include "base/undo.h"
#include "device/device.h"
#include "device/leaks.h"
#include "device/lost_future.h"
#include "device/settings.h"

namespace skua {
namespace {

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
    TRY_ASSIGN(const Device::Settings settings, resolveSettings(*this, desc));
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
