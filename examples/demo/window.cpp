// The demo in a window: the galaxies meet again and again, until it is closed.
// With --test they meet once, in a few frames.

#include "window.h"

#include <algorithm>
#include <string>
#include <thread>

#include "galaxies.h"
#include "sky.h"

namespace demo {
namespace {

// Fits the picture into the window. The picture is sRGB, so sampling gives linear light.
constexpr const char* kShader = R"(
  @group(0) @binding(0) var picture: texture_2d<f32>;
  @group(0) @binding(1) var smoothly: sampler;
  @group(0) @binding(2) var<uniform> scale: vec2f;
  struct Corner { @builtin(position) position: vec4f, @location(0) uv: vec2f }

  @vertex fn place(@builtin(vertex_index) i: u32) -> Corner {
    let uv = vec2f(vec2u(i % 2, i / 2));
    return Corner(vec4f((uv * vec2f(2, -2) + vec2f(-1, 1)) * scale, 0, 1), uv);
  }

  @fragment fn paint(corner: Corner) -> @location(0) vec4f {
    return vec4f(pow(textureSample(picture, smoothly, corner.uv).rgb, vec3f(1 / 2.2)), 1);
  })";

bool isSoftware(WGPUDevice device) {
  WGPUAdapterInfo info = WGPU_ADAPTER_INFO_INIT;
  wgpuDeviceGetAdapterInfo(device, &info);
  const bool result = info.adapterType == WGPUAdapterType_CPU;
  wgpuAdapterInfoFreeMembers(info);
  return result;
}

void showEncounter(WGPUInstance instance, Window& window, uint32_t starCount, uint32_t frames) {
  Gpu gpu(instance, window.config.device);
  const auto target = [&](const char* label, WGPUTextureFormat format) {
    return gpu.view(
        gpu.texture(label, {kWidth, kHeight, 1}, format,
                    WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_TextureBinding));
  };
  WGPUTextureView sky = target("sky", kLightFormat);
  WGPUTextureView picture = target("picture", Galaxies::kPictureFormat);
  WGPUBuffer scale = gpu.buffer("scale", 8, WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst);
  const Quad show = gpu.quad(
      "show", gpu.quadPipeline("show", gpu.shader(kShader), window.config.format),
      {bind(0, picture), bind(1, gpu.smoothSampler(WGPUAddressMode_ClampToEdge)), bind(2, scale)});
  Galaxies galaxies(gpu, starCount, sky);

  Gpu streamerGpu(instance, gpu.device);
  std::thread streamer([&] { streamSky(streamerGpu, sky); });
  for (uint32_t frame = 0; frame < frames && beginFrame(&window); ++frame) {
    galaxies.submitFrame(Galaxies::kSteps / frames, picture);
    const float stretch = static_cast<float>(window.config.width * kHeight) /
                          static_cast<float>(window.config.height * kWidth);
    const float fit[] = {std::min(1 / stretch, 1.0F), std::min(stretch, 1.0F)};
    wgpuQueueWriteBuffer(gpu.queue, scale, 0, fit, sizeof fit);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, nullptr);
    show.draw(encoder, window.frame, WGPULoadOp_Clear);
    submit(gpu.queue, encoder);
    endFrame(&window);
  }
  streamer.join();
}

}  // namespace
}  // namespace demo

int main(int argc, char** argv) {
  const bool isTest = argc == 2 && argv[1] == std::string("--test");
  require(argc == 1 || isTest, "the only option is --test");

  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  Window window = openWindow(instance, "Skua: two galaxies", demo::kWidth, demo::kHeight);
  const bool isSlow = demo::isSoftware(window.config.device);
  const uint32_t frames = isSlow ? 24 : demo::Galaxies::kSteps;
  do {
    demo::showEncounter(instance, window, isSlow ? 1 << 18 : 1 << 21, isTest ? 2 : frames);
  } while (!isTest && !shouldClose(window.native));
  closeWindow(&window);
  wgpuInstanceRelease(instance);
  return 0;
}
