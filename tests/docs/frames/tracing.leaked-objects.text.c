#include "setup.h"

int main(void) {
  setenv("SKUA_LOG", "debug", 1);
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUDevice device = createDevice(instance);
  createBuffer(device, "particles", 16, WGPUBufferUsage_Storage);
  for (int i = 0; i < 3; ++i) wgpuDeviceCreateSampler(device, NULL);
  wgpuDeviceRelease(device);
  wgpuInstanceRelease(instance);
}
