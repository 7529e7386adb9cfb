// When callbacks run. wgpu-native ignores their mode: those that wait for the GPU run inside a poll
// or a submit, on that thread, and all others inside the call that asks. Programs count on both.

#include <wgpu.h>

#include "common/core.h"
#include "queue/queue.h"
#include "resources/buffer.h"

SKUA_WRAPS(wgpuQueueSubmit);
SKUA_WRAPS(wgpuQueueOnSubmittedWorkDone);
SKUA_WRAPS(wgpuBufferMapAsync);
SKUA_WRAPS(wgpuBufferUnmap);
SKUA_WRAPS(wgpuBufferDestroy);
SKUA_WRAPS(wgpuDevicePopErrorScope);
SKUA_WRAPS(wgpuShaderModuleGetCompilationInfo);

using namespace skua;
using namespace skua::compat;

namespace {

// An aborted map's callback runs before the call that aborts it returns.
void endMapping(void (*end)(WGPUBuffer), WGPUBuffer buffer) {
  const bool isPending = buffer && wgpuBufferGetMapState(buffer) == WGPUBufferMapState_Pending;
  end(buffer);
  if (isPending) {
    processEvents(fromApi(buffer)->device());
  }
}

}  // namespace

WGPUBool wgpuDevicePoll(WGPUDevice device, WGPUBool wait, const WGPUSubmissionIndex* index) {
  auto isEmpty = capi::logging(device, __func__, [&](Device& self) -> Result<bool> {
    const Ref<Device> keepAlive = &self;  // A callback may release it.
    Queue& queue = Queue::of(self);
    if (wait) {
      const Serial serial = std::min(capi::orDefaults(index, UINT64_MAX), queue.latestSerial());
      WGPUFutureWaitInfo done{queue.onSerialDone(serial, {.mode = WGPUCallbackMode_WaitAnyOnly})};
      TRY(self.adapter().instance().waitAny(1, &done, kForever));
    }
    self.timeline().poll();
    processEvents(self);
    return self.isLost() || self.timeline().completed() >= queue.lastSubmittedSerial();
  });
  return isEmpty && *isEmpty;
}

WGPUSubmissionIndex wgpuQueueSubmitForIndex(WGPUQueue queue, size_t commandCount,
                                            const WGPUCommandBuffer* commands) {
  const Ref<Queue> self = fromApi(queue);
  core_wgpuQueueSubmit(queue, commandCount, commands);
  if (!self) {
    return 0;
  }
  const Serial serial = self->lastSubmittedSerial();
  processEvents(self->device());
  return serial;
}

void wgpuQueueSubmit(WGPUQueue queue, size_t commandCount, const WGPUCommandBuffer* commands) {
  wgpuQueueSubmitForIndex(queue, commandCount, commands);
}

WGPUFuture wgpuQueueOnSubmittedWorkDone(WGPUQueue queue, WGPUQueueWorkDoneCallbackInfo info) {
  info.mode = WGPUCallbackMode_AllowProcessEvents;
  return core_wgpuQueueOnSubmittedWorkDone(queue, info);
}

WGPUFuture wgpuBufferMapAsync(WGPUBuffer buffer, WGPUMapMode mode, size_t offset, size_t size,
                              WGPUBufferMapCallbackInfo info) {
  info.mode = WGPUCallbackMode_AllowProcessEvents;
  return core_wgpuBufferMapAsync(buffer, mode, offset, size, info);
}

void wgpuBufferUnmap(WGPUBuffer buffer) { endMapping(core_wgpuBufferUnmap, buffer); }
void wgpuBufferDestroy(WGPUBuffer buffer) { endMapping(core_wgpuBufferDestroy, buffer); }

WGPUFuture wgpuDevicePopErrorScope(WGPUDevice device, WGPUPopErrorScopeCallbackInfo info) {
  info.mode = WGPUCallbackMode_AllowSpontaneous;
  return core_wgpuDevicePopErrorScope(device, info);
}

WGPUFuture wgpuShaderModuleGetCompilationInfo(WGPUShaderModule module,
                                              WGPUCompilationInfoCallbackInfo info) {
  info.mode = WGPUCallbackMode_AllowSpontaneous;
  return core_wgpuShaderModuleGetCompilationInfo(module, info);
}
