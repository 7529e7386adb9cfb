#include "device/lost_future.h"

#include "device/device.h"

namespace skua {

LostFuture::LostFuture(const WGPUDeviceLostCallbackInfo& info)
    : CallbackFuture(FutureKind::Lost, info) {}

void LostFuture::setDevice(Device* device) noexcept {
  const Lock lock(mutex_);
  device_ = device;
}

void LostFuture::setCause(WGPUDeviceLostReason reason, std::string_view message) noexcept {
  const Lock lock(mutex_);
  reason_ = reason;
  try {
    message_ = message;
  } catch (const std::bad_alloc&) {
    message_ = "out of memory";  // Short enough to need no allocation.
  }
}

void LostFuture::deliver(bool cancelled) noexcept {
  Lock lock(mutex_);
  const Ref<Device> device = device_;
  const WGPUDeviceLostReason reason = reason_;
  const std::string message = std::move(message_);
  lock.unlock();

  WGPUDevice handle = toApi(device.get());
  if (cancelled) {
    // This callback is where applications free what their error callback uses.
    if (device && callback_) {
      device->errors().close();
    }
    callback_(&handle, WGPUDeviceLostReason_CallbackCancelled, kCancelledMessage);
  } else if (callback_) {
    callback_(&handle, reason, toApi(message));
  } else if (reason == WGPUDeviceLostReason_Unknown) {
    log(LogLevel::Error, "the device is lost: {}", message);
  }
}

}  // namespace skua
