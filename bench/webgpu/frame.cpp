// Whole frames: their time until the GPU is done, and the memory that the process holds for them.

#include <optional>
#include <random>

#include "canvas.h"
#include "fixtures.h"
#include "memory_probe.h"
#include "renderer.h"

namespace bench {
namespace {

constexpr double kMebibyte = 1 << 20;

const Case frame("frame", [] {
  const Gpu& gpu = Gpu::open();
  Town town = gpu.isSoftware() ? Town(32, 18) : Town(80, 45);
  std::optional<Renderer> renderer;
  // Frames follow one another with no pause, so clean-up that one puts off is paid by the next.
  const auto cycle = [&] {
    for (uint32_t i = 0; i < Town::kFramesPerCycle; ++i) {
      renderer->submitFrame();
      gpu.waitIdle();
    }
  };

  PeakMemory peak(gpu.isSoftware());
  peak.watch([&] {
    renderer.emplace(gpu, town);
    cycle();
  });
  std::vector<double> cpuTimes;
  const double seconds = medianOf([&] {
    const double start = processCpuTime();
    const double elapsed = timed(cycle);
    cpuTimes.push_back(processCpuTime() - start);
    return elapsed;
  });
  peak.watch(cycle);
  town.checkPicture(renderer->readPicture());

  report("frame", seconds * kMilli / Town::kFramesPerCycle);
  report("frame-cpu", percentile(cpuTimes, 0.5) * kMilli / Town::kFramesPerCycle);
  report("frame-host-memory", static_cast<double>(peak.hostBytes()) / kMebibyte);
  if (gpu.isSoftware()) {
    reportUnmeasurable("frame-device-memory", "a software adapter's memory is host memory");
  } else if (peak.deviceBytes() < int64_t{4} * town.width() * town.height()) {
    reportUnmeasurable("frame-device-memory", "the driver does not show its use");
  } else {
    report("frame-device-memory", static_cast<double>(peak.deviceBytes()) / kMebibyte);
  }
});

// Every frame is the same work: one command buffer with many draws among 99 with one dispatch. Only
// the large one's place changes, as with a job system, so every recycled buffer gets to hold it.
const Case steadyMemory("steady-memory", [] {
  constexpr uint32_t kCommandBuffers = 100;
  const Gpu& gpu = Gpu::open();
  const int frames = options().quick ? 10 : 100;
  const uint32_t draws = options().quick ? 100 : gpu.isSoftware() ? 20'000 : 100'000;
  const Canvas canvas(gpu);
  Counters counter(gpu, 1);
  const auto drawAll = [&](WGPURenderPassEncoder pass) {
    for (uint32_t i = 0; i < draws; ++i) Canvas::mark(pass, i % Canvas::kPixels);
  };
  std::mt19937 random;
  int64_t early = 0;
  for (int frame = 1; frame <= frames; ++frame) {
    const uint32_t large = random() % kCommandBuffers;
    std::vector<CommandBuffer> recorded;
    for (uint32_t i = 0; i < kCommandBuffers; ++i) {
      recorded.push_back(gpu.record([&](WGPUCommandEncoder encoder) {
        i == large ? canvas.pass(encoder, drawAll) : counter.encode(encoder, 1);
      }));
    }
    gpu.submit(recorded);
    recorded.clear();
    gpu.waitIdle();
    gpu.processEvents();
    if (frame == frames / 10) early = residentBytes();
  }
  const int64_t late = residentBytes();
  counter.checkCounts();
  canvas.checkMarks(draws);
  report("steady-memory", static_cast<double>(late) / kMebibyte);
  report("steady-memory-growth", static_cast<double>(late - early) / kMebibyte);
});

}  // namespace
}  // namespace bench
