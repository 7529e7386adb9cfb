/* Squares some numbers on the GPU. */

#include "setup.h"

enum { kCount = 8 };

static const char* const kShader =
    "@group(0) @binding(0) var<storage, read_write> numbers: array<u32>;\n"
    "@compute @workgroup_size(64) fn square(@builtin(global_invocation_id) id: vec3u) {\n"
    "  if id.x < arrayLength(&numbers) { numbers[id.x] *= numbers[id.x]; }\n"
    "}\n";

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUDevice device = createDevice(instance);
  WGPUQueue queue = wgpuDeviceGetQueue(device);

  const uint32_t input[kCount] = {1, 2, 3, 4, 5, 6, 7, 8};
  WGPUBuffer numbers =
      createBuffer(device, "numbers", sizeof input,
                   WGPUBufferUsage_Storage | WGPUBufferUsage_CopyDst | WGPUBufferUsage_CopySrc);
  WGPUBuffer results = createBuffer(device, "results", sizeof input,
                                    WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
  wgpuQueueWriteBuffer(queue, numbers, 0, input, sizeof input);

  /* With no layout given, the pipeline takes one from the shader. */
  WGPUComputePipelineDescriptor descriptor = WGPU_COMPUTE_PIPELINE_DESCRIPTOR_INIT;
  descriptor.compute.module = createShader(device, kShader);
  WGPUComputePipeline pipeline = wgpuDeviceCreateComputePipeline(device, &descriptor);
  WGPUBindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0);
  const WGPUBindGroupEntry entry = {.binding = 0, .buffer = numbers, .size = sizeof input};
  WGPUBindGroup group = wgpuDeviceCreateBindGroup(
      device, &(WGPUBindGroupDescriptor){.layout = layout, .entryCount = 1, .entries = &entry});

  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, NULL);
  WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
  wgpuComputePassEncoderSetPipeline(pass, pipeline);
  wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
  wgpuComputePassEncoderDispatchWorkgroups(pass, (kCount + 63) / 64, 1, 1);
  wgpuComputePassEncoderEnd(pass);
  wgpuComputePassEncoderRelease(pass);
  wgpuCommandEncoderCopyBufferToBuffer(encoder, numbers, 0, results, 0, sizeof input);
  submit(queue, encoder);

  const uint32_t* output = mapForReading(instance, results);
  for (int i = 0; i < kCount; ++i) {
    printf("%u squared is %u\n", input[i], output[i]);
    require(output[i] == input[i] * input[i], "that is wrong");
  }
  wgpuBufferUnmap(results);

  wgpuBindGroupRelease(group);
  wgpuBindGroupLayoutRelease(layout);
  wgpuComputePipelineRelease(pipeline);
  wgpuShaderModuleRelease(descriptor.compute.module);
  wgpuBufferRelease(results);
  wgpuBufferRelease(numbers);
  wgpuQueueRelease(queue);
  wgpuDeviceRelease(device);
  wgpuInstanceRelease(instance);
  return 0;
}
