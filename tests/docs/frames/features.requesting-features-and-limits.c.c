#include <skua/skua.h>

#include "setup.h"

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUAdapter adapter = requestAdapter(instance, NULL);
#include "sample"
  WGPUDevice device = requestDeviceWith(instance, adapter, descriptor);
  WGPULimits granted = WGPU_LIMITS_INIT;
  wgpuDeviceGetLimits(device, &granted);
  require(granted.maxBufferSize == limits.maxBufferSize, "the device lacks the adapter's limit");
  require(wgpuDeviceHasFeature(device, feature) == wgpuAdapterHasFeature(adapter, feature),
          "the device lacks the adapter's feature");
  wgpuDeviceRelease(device);
}
