// The future of wgpuQueueOnSubmittedWorkDone. Programs make these by the thousand.

#pragma once

#include "device/device.h"

namespace skua {

class WorkDoneFuture final : public CallbackFuture<WGPUQueueWorkDoneCallbackInfo> {
 public:
  static void* operator new(size_t size) { return takeBlock(size); }
  static void operator delete(void* block, size_t size) noexcept { giveBlock(block, size); }

  WorkDoneFuture(Device& device, const WGPUQueueWorkDoneCallbackInfo& info)
      : CallbackFuture(FutureKind::WorkDone, info, &device.timeline()) {
    device.blockDepot().requestSweep();
  }

 private:
  void deliver(bool cancelled) noexcept override {
    if (cancelled) {
      callback_(WGPUQueueWorkDoneStatus_CallbackCancelled, kCancelledMessage);
    } else {
      callback_(WGPUQueueWorkDoneStatus_Success, WGPUStringView{});
    }
  }
};

}  // namespace skua
