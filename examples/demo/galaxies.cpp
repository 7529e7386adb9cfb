#include "galaxies.h"

#include <array>

namespace demo {
namespace {

constexpr const char* kShader =
#include "galaxies.wgsl.inc"
    ;

constexpr WGPUExtent3D kGlowSize{kWidth / 8, kHeight / 8, 1};
constexpr uint64_t kStarBytes = 32;
constexpr uint64_t kCoreBytes = 16;
constexpr uint64_t kFilmPixelBytes = 12;

}  // namespace

Galaxies::Galaxies(Gpu& gpu, uint32_t starCount, WGPUTextureView sky)
    : gpu_(gpu),
      starCount_(starCount),
      frame_(gpu.buffer("frame", 8, WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst)),
      film_(gpu.buffer("film", kFilmPixelBytes * kWidth * kHeight,
                       WGPUBufferUsage_Storage | WGPUBufferUsage_CopyDst)) {
  WGPUBuffer stars = gpu.buffer("stars", kStarBytes * starCount, WGPUBufferUsage_Storage);
  WGPUBuffer orbit = gpu.buffer("orbit", kCoreBytes * kSteps, WGPUBufferUsage_Storage);
  const auto glowTexture = [&](const char* label) {
    return gpu.view(gpu.texture(label, kGlowSize, kLightFormat,
                                WGPUTextureUsage_StorageBinding | WGPUTextureUsage_TextureBinding));
  };
  WGPUTextureView coarse = glowTexture("coarse light");
  WGPUTextureView glow = glowTexture("glow");
  WGPUSampler sampler = gpu.smoothSampler(WGPUAddressMode_ClampToEdge);

  WGPUShaderModule shader = gpu.shader(kShader);
  advance_ = gpu.kernel(shader, "advance",
                        {bind(0, frame_), bind(1, stars), bind(2, orbit), bind(3, film_)});
  gather_ = gpu.kernel(shader, "gather", {bind(4, film_), bind(6, coarse)});
  blur_ = gpu.kernel(shader, "blur", {bind(5, coarse), bind(6, glow)});
  develop_ = gpu.quad("develop", gpu.quadPipeline("develop", shader, kPictureFormat),
                      {bind(4, film_), bind(5, glow), bind(7, sky), bind(8, sampler)});

  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, nullptr);
  gpu.kernel(shader, "plotOrbit", {bind(2, orbit)}).dispatch(encoder, 1);
  gpu.kernel(shader, "scatter", {bind(1, stars)}).dispatch(encoder, starCount / 256);
  submit(gpu.queue, encoder);
}

void Galaxies::submitFrame(uint32_t steps, WGPUTextureView picture) {
  const std::array<uint32_t, 2> range{stepsTaken_, stepsTaken_ + steps};
  stepsTaken_ += steps;
  wgpuQueueWriteBuffer(gpu_.queue, frame_, 0, range.data(), sizeof range);

  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu_.device, nullptr);
  wgpuCommandEncoderClearBuffer(encoder, film_, 0, WGPU_WHOLE_SIZE);
  advance_.dispatch(encoder, starCount_ / 256);
  gather_.dispatch(encoder, kGlowSize.width / 16, kGlowSize.height / 2);
  blur_.dispatch(encoder, kGlowSize.width / 16, kGlowSize.height / 2);
  develop_.draw(encoder, picture, WGPULoadOp_Clear);
  submit(gpu_.queue, encoder);
}

}  // namespace demo
