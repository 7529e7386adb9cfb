#include <poll.h>
#include <skua/skua.h>

#include "setup.h"

static int quit = 0;

static void onDone(WGPUQueueWorkDoneStatus status, WGPUStringView message, void* unused1,
                   void* unused2) {
  quit = 1;
}

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUDevice device = createDevice(instance);
  WGPUQueue queue = wgpuDeviceGetQueue(device);
  submit(queue, wgpuDeviceCreateCommandEncoder(device, NULL));
  wgpuQueueOnSubmittedWorkDone(
      queue, (WGPUQueueWorkDoneCallbackInfo){NULL, WGPUCallbackMode_AllowProcessEvents, onDone});
#include "sample"
  require(quit, "the callback did not run");
  wgpuDeviceRelease(device);
}
