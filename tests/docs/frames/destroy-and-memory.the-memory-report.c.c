#include <inttypes.h>
#include <skua/skua.h>

#include "setup.h"

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUDevice device = createDevice(instance);
  createBuffer(device, "particles", 4096, WGPUBufferUsage_Storage);
#include "sample"
  require(report.liveBytes == 4096 && report.resourceCount == 1, "the report is wrong");
  wgpuDeviceRelease(device);
}
