// Making a texture's mip levels from its first, with a view and a bind group made for each level.

#include <bit>

#include "data.h"
#include "webgpu/render_state.h"

namespace bench {
namespace {

constexpr WGPUTextureFormat kMipFormat = WGPUTextureFormat_RGBA8Unorm;

// A texel is the last of the four above it, which makes every level exactly predictable.
constexpr const char* kShrinkShader = R"(
@group(0) @binding(0) var above: texture_2d<f32>;
@group(0) @binding(1) var below: texture_storage_2d<rgba8unorm, write>;

fn shrink(texel: vec2u) -> vec4f { return textureLoad(above, texel * 2u + 1u, 0); }

@fragment fn paint(corner: Corner) -> @location(0) vec4f {
  return shrink(vec2u(corner.position.xy));
}
@compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
  if (all(id.xy < textureDimensions(below))) { textureStore(below, id.xy, shrink(id.xy)); }
}
)";

// Records the making of one level, of the given side.
using Shrink = std::function<void(WGPUCommandEncoder, WGPUTextureView above, WGPUTextureView below,
                                  uint32_t side)>;

double measureMipChains(const Gpu& gpu, uint32_t side, uint32_t count, WGPUTextureUsage usage,
                        const Shrink& shrink) {
  if (gpu.isSoftware()) side = std::min(side, 256u);
  const auto levels = static_cast<uint32_t>(std::bit_width(side));
  const WGPUExtent3D extent{side, side, 1};
  const std::vector<uint32_t> first = countingWords(size_t{side} * side);
  usage |= WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst;
  std::vector<Texture> textures;
  for (uint32_t i = 0; i < count; ++i) {
    textures.push_back(gpu.texture(extent, kMipFormat, usage, levels));
    const WGPUTexelCopyTextureInfo to = texelsOf(textures.back());
    const WGPUTexelCopyBufferLayout layout{0, side * 4, side};
    wgpuQueueWriteTexture(gpu.queue(), &to, first.data(), first.size() * 4, &layout, &extent);
  }
  const double seconds = medianUntilRun(gpu, [&](WGPUCommandEncoder encoder) {
    for (const Texture& texture : textures) {
      for (uint32_t level = 1; level < levels; ++level) {
        shrink(encoder, viewOfLevel(texture, level - 1), viewOfLevel(texture, level),
               side >> level);
      }
    }
  });
  for (const Texture& texture : textures) {
    check(gpu.read(texture, {1, 1, 1}, levels - 1)[0] == first.back(), "the last level is wrong");
  }
  return seconds / count;
}

void shrinkByPasses(uint32_t firstSide, uint32_t count) {
  const Gpu& gpu = Gpu::open();
  const RenderPipeline pipeline =
      RenderState(gpu.shader(std::string(kCoverShader) + kShrinkShader), kMipFormat).create(gpu);
  const BindGroupLayout layout = wgpuRenderPipelineGetBindGroupLayout(pipeline, 0);
  const auto shrink = [&](WGPUCommandEncoder encoder, WGPUTextureView above, WGPUTextureView below,
                          uint32_t) {
    const BindGroup group = gpu.bindGroupOf(layout, {{.textureView = above}});
    const RenderPassEncoder pass = beginRenderPass(encoder, cleared(below));
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 0, nullptr);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    wgpuRenderPassEncoderEnd(pass);
  };
  report(measureMipChains(gpu, firstSide, count, WGPUTextureUsage_RenderAttachment, shrink) *
         kMicro);
}

void shrinkByDispatches(uint32_t firstSide, uint32_t count) {
  const Gpu& gpu = Gpu::open();
  const ComputePipeline pipeline = gpu.computePipeline(std::string(kCoverShader) + kShrinkShader);
  const BindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0);
  const auto shrink = [&](WGPUCommandEncoder encoder, WGPUTextureView above, WGPUTextureView below,
                          uint32_t side) {
    const BindGroup group =
        gpu.bindGroupOf(layout, {{.textureView = above}, {.binding = 1, .textureView = below}});
    ComputePass(encoder, pipeline).dispatch(group, (side + 7) / 8, (side + 7) / 8);
  };
  report(measureMipChains(gpu, firstSide, count, WGPUTextureUsage_StorageBinding, shrink) * kMicro);
}

const Case mipChainCases[] = {
    {"mip-passes", [] { shrinkByPasses(64, 20); }},
    {"mip-passes-large", [] { shrinkByPasses(2048, 1); }},
    {"mip-dispatches", [] { shrinkByDispatches(64, 20); }},
    {"mip-dispatches-large", [] { shrinkByDispatches(2048, 1); }},
};

}  // namespace
}  // namespace bench
