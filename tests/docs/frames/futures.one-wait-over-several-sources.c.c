#include <skua/skua.h>

#include "setup.h"

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_SkuaMixedWaitAny);
  WGPUDevice device = createDevice(instance);
  WGPUDevice second = createDevice(instance);
  WGPUQueue firstQueue = wgpuDeviceGetQueue(device);
  WGPUQueue secondQueue = wgpuDeviceGetQueue(second);
  WGPUComputePipelineDescriptor descriptor = WGPU_COMPUTE_PIPELINE_DESCRIPTOR_INIT;
  descriptor.compute.module = createShader(device, "@compute @workgroup_size(1) fn main() {}");
  const WGPUQueueWorkDoneCallbackInfo done = {NULL, WGPUCallbackMode_WaitAnyOnly, onWorkDone};
  const WGPUCreateComputePipelineAsyncCallbackInfo compiled = {NULL, WGPUCallbackMode_WaitAnyOnly};
#include "sample"
  require(any[0].completed && any[1].completed, "the idle queues are not done");
  wgpuDeviceRelease(second);
  wgpuDeviceRelease(device);
}
