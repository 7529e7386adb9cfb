#include <string.h>
#include <unistd.h>

#include "tests/docs/sharing_frame.h"

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUDevice device = createDeviceWith(instance, WGPUFeatureName_SkuaSharedMemoryOpaqueFD);
  WGPUDevice otherDevice = createDeviceWith(instance, WGPUFeatureName_SkuaSharedMemoryOpaqueFD);
  WGPUQueue queue = wgpuDeviceGetQueue(device);
#include "sample"
  require(strcmp(readStart(instance, otherDevice, same), "Hello, all!") == 0, "it did not arrive");
  wgpuDeviceRelease(otherDevice);
  wgpuDeviceRelease(device);
}
