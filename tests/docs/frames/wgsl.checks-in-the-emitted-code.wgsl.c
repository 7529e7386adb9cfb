#include "setup.h"

static const char* const kShader =
    "@group(0) @binding(0) var<storage, read_write> tile: array<u32, 16>;\n"
    "@compute @workgroup_size(1) fn main(@builtin(num_workgroups) count: vec3u) {\n"
    "let n = 20 * count.x;\n"
    "tile[15] = 1;\n"
    "%s}\n";

int main(void) {
  char statements[2048] = "";
  char source[4096];
  require(fread(statements, 1, sizeof statements - 1, fopen("sample", "r")) > 0, "no sample");
  snprintf(source, sizeof source, kShader, statements);

  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUDevice device = createDevice(instance);
  WGPUBuffer tile = createBuffer(device, "", 64, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc);
  WGPUBuffer copy = createBuffer(device, "", 64, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
  WGPUComputePipelineDescriptor descriptor = WGPU_COMPUTE_PIPELINE_DESCRIPTOR_INIT;
  descriptor.compute.module = createShader(device, source);
  WGPUComputePipeline pipeline = wgpuDeviceCreateComputePipeline(device, &descriptor);
  const WGPUBindGroupDescriptor group = {
      .layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0),
      .entryCount = 1,
      .entries = &(WGPUBindGroupEntry){.buffer = tile, .size = 64}};

  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, NULL);
  WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
  wgpuComputePassEncoderSetPipeline(pass, pipeline);
  wgpuComputePassEncoderSetBindGroup(pass, 0, wgpuDeviceCreateBindGroup(device, &group), 0, NULL);
  wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
  wgpuComputePassEncoderEnd(pass);
  wgpuCommandEncoderCopyBufferToBuffer(encoder, tile, 0, copy, 0, 64);
  submit(wgpuDeviceGetQueue(device), encoder);
  require(((const uint32_t*)mapForReading(instance, copy))[15] == 0, "the loops did not run");
  wgpuDeviceRelease(device);
}
