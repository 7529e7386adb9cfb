#include <skua/skua.h>
#include <stdio.h>

#include "setup.h"

static WGPUStringView named(const char* name) { return (WGPUStringView){name, WGPU_STRLEN}; }

static void print(WGPUPopErrorScopeStatus status, WGPUErrorType type, WGPUStringView message,
                  void* unused1, void* unused2) {
  printf("%.*s\n", (int)message.length, message.data);
}

int main(void) {
  WGPUDevice device = createDevice(createInstance(WGPUInstanceFeatureName_TimedWaitAny));
  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(
      device, &(WGPUCommandEncoderDescriptor){.label = named("frame")});
  wgpuCommandEncoderPushDebugGroup(encoder, named("update"));
  WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(
      encoder, &(WGPUComputePassDescriptor){.label = named("physics")});
  wgpuComputePassEncoderPushDebugGroup(pass, named("solver"));
  wgpuComputePassEncoderPushDebugGroup(pass, named("cloth"));
  wgpuComputePassEncoderDispatchWorkgroups(pass, 64, 1, 1);
  wgpuComputePassEncoderEnd(pass);

  wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
  wgpuCommandEncoderFinish(encoder, NULL);
  wgpuDevicePopErrorScope(device,
                          (WGPUPopErrorScopeCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                          .callback = print});
  wgpuDeviceRelease(device);
}
