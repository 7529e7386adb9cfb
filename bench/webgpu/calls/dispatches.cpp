// Dispatches: independent chains, indirect arguments, and the small steps of a simulation.

#include <array>

#include "common/chains.h"
#include "webgpu/fixtures.h"

namespace bench {
namespace {

enum class Order { Sequential, Interleaved };

void measureChains(Order order, Storage storage) {
  constexpr uint32_t kStrideWords = kChainStride / sizeof(uint32_t);
  const Gpu& gpu = Gpu::open();
  const Counters kernel(gpu, 0);
  const uint32_t perBuffer = storage == Storage::Ranges ? kChains : 1;
  std::vector<Buffer> buffers;
  std::vector<BindGroup> groups;
  for (uint32_t chain = 0; chain < kChains; ++chain) {
    const uint64_t offset = uint64_t{chain % perBuffer} * kChainStride;
    if (offset == 0) buffers.push_back(gpu.storage(uint64_t{perBuffer} * kChainStride));
    groups.push_back(gpu.bindGroupOf(
        kernel.layout(), {{.buffer = buffers.back(), .offset = offset, .size = kChainStride}}));
  }
  uint32_t expected = 0;
  const double seconds = medianUntilRun(gpu, [&](WGPUCommandEncoder encoder) {
    const ComputePass pass(encoder, kernel.pipeline());
    for (uint32_t i = 0; i < kChainDispatches; ++i) {
      pass.dispatch(groups[order == Order::Sequential ? i / kChainLength : i % kChains]);
    }
    expected += kChainLength;
  });
  const std::vector<uint32_t> words = gpu.read(buffers, uint64_t{perBuffer} * kStrideWords);
  for (size_t chain = 0; chain < kChains; ++chain) {
    check(words[chain * kStrideWords] == expected, "a chain lost a dispatch");
  }
  report(seconds * kNano / kChainDispatches);
}

// Counts its workgroups, and asks for 1, 2 or 3 in the next dispatch: one more than it had itself.
constexpr const char* kRelayShader = R"(
@group(0) @binding(0) var<storage, read_write> total: atomic<u32>;
@group(0) @binding(1) var<storage, read_write> next: array<u32, 3>;

@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) size: vec3u) {
  atomicAdd(&total, 1u);
  if (id.x == 0u) { next = array(size.x % 3u + 1u, 1u, 1u); }
}
)";

constexpr uint32_t kIndirectDispatches = 500;

// Each dispatch writes the arguments of the next.
void relayArguments() {
  const Gpu& gpu = Gpu::open();
  const ComputePipeline pipeline = gpu.computePipeline(kRelayShader);
  const BindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0);
  const Buffer total = gpu.storage(sizeof(uint32_t));
  const WGPUBufferUsage usage = WGPUBufferUsage_Indirect | WGPUBufferUsage_Storage;
  const Buffer arguments[] = {gpu.filled(usage, std::array{1u, 1u, 1u}), gpu.buffer(12, usage)};
  const BindGroup groups[] = {gpu.bindGroup(layout, {total, arguments[1]}),
                              gpu.bindGroup(layout, {total, arguments[0]})};
  uint32_t dispatched = 0;
  uint32_t expected = 0;
  const double seconds = medianUntilRun(gpu, [&](WGPUCommandEncoder encoder) {
    const ComputePass pass(encoder, pipeline);
    for (uint32_t i = 0; i < kIndirectDispatches; ++i) {
      pass.dispatchIndirect(groups[i % 2], arguments[i % 2], 0);
      expected += dispatched++ % 3 + 1;
    }
  });
  check(gpu.read(total, 1)[0] == expected, "an indirect dispatch had the wrong size");
  report(seconds * kMicro / kIndirectDispatches);
}

// The dispatches depend on each other through one counter, and none writes the arguments.
void useFixedArguments() {
  const Gpu& gpu = Gpu::open();
  const Counters kernel(gpu, 0);
  const Buffer total = gpu.storage(sizeof(uint32_t));
  const BindGroup group = gpu.bindGroup(kernel.layout(), {total});
  const Buffer arguments = gpu.filled(WGPUBufferUsage_Indirect | WGPUBufferUsage_Storage,
                                      std::vector<uint32_t>(size_t{kIndirectDispatches} * 3, 1));
  uint32_t expected = 0;
  const double seconds = medianUntilRun(gpu, [&](WGPUCommandEncoder encoder) {
    const ComputePass pass(encoder, kernel.pipeline());
    for (uint64_t i = 0; i < kIndirectDispatches; ++i)
      pass.dispatchIndirect(group, arguments, i * 12);
    expected += kIndirectDispatches;
  });
  check(gpu.read(total, 1)[0] == expected, "an indirect dispatch was lost or ran twice");
  report(seconds * kMicro / kIndirectDispatches);
}

constexpr const char* kStepShader = R"(
@group(0) @binding(0) var<uniform> parameters: array<vec4u, 4>;
@group(0) @binding(1) var<storage, read_write> state: u32;

@compute @workgroup_size(1) fn main() { state = state * 3u + parameters[3].w; }
)";

// A step writes 64 bytes, makes a bind group, and submits one dispatch.
void takeSmallSteps() {
  const Gpu& gpu = Gpu::open();
  const ComputePipeline pipeline = gpu.computePipeline(kStepShader);
  const BindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0);
  std::array<uint32_t, 16> values{};
  const Buffer parameters = gpu.filled(WGPUBufferUsage_Uniform, values);
  const Buffer state = gpu.storage(sizeof(uint32_t));
  uint32_t expected = 0;
  const double seconds = medianUntilDone(gpu, [&] {
    for (uint32_t i = 0; i < kSmallSubmits; ++i) {
      expected = expected * 3 + ++values.back();
      wgpuQueueWriteBuffer(gpu.queue(), parameters, 0, values.data(), sizeof values);
      const BindGroup group = gpu.bindGroup(layout, {parameters, state});
      gpu.run([&](WGPUCommandEncoder encoder) { ComputePass(encoder, pipeline).dispatch(group); });
    }
  });
  check(gpu.read(state, 1)[0] == expected, "a step saw the parameters of another");
  report(seconds * kMicro / kSmallSubmits);
}

// The workgroups of one large indirect dispatch count themselves.
void dispatchLargeIndirect() {
  const Gpu& gpu = Gpu::open();
  const uint32_t side = gpu.isSoftware() ? 32 : 512;
  const ComputePipeline pipeline = gpu.computePipeline(kRelayShader);
  const BindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0);
  const Buffer total = gpu.storage(sizeof(uint32_t));
  const Buffer arguments = gpu.filled(WGPUBufferUsage_Indirect, std::array{side, side, 1u});
  const BindGroup group = gpu.bindGroup(layout, {total, gpu.storage(12)});
  uint32_t expected = 0;
  const double seconds = medianUntilRun(gpu, [&](WGPUCommandEncoder encoder) {
    ComputePass(encoder, pipeline).dispatchIndirect(group, arguments, 0);
    expected += side * side;
  });
  check(gpu.read(total, 1)[0] == expected, "the indirect dispatch had the wrong size");
  report(seconds * kMicro);
}

const Case dispatchCases[] = {
    {"chains-sequential", [] { measureChains(Order::Sequential, Storage::OwnBuffers); }},
    {"chains-interleaved", [] { measureChains(Order::Interleaved, Storage::OwnBuffers); }},
    {"chains-ranges", [] { measureChains(Order::Interleaved, Storage::Ranges); }},
    {"indirect-dispatches", relayArguments},
    {"indirect-dispatches-fixed", useFixedArguments},
    {"indirect-dispatch-large", dispatchLargeIndirect},
    {"small-step", takeSmallSteps},
};

}  // namespace
}  // namespace bench
