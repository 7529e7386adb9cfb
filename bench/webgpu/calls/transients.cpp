// Large resources that a program makes, uses and destroys in each step.

#include "webgpu/fixtures.h"
#include "webgpu/memory_probe.h"

namespace bench {
namespace {

constexpr uint32_t kBuffers = 4;
constexpr int64_t kBufferBytes = 32 << 20;

// A dispatch adds one to the first word of each new buffer, which must have been zero.
double churnBuffers(
    const Gpu& gpu, const std::function<void()>& afterLastStep = [] {}) {
  const Counters kernel(gpu, 0);
  const Buffer results = gpu.storage(kBuffers * sizeof(uint32_t));
  const double seconds = medianUntilDone(gpu, [&] {
    std::vector<Buffer> buffers;
    for (uint32_t i = 0; i < kBuffers; ++i) buffers.push_back(gpu.storage(kBufferBytes));
    gpu.run([&](WGPUCommandEncoder encoder) {
      for (uint64_t i = 0; i < kBuffers; ++i) {
        ComputePass(encoder, kernel.pipeline())
            .dispatch(gpu.bindGroup(kernel.layout(), {buffers[i]}));
        wgpuCommandEncoderCopyBufferToBuffer(encoder, buffers[i], 0, results, i * 4, 4);
      }
    });
    for (const Buffer& buffer : buffers) wgpuBufferDestroy(buffer);
  });
  afterLastStep();
  check(gpu.read(results, kBuffers) == std::vector<uint32_t>(kBuffers, 1), "a new buffer is wrong");
  return seconds;
}

// After the last step the program makes no call. The memory is back when the process holds less
// than one of the buffers more than it did before the first step.
void awaitMemoryAfterChurn() {
  constexpr const char* kRow = "memory-return-churn";
  const double patience = options().quick ? 0.01 : 1.5;
  const Gpu& gpu = Gpu::open();
  const MemoryProbe probe(gpu.isSoftware());
  Counters warmUp(gpu, 1);
  warmUp.submit(1);
  warmUp.checkCounts();
  const int64_t before = probe.bytesInUse();
  if (before == 0) return reportUnmeasurable("the driver does not show its use");
  double delay = 0;
  churnBuffers(gpu, [&] {
    const double end = now();
    while (probe.bytesInUse() - before >= kBufferBytes && now() < end + patience) sleepFor(0.001);
    delay = now() - end;
  });
  delay >= patience ? reportMoreThan(kRow, patience * kMilli) : report(delay * kMilli);
}

// A pass clears each new target to the number of the step, and its last texel is copied out.
void churnTargets() {
  constexpr uint32_t kTargets = 6;
  constexpr uint32_t kSide = 2048;
  const Gpu& gpu = Gpu::open();
  const Buffer results = gpu.storage(kTargets * sizeof(uint32_t));
  uint32_t red = 0;
  const auto use = [&](WGPUCommandEncoder encoder, WGPUTexture target, uint64_t index) {
    const TextureView view = wgpuTextureCreateView(target, nullptr);
    wgpuRenderPassEncoderEnd(beginRenderPass(encoder, {.view = view,
                                                       .loadOp = WGPULoadOp_Clear,
                                                       .storeOp = WGPUStoreOp_Store,
                                                       .clearValue = {red / 255.0}}));
    const WGPUTexelCopyTextureInfo from = texelsOf(target, {kSide - 1, kSide - 1, 0});
    const WGPUTexelCopyBufferInfo to{{index * 4, 256, 1}, results};
    const WGPUExtent3D texel{1, 1, 1};
    wgpuCommandEncoderCopyTextureToBuffer(encoder, &from, &to, &texel);
  };
  const double seconds = medianUntilDone(gpu, [&] {
    red = red % 255 + 1;
    std::vector<Texture> targets;
    for (uint32_t i = 0; i < kTargets; ++i) {
      targets.push_back(gpu.texture({kSide, kSide, 1}, WGPUTextureFormat_RGBA8Unorm,
                                    WGPUTextureUsage_RenderAttachment |
                                        WGPUTextureUsage_TextureBinding |
                                        WGPUTextureUsage_CopySrc));
    }
    gpu.run([&](WGPUCommandEncoder encoder) {
      for (uint32_t i = 0; i < kTargets; ++i) use(encoder, targets[i], i);
    });
    for (const Texture& target : targets) wgpuTextureDestroy(target);
  });
  check(gpu.read(results, kTargets) == std::vector<uint32_t>(kTargets, red), "a target is wrong");
  report(seconds * kMilli);
}

const Case transientCases[] = {
    {"transient-buffers", [] { report(churnBuffers(Gpu::open()) * kMilli); }},
    {"memory-return-churn", awaitMemoryAfterChurn},
    {"transient-targets", churnTargets},
};

}  // namespace
}  // namespace bench
