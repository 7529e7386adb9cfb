// The model of model.h on WebGPU. The bare Vulkan program has the same four kernels in GLSL.

#include "common/model.h"
#include "gpu.h"

namespace bench {
namespace {

// In the order of Model::Kernel.
constexpr std::array kKernels{
    R"(
@group(0) @binding(0) var<storage> input: array<vec4u, 32>;
@group(0) @binding(1) var<storage> gains: array<u32, 128>;
@group(0) @binding(2) var<storage, read_write> output: array<u32, 128>;

@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  var sum = vec4u();
  for (var k = 0u; k < 32u; k++) { sum += input[k]; }
  let mean = (sum.x + sum.y + sum.z + sum.w) / 128u;
  output[id.x] = (input[id.x / 4u][id.x % 4u] - mean) * gains[id.x];
}
)",
    R"(
@group(0) @binding(0) var<storage> input: array<vec4u, 32>;
@group(0) @binding(1) var<storage> weights: array<vec4u, 4096>;
@group(0) @binding(2) var<storage, read_write> output: array<u32, 128>;

@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  var sum = vec4u();
  for (var k = 0u; k < 32u; k++) { sum += input[k] * weights[k * 128u + id.x]; }
  output[id.x] = sum.x + sum.y + sum.z + sum.w;
}
)",
    R"(
@group(0) @binding(0) var<storage> input: array<u32, 128>;
@group(0) @binding(1) var<storage> biases: array<u32, 128>;
@group(0) @binding(2) var<storage, read_write> output: array<u32, 128>;

@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  let sum = input[id.x] + biases[id.x];
  output[id.x] = sum ^ (sum >> 15u);
}
)",
    R"(
@group(0) @binding(0) var<storage> input: array<u32, 128>;
@group(0) @binding(1) var<storage> residual: array<u32, 128>;
@group(0) @binding(2) var<storage, read_write> output: array<u32, 128>;

@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  output[id.x] = input[id.x] + residual[id.x];
}
)"};

const Case inference("inference", [] {
  const Gpu& gpu = Gpu::open();
  const Model model;
  std::vector<ComputePipeline> pipelines;
  for (const char* kernel : kKernels) pipelines.push_back(gpu.computePipeline(kernel));
  std::vector<Buffer> tensors;
  for (const auto& tensor : model.tensors) {
    tensors.push_back(gpu.filled(WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc, tensor));
  }
  std::vector<BindGroup> groups;
  for (const auto& [kernel, input, operand, output] : model.operations) {
    const BindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipelines[kernel], 0);
    groups.push_back(gpu.bindGroup(layout, {tensors[input], tensors[operand], tensors[output]}));
  }
  const Buffer& state = tensors[Model::kState];
  const Buffer staging =
      gpu.buffer(sizeof(Model::Vector), WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
  gpu.flush();

  measureInference(model, [&](Model::Vector& vector) {
    wgpuQueueWriteBuffer(gpu.queue(), state, 0, vector.data(), sizeof vector);
    gpu.submit(gpu.record([&](WGPUCommandEncoder encoder) {
      const ComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
      for (size_t i = 0; i < groups.size(); ++i) {
        wgpuComputePassEncoderSetPipeline(pass, pipelines[model.operations[i].kernel]);
        wgpuComputePassEncoderSetBindGroup(pass, 0, groups[i], 0, nullptr);
        wgpuComputePassEncoderDispatchWorkgroups(pass, Model::kWorkgroups, 1, 1);
      }
      wgpuComputePassEncoderEnd(pass);
      wgpuCommandEncoderCopyBufferToBuffer(encoder, state, 0, staging, 0, sizeof vector);
    }));
    gpu.readMapped(staging, vector);
  });
});

}  // namespace
}  // namespace bench
