#include <glob.h>
#include <skua/skua.h>

#include "setup.h"

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUDeviceDescriptor deviceDescriptor = WGPU_DEVICE_DESCRIPTOR_INIT;
#include "sample"
  WGPUDevice device = NULL;
  const WGPURequestDeviceCallbackInfo got = {NULL, WGPUCallbackMode_WaitAnyOnly, onDevice, &device};
  await(instance, wgpuAdapterRequestDevice(requestAdapter(instance, NULL), &deviceDescriptor, got));
  WGPUComputePipelineDescriptor descriptor = WGPU_COMPUTE_PIPELINE_DESCRIPTOR_INIT;
  descriptor.compute.module = createShader(device, "@compute @workgroup_size(1) fn main() {}");
  wgpuDeviceCreateComputePipeline(device, &descriptor);
  wgpuDeviceRelease(device);

  glob_t files;
  require(glob("pipeline-cache/*.skua-pipeline", 0, NULL, &files) == 0, "nothing was stored");
}
