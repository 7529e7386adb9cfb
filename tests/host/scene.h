/* A device and some work for it, for the programs that are ended or unloaded in the middle. */

#pragma once

#include "setup.h"

typedef struct Scene {
  WGPUInstance instance;
  WGPUDevice device;
  WGPUQueue queue;
  WGPUShaderModule shader;
} Scene;

static inline Scene createScene(void) {
  Scene scene;
  scene.instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  scene.device = createDevice(scene.instance);
  scene.queue = wgpuDeviceGetQueue(scene.device);
  scene.shader = createShader(scene.device,
                              "override step = 1u;"
                              "@group(0) @binding(0) var<storage, read_write> sum: atomic<u32>;"
                              "@compute @workgroup_size(1) fn main() { atomicAdd(&sum, step); }");
  return scene;
}

static inline void releaseSceneDevice(const Scene* scene) {
  wgpuShaderModuleRelease(scene->shader);
  wgpuQueueRelease(scene->queue);
  wgpuDeviceRelease(scene->device);
}

/* Starts on a pipeline that is different for each `step`. */
static inline WGPUFuture startCompiling(const Scene* scene, int step, WGPUCallbackMode mode,
                                        WGPUCreateComputePipelineAsyncCallback callback) {
  const WGPUConstantEntry constant = {.key = text("step"), .value = step};
  WGPUComputePipelineDescriptor descriptor = WGPU_COMPUTE_PIPELINE_DESCRIPTOR_INIT;
  descriptor.compute.module = scene->shader;
  descriptor.compute.constantCount = 1;
  descriptor.compute.constants = &constant;
  const WGPUCreateComputePipelineAsyncCallbackInfo info = {.mode = mode, .callback = callback};
  return wgpuDeviceCreateComputePipelineAsync(scene->device, &descriptor, info);
}

/* Submits work that counts to `count` in a buffer, and destroys that buffer. Returns a MapRead
 * buffer that gets the result. */
static inline WGPUBuffer startCounting(const Scene* scene, uint32_t count) {
  WGPUComputePipelineDescriptor descriptor = WGPU_COMPUTE_PIPELINE_DESCRIPTOR_INIT;
  descriptor.compute.module = scene->shader;
  WGPUComputePipeline pipeline = wgpuDeviceCreateComputePipeline(scene->device, &descriptor);
  WGPUBindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0);
  WGPUBuffer sum =
      createBuffer(scene->device, "sum", 4, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc);
  WGPUBuffer result =
      createBuffer(scene->device, "result", 4, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
  const WGPUBindGroupEntry entry = {.buffer = sum, .size = 4};
  WGPUBindGroup group = wgpuDeviceCreateBindGroup(
      scene->device,
      &(WGPUBindGroupDescriptor){.layout = layout, .entryCount = 1, .entries = &entry});

  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(scene->device, NULL);
  WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(
      encoder, &(WGPUComputePassDescriptor){.label = text("counting")});
  wgpuComputePassEncoderSetPipeline(pass, pipeline);
  wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
  wgpuComputePassEncoderDispatchWorkgroups(pass, count, 1, 1);
  wgpuComputePassEncoderEnd(pass);
  wgpuComputePassEncoderRelease(pass);
  wgpuCommandEncoderCopyBufferToBuffer(encoder, sum, 0, result, 0, 4);
  submit(scene->queue, encoder);

  wgpuBufferDestroy(sum);
  wgpuBufferRelease(sum);
  wgpuBindGroupRelease(group);
  wgpuBindGroupLayoutRelease(layout);
  wgpuComputePipelineRelease(pipeline);
  return result;
}

static inline void callWhenDone(const Scene* scene, WGPUQueueWorkDoneCallback callback) {
  const WGPUQueueWorkDoneCallbackInfo info = {.mode = WGPUCallbackMode_AllowSpontaneous,
                                              .callback = callback};
  wgpuQueueOnSubmittedWorkDone(scene->queue, info);
}
