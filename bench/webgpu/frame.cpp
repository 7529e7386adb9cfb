// A whole frame: its time until the GPU is done, and the most memory that the process holds for it.

#include <optional>

#include "memory_probe.h"
#include "renderer.h"

namespace bench {
namespace {

constexpr double kMebibyte = 1 << 20;

// The memory is the whole process's, so run.py gives this workload a process of its own.
const Workload frame("frame", [] {
  const Gpu& gpu = Gpu::shared();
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

}  // namespace
}  // namespace bench
