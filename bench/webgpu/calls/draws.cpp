// Draws: each kind of draw call, in a pass and in a bundle.

#include <numeric>

#include "webgpu/canvas.h"
#include "webgpu/fixtures.h"

namespace bench {
namespace {

void drawIndexedIndirect() {
  using Record = std::array<uint32_t, 5>;
  const Gpu& gpu = Gpu::open();
  const Canvas canvas(gpu);
  std::vector<uint32_t> numbers(kDraws);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::vector<Record> records;
  for (const uint32_t i : numbers) records.push_back({1, 1, i, 0, 0});
  const Buffer indices = gpu.filled(WGPUBufferUsage_Index, numbers);
  const Buffer arguments = gpu.filled(WGPUBufferUsage_Indirect | WGPUBufferUsage_Storage, records);
  const double seconds = medianUntilRun(gpu, [&](WGPUCommandEncoder encoder) {
    canvas.pass(encoder, [&](WGPURenderPassEncoder pass) {
      wgpuRenderPassEncoderSetIndexBuffer(pass, indices, WGPUIndexFormat_Uint32, 0,
                                          WGPU_WHOLE_SIZE);
      for (uint32_t i = 0; i < kDraws; ++i) {
        wgpuRenderPassEncoderDrawIndexedIndirect(pass, arguments, i * sizeof(Record));
      }
    });
  });
  canvas.checkMarks(kDraws);
  report(seconds * kNano / kDraws);
}

// Ten bundles hold the scene. A frame has six passes, which show it in six places of one target.
void replayUnderViewports() {
  constexpr uint32_t kBundles = 10;
  constexpr uint32_t kViewports = 6;
  constexpr WGPUExtent3D kExtent{kTargetSize, kTargetSize * kViewports, 1};
  const Gpu& gpu = Gpu::open();
  const Scene scene(gpu, kDraws);
  std::vector<RenderBundle> bundles;
  for (uint32_t first = 0; first < kDraws; first += kDraws / kBundles) {
    bundles.push_back(scene.recordBundle(first, kDraws / kBundles));
  }
  const std::vector<WGPURenderBundle> handles(bundles.begin(), bundles.end());
  const Texture target = gpu.texture(kExtent, WGPUTextureFormat_RGBA8Unorm,
                                     WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc);
  const TextureView view = wgpuTextureCreateView(target, nullptr);
  const auto encode = [&](WGPUCommandEncoder encoder) {
    for (uint32_t i = 0; i < kViewports; ++i) {
      const RenderPassEncoder pass =
          beginRenderPass(encoder, {.view = view,
                                    .loadOp = i == 0 ? WGPULoadOp_Clear : WGPULoadOp_Load,
                                    .storeOp = WGPUStoreOp_Store});
      wgpuRenderPassEncoderSetViewport(pass, 0, i * kTargetSize, kTargetSize, kTargetSize, 0, 1);
      wgpuRenderPassEncoderExecuteBundles(pass, handles.size(), handles.data());
      wgpuRenderPassEncoderEnd(pass);
    }
  };
  const double seconds = medianSubmitTime(gpu, [&] { gpu.run(encode); });
  const std::vector<uint32_t> pixels = gpu.read(target, kExtent);
  for (size_t i = 0; i < kViewports; ++i) {
    checkScene(std::span(pixels).subspan(i * kTargetSize * kTargetSize), kDraws, 1);
  }
  report(seconds * kNano / (kViewports * kDraws));
}

const Case drawCases[] = {
    {"indirect-draws", drawIndexedIndirect},
    {"bundle-viewports", replayUnderViewports},
};

}  // namespace
}  // namespace bench
