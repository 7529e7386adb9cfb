// A device's lost future. It exists from the request on, since a failed request fires it too.

#pragma once

#include <string>

#include "base/mutex.h"
#include "device/handles.h"
#include "sync/future.h"

namespace skua {

class LostFuture final : public CallbackFuture<WGPUDeviceLostCallbackInfo> {
 public:
  explicit LostFuture(const WGPUDeviceLostCallbackInfo& info);

  // The device that the callback is shown: null before creation, and after the last release.
  void setDevice(Device* device) noexcept;

  // Before the future completes.
  void setCause(WGPUDeviceLostReason reason, std::string_view message) noexcept;

 private:
  void deliver(bool cancelled) noexcept override;

  Mutex mutex_{LockRank::Leaf};
  Device* device_ = nullptr;  // The application's reference keeps it alive.
  WGPUDeviceLostReason reason_ = WGPUDeviceLostReason_Unknown;
  std::string message_;
};

}  // namespace skua
