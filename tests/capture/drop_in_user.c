/* A program that uses what only Dawn has, or with WGPU_NATIVE what only wgpu-native has. */

#ifdef WGPU_NATIVE
#include <wgpu.h>
#else
#include <dawn/webgpu.h>
#endif

#include "setup.h"

#ifdef WGPU_NATIVE

/* It needs four of the leniences. */
static const char* const kShader =
    "@group(0) @binding(0) var<storage, read_write> n: array<u32, 2>;\n"
    "@compute @workgroup_size(1) fn main() {\n"
    "  if n[0] > 99 { n[1] = u32(bitcast<f32>(0x7fc00000u)); }\n"
    "  n[0] = 32 | (n[0] + 1) * 3 % 4 + 8 & 14 ^ u32(-i32(n[1]) << 1 + 1);\n"
    "  n[0] += 2;\n"
    "}\n"
    "@fragment fn paint(@location(0) id: u32, @location(1) x: f32) -> @location(0) vec4f {\n"
    "  if id > 0 { return vec4f(dpdx(x)); }\n"
    "  return vec4f();\n"
    "}";

static WGPUDevice open(WGPUInstance instance) {
  WGPUAdapter adapters[16];
  require(wgpuInstanceEnumerateAdapters(instance, NULL, NULL) - 1 < 16, "no adapters, or too many");
  wgpuInstanceEnumerateAdapters(instance, NULL, adapters);
  return requestDevice(instance, adapters[0]);
}

static void fill(WGPUCommandEncoder encoder, WGPUBuffer buffer) {}

#else

static const char* const kShader =
    "@group(0) @binding(0) var<storage, read_write> n: array<u32, 2>;\n"
    "@compute @workgroup_size(1) fn main() { n[0] *= n[1]; }";

/* The adapter is released, and had again from its device. */
static WGPUDevice open(WGPUInstance instance) {
  const char* const toggle = "disable_robustness";
  WGPUDawnConsumeAdapterDescriptor last = {{NULL, WGPUSType_DawnConsumeAdapterDescriptor},
                                           WGPU_TRUE};
  WGPUDawnTogglesDescriptor toggles = {{&last.chain, WGPUSType_DawnTogglesDescriptor}, 1, &toggle};
  const WGPUDeviceDescriptor desc = {&toggles.chain};
  WGPUAdapter adapter = requestAdapter(instance, NULL);
  WGPUDevice device = requestDeviceWith(instance, adapter, desc);
  wgpuAdapterRelease(adapter);
  wgpuAdapterRelease(wgpuDeviceGetAdapter(device));
  return device;
}

static void fill(WGPUCommandEncoder encoder, WGPUBuffer buffer) {
  const uint32_t factors[] = {11, 4};
  wgpuCommandEncoderWriteBuffer(encoder, buffer, 0, factors, sizeof factors);
}

#endif

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUDevice device = open(instance);
  const WGPUBufferUsage usage = WGPUBufferUsage_CopyDst | WGPUBufferUsage_CopySrc;
  const WGPUBindGroupEntry entry = {
      .buffer = createBuffer(device, "n", 8, usage | WGPUBufferUsage_Storage), .size = 8};
  WGPUBuffer out =
      createBuffer(device, "out", 8, WGPUBufferUsage_CopyDst | WGPUBufferUsage_MapRead);
  const WGPUComputePipelineDescriptor desc = {
      .compute = {NULL, createShader(device, kShader), text("main")}};
  WGPUComputePipeline pipeline = wgpuDeviceCreateComputePipeline(device, &desc);
  const WGPUBindGroupDescriptor group = {
      NULL, text("n"), wgpuComputePipelineGetBindGroupLayout(pipeline, 0), 1, &entry};

  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, NULL);
  fill(encoder, entry.buffer);
  WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
  wgpuComputePassEncoderSetPipeline(pass, pipeline);
  wgpuComputePassEncoderSetBindGroup(pass, 0, wgpuDeviceCreateBindGroup(device, &group), 0, NULL);
  wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
  wgpuComputePassEncoderEnd(pass);
  wgpuCommandEncoderCopyBufferToBuffer(encoder, entry.buffer, 0, out, 0, 8);
  submit(wgpuDeviceGetQueue(device), encoder);
#ifdef WGPU_NATIVE
  for (int i = 0; i < 1000; ++i) wgpuDevicePoll(device, WGPU_TRUE, NULL);
#endif
  require(*(const uint32_t*)mapForReading(instance, out) == 44, "the result is wrong");
  return 0;
}
