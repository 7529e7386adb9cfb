// Draws: each kind of draw call, in a pass and in a bundle.

#include <numeric>

#include "render_calls.h"
#include "webgpu/canvas.h"
#include "webgpu/fixtures.h"

namespace bench {
namespace {

enum class Call { Plain, Indexed, Indirect, IndexedIndirect };

// What each kind of call needs in order to mark any pixel of a canvas.
class Marker {
 public:
  explicit Marker(const Gpu& gpu) {
    std::vector<uint32_t> numbers(kDraws);
    std::iota(numbers.begin(), numbers.end(), 0);
    std::vector<Record> records;
    for (const uint32_t i : numbers) records.push_back({1, 1, i, 0, 0});
    indices_ = gpu.filled(WGPUBufferUsage_Index, numbers);
    arguments_ = gpu.filled(WGPUBufferUsage_Indirect | WGPUBufferUsage_Storage, records);
  }

  // Marks `count` pixels from `first` on, with a call for each.
  template <typename Encoder>
  void mark(Encoder encoder, Call call, uint32_t first, uint32_t count) const {
    if (call == Call::Indexed || call == Call::IndexedIndirect) {
      callSetIndexBuffer(encoder, WGPUBuffer{indices_}, WGPUIndexFormat_Uint32, 0, WGPU_WHOLE_SIZE);
    }
    WGPUBuffer arguments = arguments_;
    for (uint32_t i = first; i < first + count; ++i) {
      switch (call) {
        case Call::Plain: callDraw(encoder, 1, 1, i, 0); break;
        case Call::Indexed: callDrawIndexed(encoder, 1, 1, i, 0, 0); break;
        case Call::Indirect: callDrawIndirect(encoder, arguments, i * sizeof(Record)); break;
        case Call::IndexedIndirect:
          callDrawIndexedIndirect(encoder, arguments, i * sizeof(Record));
          break;
      }
    }
  }

 private:
  using Record = std::array<uint32_t, 5>;  // A draw with no indices reads the first four words.

  Buffer indices_;
  Buffer arguments_;
};

// The time of a draw, among `passes` passes of `draws` each.
double drawInPasses(Call call, uint32_t passes, uint32_t draws) {
  const Gpu& gpu = Gpu::open();
  const Canvas canvas(gpu);
  const Marker marker(gpu);
  const double seconds = medianUntilRun(gpu, [&](WGPUCommandEncoder encoder) {
    for (uint32_t i = 0; i < passes; ++i) {
      canvas.pass(encoder,
                  [&](WGPURenderPassEncoder pass) { marker.mark(pass, call, i * draws, draws); });
    }
  });
  canvas.checkMarks(passes * draws);
  return seconds / (passes * draws);
}

enum class Bundles { Kept, New };

// The time of a draw, among `count` bundles of `draws` each. They take turns with the `calls`.
double drawInBundles(Bundles age, uint32_t count, uint32_t draws, const std::vector<Call>& calls) {
  const Gpu& gpu = Gpu::open();
  const Canvas canvas(gpu);
  const Marker marker(gpu);
  std::vector<RenderBundle> bundles(count);
  std::vector<WGPURenderBundle> handles(count);
  const double seconds = medianUntilRun(gpu, [&](WGPUCommandEncoder encoder) {
    for (uint32_t i = 0; i < count && (age == Bundles::New || !handles[i]); ++i) {
      handles[i] = bundles[i] = canvas.bundle([&](WGPURenderBundleEncoder bundle) {
        marker.mark(bundle, calls[i % calls.size()], i * draws, draws);
      });
    }
    canvas.pass(encoder, [&](WGPURenderPassEncoder pass) {
      wgpuRenderPassEncoderExecuteBundles(pass, count, handles.data());
    });
  });
  canvas.checkMarks(count * draws);
  return seconds / (count * draws);
}

// One draw of a million points. With indices it marks every pixel many times, and without them the
// points after the last pixel lie outside the canvas.
void drawLargeMesh(Call call) {
  const Gpu& gpu = Gpu::open();
  const Canvas canvas(gpu);
  const uint32_t count = options().quick ? 2 * Canvas::kPixels : 1 << 20;
  std::vector<uint32_t> numbers(count);
  for (uint32_t i = 0; i < count; ++i) numbers[i] = i % Canvas::kPixels;
  const Buffer indices = gpu.filled(WGPUBufferUsage_Index, numbers);
  const Buffer arguments = gpu.filled(WGPUBufferUsage_Indirect, std::array{count, 1u, 0u, 0u, 0u});
  const auto draw = [&](WGPURenderPassEncoder pass) {
    wgpuRenderPassEncoderSetIndexBuffer(pass, indices, WGPUIndexFormat_Uint32, 0, WGPU_WHOLE_SIZE);
    switch (call) {
      case Call::Plain: callDraw(pass, count, 1, 0, 0); break;
      case Call::Indexed: callDrawIndexed(pass, count, 1, 0, 0, 0); break;
      case Call::Indirect: callDrawIndirect(pass, WGPUBuffer{arguments}, 0); break;
      case Call::IndexedIndirect: callDrawIndexedIndirect(pass, WGPUBuffer{arguments}, 0); break;
    }
  };
  const double seconds =
      medianUntilRun(gpu, [&](WGPUCommandEncoder encoder) { canvas.pass(encoder, draw); });
  canvas.checkMarks(Canvas::kPixels);
  report(seconds * kMicro);
}

// A bundle of the whole scene is recorded, and executed once.
void recordScene() {
  const Gpu& gpu = Gpu::open();
  const Scene scene(gpu, kDraws);
  const double seconds =
      medianSubmitTime(gpu, [&] { gpu.submit(scene.recordReplay(scene.recordBundle())); });
  scene.checkTarget();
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

const std::vector kDirect{Call::Plain, Call::Indexed};
const std::vector kIndirect{Call::Indirect, Call::IndexedIndirect};

const Case drawCases[] = {
    {"draws-plain", [] { report(drawInPasses(Call::Plain, 1, kDraws) * kNano); }},
    {"draws-indexed", [] { report(drawInPasses(Call::Indexed, 1, kDraws) * kNano); }},
    {"draw-large", [] { drawLargeMesh(Call::Indexed); }},
    {"draw-large-plain", [] { drawLargeMesh(Call::Plain); }},
    {"indirect-draw-large", [] { drawLargeMesh(Call::IndexedIndirect); }},
    {"indirect-draw-large-plain", [] { drawLargeMesh(Call::Indirect); }},
    {"indirect-draws", [] { report(drawInPasses(Call::IndexedIndirect, 1, kDraws) * kNano); }},
    {"indirect-draws-plain", [] { report(drawInPasses(Call::Indirect, 1, kDraws) * kNano); }},
    {"indirect-draw-passes", [] { report(drawInPasses(Call::IndexedIndirect, 200, 1) * kMicro); }},
    {"bundles-small", [] { report(drawInBundles(Bundles::Kept, 1'000, 4, kDirect) * kNano); }},
    {"bundles-small-new", [] { report(drawInBundles(Bundles::New, 1'000, 4, kDirect) * kNano); }},
    {"bundles-indirect", [] { report(drawInBundles(Bundles::Kept, 2, 5'000, kIndirect) * kNano); }},
    {"bundle-new", recordScene},
    {"bundle-viewports", replayUnderViewports},
};

}  // namespace
}  // namespace bench
