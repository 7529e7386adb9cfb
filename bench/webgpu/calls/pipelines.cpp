// Creating pipelines.

#include <random>

#include "webgpu/render_state.h"

namespace bench {
namespace {

// With this in its code, a shader is in no cache, not even the driver's on disk.
uint32_t newNumber() {
  static std::mt19937 random(std::random_device{}());
  return random() | 1u << 20;
}

// Both stages are new. They cover the target with a red of 10 / 255.
std::string newShaderPair() {
  return "const kNew = " + std::to_string(newNumber()) + R"(u;
struct Corner { @builtin(position) position: vec4f, @location(0) uv: vec2f }

@vertex fn place(@builtin(vertex_index) i: u32) -> Corner {
  let uv = vec2f(f32(i & 1u) * 2, f32(i & 2u));
  return Corner(vec4f(uv * 2 - 1, f32(i == kNew), 1), uv);
}
@fragment fn paint(corner: Corner) -> @location(0) vec4f {
  let glow = pow(length(corner.uv), 2.2) * f32(u32(corner.position.x) == kNew);
  return vec4f(10.0 / 255.0, glow, 0, 0);
}
)";
}

constexpr WGPUTextureFormat kStripFormat = WGPUTextureFormat_RGBA8Unorm;

// A small target on which to try a pipeline.
class Strip {
 public:
  explicit Strip(const Gpu& gpu)
      : gpu_(gpu),
        target_(gpu.texture(kExtent, kStripFormat,
                            WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc)),
        view_(wgpuTextureCreateView(target_, nullptr)) {}

  // Returns when the GPU is done.
  void draw(WGPURenderPipeline pipeline, WGPULoadOp loadOp = WGPULoadOp_Clear) const {
    gpu_.run([&](WGPUCommandEncoder encoder) {
      const RenderPassEncoder pass =
          beginRenderPass(encoder, {.view = view_, .loadOp = loadOp, .storeOp = WGPUStoreOp_Store});
      wgpuRenderPassEncoderSetPipeline(pass, pipeline);
      wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
      wgpuRenderPassEncoderEnd(pass);
    });
    gpu_.waitIdle();
  }
  void checkRed(uint32_t red) const {
    check(gpu_.read(target_, kExtent)[0] == red, "a new pipeline drew the wrong colour");
  }

 private:
  static constexpr WGPUExtent3D kExtent{64, 1, 1};

  const Gpu& gpu_;
  Texture target_;
  TextureView view_;
};

enum class Wanted { Created, Drawn };

// Times the second pipeline of a new shader pair, which differs from the first in its blend state.
void createBlendVariant(Wanted wanted) {
  const Gpu& gpu = Gpu::open();
  const Strip strip(gpu);
  const WGPUBlendComponent add{WGPUBlendOperation_Add, WGPUBlendFactor_One, WGPUBlendFactor_One};
  const WGPUBlendState blend{add, add};
  const double seconds = medianOf([&] {
    const ShaderModule module = gpu.shader(newShaderPair());
    RenderState state(module, kStripFormat);
    const RenderPipeline first = state.create(gpu);
    strip.draw(first);
    state.targets[0].blend = &blend;
    RenderPipeline second;
    const double creating = timed([&] { second = state.create(gpu); });
    const double drawing = timed([&] { strip.draw(second, WGPULoadOp_Load); });
    strip.checkRed(20);
    return wanted == Wanted::Drawn ? creating + drawing : creating;
  });
  report(seconds * kMilli);
}

// One shader pair under many blend states that all blend, which a driver may serve with one
// compile. Every factor is 1 here, so each pipeline adds its red to the target's.
void createManyBlendVariants() {
  constexpr std::array kFactors{WGPUBlendFactor_One, WGPUBlendFactor_OneMinusSrcAlpha,
                                WGPUBlendFactor_OneMinusDstAlpha};
  const Gpu& gpu = Gpu::open();
  const Strip strip(gpu);
  const ShaderModule module = gpu.shader(newShaderPair());
  RenderState state(module, kStripFormat);
  std::vector<RenderPipeline> pipelines;
  std::vector<double> samples(options().quick ? 2 : 25);
  for (size_t i = 0; i < samples.size(); ++i) {
    const WGPUBlendState blend{{WGPUBlendOperation_Add, kFactors[i % 3], kFactors[i / 3 % 3]},
                               {WGPUBlendOperation_Add, kFactors[i / 9], WGPUBlendFactor_Zero}};
    state.targets[0].blend = &blend;
    samples[i] = timed([&] { pipelines.push_back(state.create(gpu)); });
    strip.draw(pipelines.back(), WGPULoadOp_Load);
  }
  strip.checkRed(10 * samples.size());
  report(percentile(samples, 0.5) * kMilli);
}

// From the source to the end of the first draw, since work may be put off until then.
void createRenderPipeline() {
  const Gpu& gpu = Gpu::open();
  const Strip strip(gpu);
  const double seconds = medianOf([&] {
    const std::string source = newShaderPair();
    const double elapsed =
        timed([&] { strip.draw(RenderState(gpu.shader(source), kStripFormat).create(gpu)); });
    strip.checkRed(10);
    return elapsed;
  });
  report(seconds * kMilli);
}

void repeatRenderPipeline() {
  const Gpu& gpu = Gpu::open();
  const Strip strip(gpu);
  const ShaderModule module = gpu.shader(newShaderPair());
  const RenderState state(module, kStripFormat);
  RenderPipeline latest;
  const double seconds = medianOf([&] { return timed([&] { latest = state.create(gpu); }); });
  strip.draw(latest);
  strip.checkRed(10);
  report(seconds * kMicro);
}

// A pipeline that is being created asynchronously.
template <typename Handle, typename Pipeline>
struct Promised {
  static void deliver(WGPUCreatePipelineAsyncStatus, Handle pipeline, WGPUStringView, void* self,
                      void*) {
    static_cast<Promised*>(self)->pipeline = pipeline;
    static_cast<Promised*>(self)->done = true;
  }

  WGPUFuture future{};
  std::atomic<bool> done = false;
  Pipeline pipeline;
};

// Asks for four pipelines from new source at once, and waits for them all. `use` checks one.
template <typename Handle, typename Pipeline>
void measureAsync(const Gpu& gpu, const auto& request, const auto& use) {
  if (kIsWgpuNative) return reportUnmeasurable("wgpu-native has no asynchronous pipelines");
  const double seconds = medianOf([&] {
    std::array<Promised<Handle, Pipeline>, 4> promises;
    const double elapsed = timed([&] {
      for (auto& each : promises) each.future = request(each);
      for (const auto& each : promises) gpu.wait(each.future, each.done);
    });
    for (const auto& each : promises) check(each.pipeline, "a pipeline was not created");
    use(promises.back().pipeline);
    return elapsed / promises.size();
  });
  report(seconds * kMilli);
}

void createRenderAsync() {
  const Gpu& gpu = Gpu::open();
  const Strip strip(gpu);
  const auto request = [&](auto& promise) {
    const ShaderModule module = gpu.shader(newShaderPair());
    const RenderState state(module, kStripFormat);
    return wgpuDeviceCreateRenderPipelineAsync(
        gpu.device(), &state.descriptor,
        {nullptr, WGPUCallbackMode_WaitAnyOnly, promise.deliver, &promise});
  };
  measureAsync<WGPURenderPipeline, RenderPipeline>(gpu, request, [&](WGPURenderPipeline pipeline) {
    strip.draw(pipeline);
    strip.checkRed(10);
  });
}

void createComputeAsync() {
  const Gpu& gpu = Gpu::open();
  const Buffer result = gpu.storage(sizeof(uint32_t));
  uint32_t number = 0;
  const auto request = [&](auto& promise) {
    number = newNumber();
    const ShaderModule module = gpu.shader(
        "@group(0) @binding(0) var<storage, read_write> result: u32;"
        "@compute @workgroup_size(1) fn main() { result = " +
        std::to_string(number) + "u; }");
    const WGPUComputePipelineDescriptor descriptor{
        .compute = {.module = module, .entryPoint = {"main", WGPU_STRLEN}}};
    return wgpuDeviceCreateComputePipelineAsync(
        gpu.device(), &descriptor,
        {nullptr, WGPUCallbackMode_WaitAnyOnly, promise.deliver, &promise});
  };
  measureAsync<WGPUComputePipeline, ComputePipeline>(
      gpu, request, [&](WGPUComputePipeline pipeline) {
        const BindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0);
        const BindGroup group = gpu.bindGroup(layout, {result});
        gpu.run(
            [&](WGPUCommandEncoder encoder) { ComputePass(encoder, pipeline).dispatch(group); });
        check(gpu.read(result, 1)[0] == number, "a new pipeline wrote the wrong number");
      });
}

const Case pipelineCases[] = {
    {"render-pipeline", createRenderPipeline},
    {"render-pipeline-again", repeatRenderPipeline},
    {"blend-variant", [] { createBlendVariant(Wanted::Created); }},
    {"blend-variant-drawn", [] { createBlendVariant(Wanted::Drawn); }},
    {"blend-variants", createManyBlendVariants},
    {"render-pipelines-async", createRenderAsync},
    {"compute-pipelines-async", createComputeAsync},
};

}  // namespace
}  // namespace bench
