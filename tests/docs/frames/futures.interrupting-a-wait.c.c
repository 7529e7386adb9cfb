/* The sample's two threads are one here, so the work ends the first wait. */

#include <skua/skua.h>

#include "setup.h"

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUDevice device = createDevice(instance);
  const WGPUFuture work = workDone(wgpuDeviceGetQueue(device));
#include "sample"
  require(any[0].completed && !any[1].completed, "the wrong future ended the wait");
  wgpuInstanceWaitAny(instance, 1, &any[1], 0);
  require(any[1].completed, "the user future is not complete");
  wgpuDeviceRelease(device);
}
