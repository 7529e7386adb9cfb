#include <skua/skua.h>

#include "setup.h"

static WGPUSkuaShaderFault found;

static void onReport(const WGPUSkuaShaderReport* report, void* unused1, void* unused2) {
  found |= report->fault;
}

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUDeviceDescriptor deviceDescriptor = WGPU_DEVICE_DESCRIPTOR_INIT;
#include "sample"
  WGPUDevice device = NULL;
  const WGPURequestDeviceCallbackInfo got = {NULL, WGPUCallbackMode_WaitAnyOnly, onDevice, &device};
  await(instance, wgpuAdapterRequestDevice(requestAdapter(instance, NULL), &deviceDescriptor, got));
  WGPUComputePipelineDescriptor descriptor = WGPU_COMPUTE_PIPELINE_DESCRIPTOR_INIT;
  descriptor.compute.module =
      createShader(device, "@compute @workgroup_size(1) fn main() { var n = 0; n /= n; }");
  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, NULL);
  WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
  wgpuComputePassEncoderSetPipeline(pass, wgpuDeviceCreateComputePipeline(device, &descriptor));
  wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
  wgpuComputePassEncoderEnd(pass);
  WGPUQueue queue = wgpuDeviceGetQueue(device);
  submit(queue, encoder);
  await(instance, workDone(queue));
  require(found == WGPUSkuaShaderFault_Division, "the fault was not reported");
}
