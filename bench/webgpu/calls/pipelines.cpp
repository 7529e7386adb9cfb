// Creating pipelines.

#include <random>

#include "webgpu/render_state.h"

namespace bench {
namespace {

// A shader pair that no cache has seen, the driver's on disk included: both stages hold a random
// number. It covers the target with red of 10 / 255.
std::string newShaderPair() {
  static std::mt19937 random(std::random_device{}());
  return "const kNew = " + std::to_string(random() | 1u << 20) + R"(u;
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

enum class Wanted { Created, Drawn };

// Times the second pipeline of a new shader pair, which differs from the first in its blend state.
void createBlendVariant(Wanted wanted) {
  constexpr WGPUExtent3D kExtent{64, 1, 1};
  constexpr WGPUTextureFormat kFormat = WGPUTextureFormat_RGBA8Unorm;
  const Gpu& gpu = Gpu::open();
  const Texture target =
      gpu.texture(kExtent, kFormat, WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc);
  const TextureView view = wgpuTextureCreateView(target, nullptr);
  const auto draw = [&](WGPURenderPipeline pipeline, WGPULoadOp loadOp) {
    gpu.run([&](WGPUCommandEncoder encoder) {
      const RenderPassEncoder pass =
          beginRenderPass(encoder, {.view = view, .loadOp = loadOp, .storeOp = WGPUStoreOp_Store});
      wgpuRenderPassEncoderSetPipeline(pass, pipeline);
      wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
      wgpuRenderPassEncoderEnd(pass);
    });
    gpu.waitIdle();
  };
  const WGPUBlendComponent add{WGPUBlendOperation_Add, WGPUBlendFactor_One, WGPUBlendFactor_One};
  const WGPUBlendState blend{add, add};
  const double seconds = medianOf([&] {
    const ShaderModule module = gpu.shader(newShaderPair());
    RenderState state(module, kFormat);
    const RenderPipeline first = state.create(gpu);
    draw(first, WGPULoadOp_Clear);
    state.targets[0].blend = &blend;
    RenderPipeline second;
    const double creating = timed([&] { second = state.create(gpu); });
    const double drawing = timed([&] { draw(second, WGPULoadOp_Load); });
    check(gpu.read(target, kExtent)[0] == 20, "the variant did not blend");
    return wanted == Wanted::Drawn ? creating + drawing : creating;
  });
  report(seconds * kMilli);
}

const Case pipelineCases[] = {
    {"blend-variant", [] { createBlendVariant(Wanted::Created); }},
    {"blend-variant-drawn", [] { createBlendVariant(Wanted::Drawn); }},
};

}  // namespace
}  // namespace bench
