#include "sky.h"

namespace demo {
namespace {

constexpr const char* kShader =
#include "sky.wgsl.inc"
    ;

// Stands in for decoding a file.
void fillWithNoise(std::vector<uint64_t>& texels, uint64_t& state) {
  for (uint64_t& twoTexels : texels) {
    state ^= state << 13;
    state ^= state >> 7;
    twoTexels = state ^= state << 17;
  }
}

}  // namespace

void streamSky(Gpu& gpu, WGPUTextureView sky) {
  const WGPUBlendComponent add{WGPUBlendOperation_Add, WGPUBlendFactor_One, WGPUBlendFactor_One};
  const WGPUBlendState blend{add, add};
  WGPURenderPipeline pipeline = gpu.quadPipeline("sky", gpu.shader(kShader), kLightFormat, &blend);
  WGPUSampler sampler = gpu.smoothSampler(WGPUAddressMode_Repeat);

  const WGPUExtent3D size{kSkyTextureSize, kSkyTextureSize, 1};
  const WGPUTexelCopyBufferLayout layout{0, kSkyTextureSize * 4, kSkyTextureSize};
  std::vector<uint64_t> texels(kSkyTextureBytes / sizeof(uint64_t));
  uint64_t state = 0x9E3779B97F4A7C15;
  for (uint32_t i = 0; i < kSkyTextures; ++i) {
    WGPUTexture texture = gpu.texture("streamed", size, WGPUTextureFormat_RGBA8Unorm,
                                      WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst);
    fillWithNoise(texels, state);
    const WGPUTexelCopyTextureInfo destination{.texture = texture};
    wgpuQueueWriteTexture(gpu.queue, &destination, texels.data(), kSkyTextureBytes, &layout, &size);

    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, nullptr);
    gpu.quad("sky", pipeline, {bind(0, gpu.view(texture)), bind(1, sampler)})
        .draw(encoder, sky, WGPULoadOp_Load, i);
    submit(gpu.queue, encoder);
    wgpuTextureDestroy(texture);
    if (i % 4 == 3) await(gpu.instance, workDone(gpu.queue));  // Stay only a little ahead.
  }
}

}  // namespace demo
