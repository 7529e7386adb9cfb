// The C++ API with coroutines: three jobs on one thread, each awaiting its own result.

#include <array>
#include <cstdio>
#include <skua/skua.hpp>
#include <stdexcept>

namespace co = skua::co;

constexpr const char* kShader = R"(
@group(0) @binding(0) var<storage, read_write> value: u32;
@compute @workgroup_size(1) fn main() { value *= value; }
)";

co::Task<uint32_t> square(wgpu::Device device, wgpu::ComputePipeline pipeline, uint32_t value) {
  using enum wgpu::BufferUsage;
  const wgpu::BufferDescriptor onGpu{.usage = Storage | CopySrc | CopyDst, .size = sizeof value};
  const wgpu::BufferDescriptor onCpu{.usage = MapRead | CopyDst, .size = sizeof value};
  const wgpu::Buffer storage = device.CreateBuffer(&onGpu);
  const wgpu::Buffer result = device.CreateBuffer(&onCpu);
  const wgpu::BindGroupEntry entry{.buffer = storage};
  const wgpu::BindGroupDescriptor group{
      .layout = pipeline.GetBindGroupLayout(0), .entryCount = 1, .entries = &entry};

  const wgpu::CommandEncoder encoder = device.CreateCommandEncoder();
  const wgpu::ComputePassEncoder pass = encoder.BeginComputePass();
  pass.SetPipeline(pipeline);
  pass.SetBindGroup(0, device.CreateBindGroup(&group));
  pass.DispatchWorkgroups(1);
  pass.End();
  encoder.CopyBufferToBuffer(storage, 0, result, 0, sizeof value);
  const wgpu::CommandBuffer commands = encoder.Finish();
  device.GetQueue().WriteBuffer(storage, 0, &value, sizeof value);
  device.GetQueue().Submit(1, &commands);

  const auto mapped = co_await co::mapAsync(result, wgpu::MapMode::Read);
  if (mapped.status != wgpu::MapAsyncStatus::Success) throw std::runtime_error(mapped.message);
  co_return *static_cast<const uint32_t*>(result.GetConstMappedRange());
}

co::Task<uint32_t> sumOfSquares(wgpu::Instance instance) {
  const auto adapter = co_await co::requestAdapter(instance);
  if (!adapter.value) throw std::runtime_error(adapter.message);
  const auto device = co_await co::requestDevice(adapter.value);
  if (!device.value) throw std::runtime_error(device.message);

  const wgpu::ShaderSourceWGSL source{{.code = kShader}};
  const wgpu::ShaderModuleDescriptor module{.nextInChain = &source};
  const wgpu::ComputePipelineDescriptor descriptor{
      .compute = {.module = device.value.CreateShaderModule(&module)}};
  const auto pipeline = co_await co::createComputePipeline(device.value, &descriptor);
  if (!pipeline.value) throw std::runtime_error(pipeline.message);

  // All three are submitted before the first is awaited.
  std::array jobs{square(device.value, pipeline.value, 2), square(device.value, pipeline.value, 3),
                  square(device.value, pipeline.value, 6)};
  uint32_t sum = 0;
  for (co::Task<uint32_t>& job : jobs) sum += co_await job;
  co_return sum;
}

int main() {
  const wgpu::Instance instance = wgpu::CreateInstance();
  try {
    const uint32_t sum = co::run(instance, sumOfSquares(instance));
    std::printf("2, 3 and 6 squared add up to %u\n", sum);
    return sum == 49 ? 0 : 1;
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
