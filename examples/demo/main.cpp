// The demo: simulates and draws two colliding galaxies while a second thread streams textures in
// and destroys them. It saves the last frame, and shows that the destroyed memory has come back
// although every handle to it is still held.

#include <skua/skua.h>
#include <stb_image_write.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "galaxies.h"
#include "sky.h"

namespace demo {
namespace {

using Clock = std::chrono::steady_clock;

constexpr WGPUExtent3D kPictureSize{kWidth, kHeight, 1};
constexpr uint32_t kRowBytes = kWidth * 4;

double mebibytes(uint64_t bytes) { return static_cast<double>(bytes) / (1 << 20); }

// Returns whether the adapter is a software one.
bool printAdapter(WGPUDevice device) {
  WGPUAdapterInfo info = WGPU_ADAPTER_INFO_INIT;
  wgpuDeviceGetAdapterInfo(device, &info);
  printf("Adapter   %.*s, %.*s\n", static_cast<int>(info.device.length), info.device.data,
         static_cast<int>(info.description.length), info.description.data);
  const bool isSoftware = info.adapterType == WGPUAdapterType_CPU;
  wgpuAdapterInfoFreeMembers(info);
  return isSoftware;
}

// Of resources, destroyed or not.
uint64_t bytesHeld(WGPUDevice device) {
  WGPUSkuaMemoryReport report = WGPU_SKUA_MEMORY_REPORT_INIT;
  require(wgpuDeviceSkuaGetMemoryReport(device, 0, &report) == WGPUStatus_Success, "no report");
  const uint64_t bytes = report.liveBytes + report.awaitingGPUBytes;
  wgpuSkuaMemoryReportFreeMembers(report);
  return bytes;
}

// The report only looks, so what it sees return has returned by itself.
void printMemory(WGPUDevice device, uint64_t before, uint64_t peak) {
  const Clock::time_point patience = Clock::now() + std::chrono::seconds(5);
  while (bytesHeld(device) > before && Clock::now() < patience) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  const uint64_t after = bytesHeld(device);
  const uint64_t streamed = kSkyTextures * kSkyTextureBytes;
  printf("Streamed  %u textures, %.0f MiB, on a second thread; each was destroyed in flight\n",
         kSkyTextures, mebibytes(streamed));
  printf("Memory    %.0f MiB came back, with every handle still held",
         mebibytes(streamed + before - after));
  printf(" (in use: %.0f MiB before, %.0f at most, %.0f after)\n", mebibytes(before),
         mebibytes(peak), mebibytes(after));
  require(after <= before, "memory is still held");
}

void save(Gpu& gpu, WGPUTexture picture, const char* path) {
  WGPUBuffer copy = gpu.buffer("pixels", uint64_t{kRowBytes} * kHeight,
                               WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, nullptr);
  const WGPUTexelCopyTextureInfo from{.texture = picture};
  const WGPUTexelCopyBufferInfo to{.layout = {0, kRowBytes, kHeight}, .buffer = copy};
  wgpuCommandEncoderCopyTextureToBuffer(encoder, &from, &to, &kPictureSize);
  submit(gpu.queue, encoder);

  const auto* pixels = static_cast<const uint32_t*>(mapForReading(gpu.instance, copy));
  require(stbi_write_png(path, kWidth, kHeight, 4, pixels, kRowBytes), "cannot write the picture");
  printf("Picture   %s\n", path);
  const auto bright = std::count_if(pixels, pixels + size_t{kWidth} * kHeight,
                                    [](uint32_t pixel) { return (pixel & 255) > 200; });
  require(bright > 1'000 && bright < 100'000, "the picture does not show two bright cores");
}

void run(WGPUInstance instance, WGPUDevice device, const char* path) {
  const bool isSoftware = printAdapter(device);
  const uint32_t starCount = isSoftware ? 1 << 18 : 1 << 21;
  const uint32_t frames = isSoftware ? 24 : Galaxies::kSteps;

  Gpu gpu(instance, device);
  WGPUTextureView sky =
      gpu.view(gpu.texture("sky", kPictureSize, kLightFormat,
                           WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_TextureBinding));
  WGPUTexture picture = gpu.texture("picture", kPictureSize, Galaxies::kPictureFormat,
                                    WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc);
  WGPUTextureView pictureView = gpu.view(picture);
  Galaxies galaxies(gpu, starCount, sky);
  galaxies.submitFrame(0, pictureView);
  await(instance, workDone(gpu.queue));

  const uint64_t before = bytesHeld(device);
  uint64_t peak = before;
  Gpu streamerGpu(instance, device);
  std::thread streamer([&] { streamSky(streamerGpu, sky); });
  const Clock::time_point start = Clock::now();
  for (uint32_t frame = 0; frame < frames; ++frame) {
    const WGPUFuture previousFrame = workDone(gpu.queue);
    galaxies.submitFrame(Galaxies::kSteps / frames, pictureView);
    peak = std::max(peak, bytesHeld(device));
    await(instance, previousFrame);
  }
  await(instance, workDone(gpu.queue));
  const std::chrono::duration<double> elapsed = Clock::now() - start;
  printf("Frames    %u of %u stars at %u x %u, %.1f a second\n", frames, starCount, kWidth, kHeight,
         frames / elapsed.count());

  streamer.join();
  printMemory(device, before, peak);
  galaxies.submitFrame(0, pictureView);  // Once more, now that the sky is whole.
  save(gpu, picture, path);
}

}  // namespace
}  // namespace demo

int main(int argc, char** argv) {
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
    fprintf(stderr, "usage: %s [PICTURE.png]\n", argv[0]);
    return 2;
  }
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUDevice device = createDevice(instance);
  demo::run(instance, device, argc == 2 ? argv[1] : "demo.png");
  wgpuDeviceRelease(device);
  wgpuInstanceRelease(instance);
  return 0;
}
