#include "reliability/witness.h"

#include <skua/skua.h>

#include <algorithm>

#include "support/waiting.h"

namespace skua::test {

void Witness::readTheLog() {
  readsTheLog_ = true;
  const auto onLine = [](WGPUSkuaLogLevel level, WGPUStringView message, void* self, void*) {
    if (level == WGPUSkuaLogLevel_Error) static_cast<Witness*>(self)->complain(text(message));
  };
  wgpuSkuaSetLogCallback(onLine, this, nullptr);
}

Witness::~Witness() {
  releaseResults();
  if (readsTheLog_) wgpuSkuaSetLogCallback(nullptr, nullptr, nullptr);
}

Witness::Call& Witness::newCall() {
  Call& call = calls_.at(callCount_++);
  call.witness = this;
  return call;
}

bool Witness::await(WGPUInstance instance, Call& call) {
  // A wait can itself run out of memory, and then the callback is still to come.
  WGPUFutureWaitInfo info{call.future};
  return call.future.id != 0 &&
         wgpuInstanceWaitAny(instance, 1, &info, kPatienceNs) == WGPUWaitStatus_Success &&
         call.succeeded;
}

WGPUDeviceDescriptor Witness::deviceDescriptor() {
  const auto onError = [](const WGPUDevice*, WGPUErrorType, WGPUStringView message, void* self,
                          void*) { static_cast<Witness*>(self)->complain(text(message)); };
  return {.deviceLostCallbackInfo =
              newCall().info<WGPUDeviceLostCallbackInfo>(WGPUCallbackMode_AllowSpontaneous),
          .uncapturedErrorCallbackInfo = {nullptr, onError, this}};
}

void Witness::complain(std::string_view message) {
  emptyComplaints_ += message.empty();
  if (complaints_++ == 0) message.copy(firstComplaint_.data(), firstComplaint_.size() - 1);
}

int Witness::unsettledCalls() const {
  return static_cast<int>(std::count_if(calls_.begin(), calls_.begin() + callCount_,
                                        [](const Call& call) { return call.callbacks == 0; }));
}

int Witness::repeatedCallbacks() const {
  return static_cast<int>(std::count_if(calls_.begin(), calls_.end(),
                                        [](const Call& call) { return call.callbacks > 1; }));
}

void Witness::releaseResults() {
  for (Call& call : calls_) {
    call.computePipeline.reset();
    call.renderPipeline.reset();
    call.device.reset();
    call.adapter.reset();
  }
}

void Witness::note(Call& call, const WGPUCompilationInfo* info) {
  // Programs read this without looking at the status.
  if (!info) ++call.witness->emptyComplaints_;
  if (!call.succeeded) call.witness->complain("there is no compilation info");
}

void Witness::note(Call& call, WGPUStringView message) {
  if (!call.succeeded) call.witness->complain(text(message));
}

}  // namespace skua::test
