/* One timed wait over the queues of two devices and a pipeline that is compiling on the CPU.
 * Standard WebGPU can only poll such a mix. */

#include <skua/skua.h>

#include "setup.h"

static void onPipeline(WGPUCreatePipelineAsyncStatus status, WGPUComputePipeline pipeline,
                       WGPUStringView message, void* unused1, void* unused2) {
  if (status != WGPUCreatePipelineAsyncStatus_Success) fail(message);
  wgpuComputePipelineRelease(pipeline);
}

static WGPUFuture startCompiling(WGPUDevice device) {
  WGPUComputePipelineDescriptor descriptor = WGPU_COMPUTE_PIPELINE_DESCRIPTOR_INIT;
  descriptor.compute.module = createShader(device, "@compute @workgroup_size(1) fn main() {}");
  const WGPUCreateComputePipelineAsyncCallbackInfo compiled = {.mode = WGPUCallbackMode_WaitAnyOnly,
                                                               .callback = onPipeline};
  const WGPUFuture future = wgpuDeviceCreateComputePipelineAsync(device, &descriptor, compiled);
  wgpuShaderModuleRelease(descriptor.compute.module);
  return future;
}

static WGPUFuture startClearing(WGPUDevice device) {
  WGPUQueue queue = wgpuDeviceGetQueue(device);
  WGPUBuffer buffer = createBuffer(device, "work", 32 << 20, WGPUBufferUsage_CopyDst);
  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, NULL);
  wgpuCommandEncoderClearBuffer(encoder, buffer, 0, WGPU_WHOLE_SIZE);
  submit(queue, encoder);
  const WGPUFuture future = workDone(queue);
  wgpuBufferRelease(buffer);
  wgpuQueueRelease(queue);
  return future;
}

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_SkuaMixedWaitAny);
  WGPUDevice first = createDevice(instance);
  WGPUDevice second = createDevice(instance);

  const char* names[] = {"the first device", "the second device", "the pipeline"};
  WGPUFutureWaitInfo waits[] = {{.future = startClearing(first)},
                                {.future = startClearing(second)},
                                {.future = startCompiling(first)}};
  for (size_t count = 3; count > 0;) {
    require(wgpuInstanceWaitAny(instance, count, waits, UINT64_MAX) == WGPUWaitStatus_Success,
            "the wait failed");
    /* A complete future would end the next wait at once, so it leaves the list. */
    for (size_t i = count; i-- > 0;) {
      if (!waits[i].completed) continue;
      printf("Done: %s\n", names[i]);
      --count;
      waits[i] = waits[count];
      names[i] = names[count];
    }
  }

  wgpuDeviceRelease(second);
  wgpuDeviceRelease(first);
  wgpuInstanceRelease(instance);
  return 0;
}
