/* A program with a bug that WebGPU hides. docs/shader-faults.md says how to find it.
 * It takes the differences between neighbouring numbers, and prints their sum. */

#include "setup.h"

enum { kCount = 100, kWorkgroupSize = 64 };

static const char kShader[] =
    "@group(0) @binding(0) var<storage> heights: array<i32>;\n"
    "@group(0) @binding(1) var<storage, read_write> slopes: array<i32>;\n"
    "@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {\n"
    "  if id.x < arrayLength(&heights) {\n"
    "    slopes[id.x] = heights[id.x + 1] - heights[id.x];\n"
    "  }\n"
    "}\n";

/* Reports call the module, the pipeline, the pass and the debug groups by their labels. */
static void encodeSlopes(WGPUDevice device, WGPUCommandEncoder encoder, WGPUBuffer heights,
                         WGPUBuffer slopes) {
  WGPUComputePipelineDescriptor descriptor = WGPU_COMPUTE_PIPELINE_DESCRIPTOR_INIT;
  descriptor.label = text("slopes");
  descriptor.compute.module = createShader(device, kShader);
  wgpuShaderModuleSetLabel(descriptor.compute.module, text("slopes.wgsl"));
  WGPUComputePipeline pipeline = wgpuDeviceCreateComputePipeline(device, &descriptor);

  const WGPUBindGroupEntry entries[] = {{.binding = 0, .buffer = heights, .size = WGPU_WHOLE_SIZE},
                                        {.binding = 1, .buffer = slopes, .size = WGPU_WHOLE_SIZE}};
  const WGPUBindGroupDescriptor groupDescriptor = {
      .layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0),
      .entryCount = 2,
      .entries = entries};
  WGPUBindGroup group = wgpuDeviceCreateBindGroup(device, &groupDescriptor);

  wgpuCommandEncoderPushDebugGroup(encoder, text("terrain"));
  WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(
      encoder, &(WGPUComputePassDescriptor){.label = text("analyse")});
  wgpuComputePassEncoderSetPipeline(pass, pipeline);
  wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
  wgpuComputePassEncoderDispatchWorkgroups(pass, (kCount - 1) / kWorkgroupSize + 1, 1, 1);
  wgpuComputePassEncoderEnd(pass);
  wgpuCommandEncoderPopDebugGroup(encoder);

  wgpuComputePassEncoderRelease(pass);
  wgpuBindGroupRelease(group);
  wgpuBindGroupLayoutRelease(groupDescriptor.layout);
  wgpuComputePipelineRelease(pipeline);
  wgpuShaderModuleRelease(descriptor.compute.module);
}

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUDevice device = createDevice(instance);
  WGPUQueue queue = wgpuDeviceGetQueue(device);

  int32_t input[kCount];
  for (int i = 0; i < kCount; ++i) input[i] = 500 + i;
  const size_t size = sizeof input;
  WGPUBuffer heights =
      createBuffer(device, "heights", size, WGPUBufferUsage_Storage | WGPUBufferUsage_CopyDst);
  WGPUBuffer slopes =
      createBuffer(device, "slopes", size, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc);
  WGPUBuffer result =
      createBuffer(device, "result", size, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
  wgpuQueueWriteBuffer(queue, heights, 0, input, size);

  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, NULL);
  encodeSlopes(device, encoder, heights, slopes);
  wgpuCommandEncoderCopyBufferToBuffer(encoder, slopes, 0, result, 0, size);
  submit(queue, encoder);

  const int32_t* output = mapForReading(instance, result);
  int sum = 0;
  for (int i = 0; i < kCount; ++i) sum += output[i];
  printf("The terrain rises by %d, and should rise by %d.\n", sum, kCount - 1);

  wgpuBufferRelease(heights);
  wgpuBufferRelease(slopes);
  wgpuBufferRelease(result);
  wgpuQueueRelease(queue);
  wgpuDeviceRelease(device);
  wgpuInstanceRelease(instance);
  return 0;
}
