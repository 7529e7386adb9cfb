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

// The model's pipelines, tensors and bind groups.
class Network {
 public:
  Network(const Gpu& gpu, const Model& model)
      : gpu_(gpu),
        model_(model),
        staging_(
            gpu.buffer(sizeof(Model::Vector), WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst)) {
    for (const char* kernel : kKernels) pipelines_.push_back(gpu.computePipeline(kernel));
    for (const auto& tensor : model.tensors) {
      tensors_.push_back(gpu.filled(WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc, tensor));
    }
    for (const auto& [kernel, input, operand, output] : model.operations) {
      const BindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipelines_[kernel], 0);
      groups_.push_back(
          gpu.bindGroup(layout, {tensors_[input], tensors_[operand], tensors_[output]}));
    }
    gpu.flush();
  }

  CommandBuffer record(const WGPUCommandBufferDescriptor* descriptor = nullptr) const {
    const CommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu_.device(), nullptr);
    const ComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
    for (size_t i = 0; i < groups_.size(); ++i) {
      wgpuComputePassEncoderSetPipeline(pass, pipelines_[model_.operations[i].kernel]);
      wgpuComputePassEncoderSetBindGroup(pass, 0, groups_[i], 0, nullptr);
      wgpuComputePassEncoderDispatchWorkgroups(pass, Model::kWorkgroups, 1, 1);
    }
    wgpuComputePassEncoderEnd(pass);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, tensors_[Model::kState], 0, staging_, 0,
                                         sizeof(Model::Vector));
    return wgpuCommandEncoderFinish(encoder, descriptor);
  }

  void measure(const std::function<void()>& submit) const {
    const auto upload = [&](const Model::Vector& vector) {
      wgpuQueueWriteBuffer(gpu_.queue(), tensors_[Model::kState], 0, vector.data(), sizeof vector);
    };
    const auto read = [&](Model::Vector& vector) { gpu_.readMapped(staging_, vector); };
    measureInference(model_, {upload, submit, read});
  }

 private:
  const Gpu& gpu_;
  const Model& model_;
  Buffer staging_;
  std::vector<ComputePipeline> pipelines_;
  std::vector<Buffer> tensors_;
  std::vector<BindGroup> groups_;
};

const Case inference("inference", [] {
  const Gpu& gpu = Gpu::open();
  const Model model;
  const Network network(gpu, model);
  network.measure([&] { gpu.submit(network.record()); });
});

#ifndef BENCH_WGPU_NATIVE
const Case reusedInference("inference-reused", [] {
  const Gpu& gpu = Gpu::open();
  const Model model;
  const Network network(gpu, model);
  WGPUSkuaCommandBufferReuse reuse{{.sType = WGPUSType_SkuaCommandBufferReuse}, true};
  const WGPUCommandBufferDescriptor descriptor{.nextInChain = &reuse.chain};
  const CommandBuffer commands = network.record(&descriptor);
  network.measure([&] { gpu.submit(commands); });
});
#endif

}  // namespace
}  // namespace bench
