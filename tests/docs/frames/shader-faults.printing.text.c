#include "setup.h"

static const char kShader[] =
    "enable skua_print;\n"
    "\n"
    "@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {\n"
    "  let direction = normalize(vec2f(3, f32(id.x)));\n"
    "  if id.x == 4 { print(id.x, direction.x < 1, vec2i(round(direction * 10))); }\n"
    "}\n";

/* It neither waits nor releases anything, and must print all the same. */
int main(void) {
  WGPUDevice device = createDevice(createInstance(WGPUInstanceFeatureName_TimedWaitAny));
  WGPUComputePipelineDescriptor descriptor = WGPU_COMPUTE_PIPELINE_DESCRIPTOR_INIT;
  descriptor.compute.module = createShader(device, kShader);
  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, NULL);
  WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
  wgpuComputePassEncoderSetPipeline(pass, wgpuDeviceCreateComputePipeline(device, &descriptor));
  wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
  wgpuComputePassEncoderEnd(pass);
  submit(wgpuDeviceGetQueue(device), encoder);
}
