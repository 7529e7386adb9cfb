#include <skua/skua.h>

#include "setup.h"

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUAdapter adapter = requestAdapter(instance, NULL);
#include "sample"
  WGPUDevice device = NULL;
  const WGPURequestDeviceCallbackInfo gotDevice = {NULL, WGPUCallbackMode_WaitAnyOnly, onDevice,
                                                   &device, NULL};
  await(instance, wgpuAdapterRequestDevice(adapter, &descriptor, gotDevice));
  require(wgpuDeviceHasFeature(device, feature) == (list.configCount != 0),
          "the feature and the list disagree");
  wgpuDeviceRelease(device);
}
