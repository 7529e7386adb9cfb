// When callbacks run. wgpu-native ignores their mode: those that wait for the GPU run inside a poll
// or a submit, on that thread, and all others inside the call that asks. Programs count on both.

#include <wgpu.h>

#include "common/layer.h"

using namespace skua;
using namespace skua::compat;

namespace {

// An aborted map's callback runs before the call that aborts it returns.
void endMapping(void (*end)(WGPUBuffer), WGPUBuffer buffer) {
  const bool isPending = buffer && wgpuBufferGetMapState(buffer) == WGPUBufferMapState_Pending;
  end(buffer);
  if (isPending) {
    processEvents(core::deviceOf(buffer));
  }
}

}  // namespace

WGPUBool wgpuDevicePoll(WGPUDevice device, WGPUBool wait, const WGPUSubmissionIndex* index) {
  const uint64_t awaited = index ? *index : UINT64_MAX;
  return core::poll(device, __func__, wait ? &awaited : nullptr);
}

WGPUSubmissionIndex wgpuQueueSubmitForIndex(WGPUQueue queue, size_t commandCount,
                                            const WGPUCommandBuffer* commands) {
  WGPUDevice device = queue ? core::deviceOf(queue) : nullptr;
  const core::Kept kept(device);  // A callback may release the queue.
  core::submitNumbered(queue, commandCount, commands);
  if (!queue) {
    return 0;
  }
  const WGPUSubmissionIndex index = core::lastSubmission(queue);
  processEvents(device);
  return index;
}

void wgpuQueueSubmit(WGPUQueue queue, size_t commandCount, const WGPUCommandBuffer* commands) {
  wgpuQueueSubmitForIndex(queue, commandCount, commands);
}

WGPUFuture wgpuQueueOnSubmittedWorkDone(WGPUQueue queue, WGPUQueueWorkDoneCallbackInfo info) {
  info.mode = WGPUCallbackMode_AllowProcessEvents;
  return core::wgpuQueueOnSubmittedWorkDone(queue, info);
}

WGPUFuture wgpuBufferMapAsync(WGPUBuffer buffer, WGPUMapMode mode, size_t offset, size_t size,
                              WGPUBufferMapCallbackInfo info) {
  info.mode = WGPUCallbackMode_AllowProcessEvents;
  return core::wgpuBufferMapAsync(buffer, mode, offset, size, info);
}

void wgpuBufferUnmap(WGPUBuffer buffer) { endMapping(core::wgpuBufferUnmap, buffer); }
void wgpuBufferDestroy(WGPUBuffer buffer) { endMapping(core::wgpuBufferDestroy, buffer); }

WGPUFuture wgpuDevicePopErrorScope(WGPUDevice device, WGPUPopErrorScopeCallbackInfo info) {
  info.mode = WGPUCallbackMode_AllowSpontaneous;
  return core::wgpuDevicePopErrorScope(device, info);
}

WGPUFuture wgpuShaderModuleGetCompilationInfo(WGPUShaderModule module,
                                              WGPUCompilationInfoCallbackInfo info) {
  info.mode = WGPUCallbackMode_AllowSpontaneous;
  return core::wgpuShaderModuleGetCompilationInfo(module, info);
}
