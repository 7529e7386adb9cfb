/* A program to trace: each of its steps is one pass of three kernels, of which one is slow.
 * docs/tracing.md says how to find out which. */

#include "setup.h"

enum { kCount = 4096, kWorkgroupSize = 64, kSteps = 5, kShifts = 6 };

static const char kShader[] =
    "@group(0) @binding(0) var<storage, read_write> values: array<u32>;\n"
    "@group(0) @binding(1) var<storage, read_write> ranks: array<u32>;\n"
    "@compute @workgroup_size(64) fn scale(@builtin(global_invocation_id) id: vec3u) {\n"
    "  values[id.x] *= 3;\n"
    "  ranks[id.x] = 0;\n"
    "}\n"
    "@compute @workgroup_size(64) fn rank(@builtin(global_invocation_id) id: vec3u) {\n"
    "  for (var i = 0u; i < arrayLength(&values); i++) {\n"
    "    ranks[id.x] += u32(values[i] < values[id.x]);\n"
    "  }\n"
    "}\n"
    "@compute @workgroup_size(64) fn shift(@builtin(global_invocation_id) id: vec3u) {\n"
    "  values[id.x] += 1;\n"
    "  ranks[id.x] += 1;\n"
    "}\n";

typedef struct {
  WGPUComputePipeline pipeline;
  WGPUBindGroup group;
} Kernel;

/* The pipeline's label is what a trace calls it. */
static Kernel createKernel(WGPUDevice device, WGPUShaderModule shader, const char* name,
                           WGPUBuffer values, WGPUBuffer ranks) {
  WGPUComputePipelineDescriptor descriptor = WGPU_COMPUTE_PIPELINE_DESCRIPTOR_INIT;
  descriptor.label = descriptor.compute.entryPoint = text(name);
  descriptor.compute.module = shader;
  Kernel kernel = {wgpuDeviceCreateComputePipeline(device, &descriptor), NULL};

  const WGPUBindGroupEntry entries[] = {{.binding = 0, .buffer = values, .size = WGPU_WHOLE_SIZE},
                                        {.binding = 1, .buffer = ranks, .size = WGPU_WHOLE_SIZE}};
  const WGPUBindGroupDescriptor group = {
      .layout = wgpuComputePipelineGetBindGroupLayout(kernel.pipeline, 0),
      .entryCount = 2,
      .entries = entries};
  kernel.group = wgpuDeviceCreateBindGroup(device, &group);
  wgpuBindGroupLayoutRelease(group.layout);
  return kernel;
}

static void dispatch(WGPUComputePassEncoder pass, Kernel kernel) {
  wgpuComputePassEncoderSetPipeline(pass, kernel.pipeline);
  wgpuComputePassEncoderSetBindGroup(pass, 0, kernel.group, 0, NULL);
  wgpuComputePassEncoderDispatchWorkgroups(pass, kCount / kWorkgroupSize, 1, 1);
}

static void encodeStep(WGPUCommandEncoder encoder, const Kernel* kernels) {
  WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(
      encoder, &(WGPUComputePassDescriptor){.label = text("step")});
  wgpuComputePassEncoderPushDebugGroup(pass, text("order"));
  dispatch(pass, kernels[0]);
  dispatch(pass, kernels[1]);
  wgpuComputePassEncoderPopDebugGroup(pass);
  wgpuComputePassEncoderPushDebugGroup(pass, text("adjust"));
  for (int i = 0; i < kShifts; ++i) dispatch(pass, kernels[2]);
  wgpuComputePassEncoderPopDebugGroup(pass);
  wgpuComputePassEncoderEnd(pass);
  wgpuComputePassEncoderRelease(pass);
}

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUDevice device = createDevice(instance);
  WGPUQueue queue = wgpuDeviceGetQueue(device);

  static uint32_t input[kCount];
  const size_t size = sizeof input;
  WGPUBuffer values =
      createBuffer(device, "values", size, WGPUBufferUsage_Storage | WGPUBufferUsage_CopyDst);
  WGPUBuffer ranks =
      createBuffer(device, "ranks", size, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc);
  WGPUBuffer result =
      createBuffer(device, "result", size, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
  WGPUShaderModule shader = createShader(device, kShader);
  const Kernel kernels[] = {createKernel(device, shader, "scale", values, ranks),
                            createKernel(device, shader, "rank", values, ranks),
                            createKernel(device, shader, "shift", values, ranks)};

  for (uint32_t step = 0; step < kSteps; ++step) {
    /* Each number below kCount comes once, and so is its own rank. */
    for (uint32_t i = 0; i < kCount; ++i) input[i] = (i * 77 + step) % kCount;
    wgpuQueueWriteBuffer(queue, values, 0, input, size);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, NULL);
    encodeStep(encoder, kernels);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, ranks, 0, result, 0, size);
    submit(queue, encoder);

    const uint32_t* output = mapForReading(instance, result);
    for (int i = 0; i < kCount; ++i) require(output[i] == input[i] + kShifts, "a rank is wrong");
    wgpuBufferUnmap(result);
  }
  printf("Ranked %d values %d times.\n", kCount, kSteps);

  for (int i = 0; i < 3; ++i) {
    wgpuBindGroupRelease(kernels[i].group);
    wgpuComputePipelineRelease(kernels[i].pipeline);
  }
  wgpuShaderModuleRelease(shader);
  wgpuBufferRelease(values);
  wgpuBufferRelease(ranks);
  wgpuBufferRelease(result);
  wgpuQueueRelease(queue);
  wgpuDeviceRelease(device);
  wgpuInstanceRelease(instance);
  return 0;
}
