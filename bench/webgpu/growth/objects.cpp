// Growth cases for objects that the implementation keeps in pools and tables.

#include <array>

#include "trial.h"
#include "webgpu/fixtures.h"

namespace bench {
namespace {

void createBindGroups(Trial& trial) {
  const Gpu& gpu = trial.gpu;
  const Counters counters(gpu, 0);
  std::vector<Buffer> buffers;
  for (uint32_t i = 0; i < trial.count; ++i) buffers.push_back(gpu.storage(sizeof(uint32_t)));
  for (uint32_t run = 1; trial.again(); ++run) {
    std::vector<BindGroup> groups;
    trial.time([&] {
      for (const Buffer& buffer : buffers) {
        groups.push_back(gpu.bindGroup(counters.layout(), {buffer}));
      }
    });
    gpu.submit(gpu.record([&](WGPUCommandEncoder encoder) {
      const ComputePass pass(encoder, counters.pipeline());
      for (const BindGroup& group : groups) pass.dispatch(group);
    }));
    trial.expect(gpu.read(buffers, 1), [&](uint32_t) { return run; });
    trial.timeRelease(groups);
  }
}

// Two storage buffers, whose binding numbers are the last two digits of `kind` and the two before.
struct Layouts {
  static constexpr uint32_t kKinds = 100 * 100;

  Layouts() = default;
  Layouts(const Gpu& gpu, uint32_t kind) : bindings{kind % 100, 100 + kind / 100} {
    const auto storage = [](uint32_t binding) {
      return WGPUBindGroupLayoutEntry{.binding = binding,
                                      .visibility = WGPUShaderStage_Compute,
                                      .buffer = {.type = WGPUBufferBindingType_Storage}};
    };
    group = gpu.bindGroupLayout({storage(bindings[0]), storage(bindings[1])});
    pipeline = gpu.pipelineLayout(group);
  }

  std::array<uint32_t, 2> bindings{};
  BindGroupLayout group;
  PipelineLayout pipeline;
};

void checkLayouts(const Gpu& gpu, const Layouts& layouts) {
  const auto [first, second] = layouts.bindings;
  const ComputePipeline pipeline = gpu.computePipeline(
      "@group(0) @binding(" + std::to_string(second) + ") var<storage, read_write> out: u32;" +
          "@compute @workgroup_size(1) fn main() { out = 7u; }",
      layouts.pipeline);
  const std::array buffers{gpu.storage(4), gpu.storage(4)};
  const BindGroup group =
      gpu.bindGroupOf(layouts.group, {{.binding = first, .buffer = buffers[0], .size = 4},
                                      {.binding = second, .buffer = buffers[1], .size = 4}});
  gpu.submit(gpu.record(
      [&](WGPUCommandEncoder encoder) { ComputePass(encoder, pipeline).dispatch(group); }));
  check(gpu.read(buffers, 1) == std::vector<uint32_t>{0, 7}, "a layout binds the wrong buffer");
}

// A check needs a pipeline, so only the newest layout has one.
void createLayouts(Trial& trial) {
  check(trial.count <= Layouts::kKinds, "there are not that many different layouts");
  while (trial.again()) {
    const auto kinds = trial.shuffled(Layouts::kKinds);
    std::vector<Layouts> layouts(trial.count);
    trial.time([&] {
      for (uint32_t i = 0; i < trial.count; ++i) layouts[i] = Layouts(trial.gpu, kinds[i]);
    });
    checkLayouts(trial.gpu, layouts.back());
    trial.timeRelease(layouts);
  }
}

// Samples past the right edge of a texture of two texels, and appends the texel to `reds`.
constexpr const char* kSamplingShader = R"(
struct Results { done: u32, reds: array<u32> }
@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var tried: sampler;
@group(0) @binding(2) var<storage, read_write> results: Results;

@compute @workgroup_size(1) fn main() {
  results.reds[results.done] = u32(textureSampleLevel(source, tried, vec2(1.25, 0.5), 0.0).r);
  results.done += 1u;
}
)";

// No two samplers have the same range of levels. The even ones repeat, and the odd ones clamp.
Sampler createSampler(const Gpu& gpu, uint32_t i) {
  const WGPUSamplerDescriptor descriptor{
      .addressModeU = i % 2 == 0 ? WGPUAddressMode_Repeat : WGPUAddressMode_ClampToEdge,
      .lodMaxClamp = static_cast<float>(i) / 256,
      .maxAnisotropy = 1};
  return wgpuDeviceCreateSampler(gpu.device(), &descriptor);
}

Texture createBlackAndWhite(const Gpu& gpu) {
  const WGPUExtent3D size{2, 1, 1};
  Texture texture = gpu.texture(size, WGPUTextureFormat_R8Unorm,
                                WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst);
  const std::array<uint8_t, 2> texels{0, 255};
  const WGPUTexelCopyTextureInfo to{.texture = texture, .aspect = WGPUTextureAspect_All};
  const WGPUTexelCopyBufferLayout layout{0, sizeof texels, 1};
  wgpuQueueWriteTexture(gpu.queue(), &to, texels.data(), sizeof texels, &layout, &size);
  return texture;
}

void createSamplers(Trial& trial) {
  const Gpu& gpu = trial.gpu;
  const ComputePipeline pipeline = gpu.computePipeline(kSamplingShader);
  const BindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0);
  const Texture texture = createBlackAndWhite(gpu);
  const TextureView view = wgpuTextureCreateView(texture, nullptr);
  while (trial.again()) {
    std::vector<Sampler> samplers(trial.count);
    const auto order = trial.shuffled();
    trial.time([&] {
      for (const uint32_t i : order) samplers[i] = createSampler(gpu, i);
    });
    const Buffer results = gpu.storage((1 + trial.count) * sizeof(uint32_t));
    gpu.submit(gpu.record([&](WGPUCommandEncoder encoder) {
      const ComputePass pass(encoder, pipeline);
      for (const Sampler& sampler : samplers) {
        pass.dispatch(
            gpu.bindGroupOf(layout, {{.binding = 0, .textureView = view},
                                     {.binding = 1, .sampler = sampler},
                                     {.binding = 2, .buffer = results, .size = WGPU_WHOLE_SIZE}}));
      }
    }));
    const std::vector<uint32_t> words = gpu.read(results, 1 + trial.count);
    trial.expect({words.begin() + 1, words.end()}, [](uint32_t i) { return i % 2; });
    // Other threads may still be releasing the bind groups of that check, which is not timed.
    sleepFor(0.015);
    trial.timeRelease(samplers);
  }
}

// Work-done futures, with a submit before every hundredth. All are made before the first wait, and
// each has a wait of its own.
void awaitFutures(Trial& trial) {
  const Gpu& gpu = trial.gpu;
  Counters counter(gpu, 1);
  while (trial.again()) {
    std::vector<WorkDone> futures(trial.count);
    const auto order = trial.shuffled();
    trial.time([&] {
      for (uint32_t i = 0; i < trial.count; ++i) {
        if (i % 100 == 0) counter.submit(1);
        gpu.onWorkDone(futures[i]);
      }
      for (const uint32_t i : order) gpu.wait(futures[i]);
    });
    counter.checkCounts();
  }
}

const Growth cases[] = {
    {"bind-groups", createBindGroups},
    {"layouts", createLayouts},
    {"samplers", createSamplers},
    {"futures", awaitFutures},
};

}  // namespace
}  // namespace bench
