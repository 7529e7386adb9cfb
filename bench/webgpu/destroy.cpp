// destroy(): how long the call takes beside a busy thread, and how soon the memory returns.

#include <algorithm>
#include <cmath>
#include <thread>

#include "fixtures.h"
#include "memory_probe.h"

namespace bench {
namespace {

const Case destroyUnderLoad("destroy-under-load", [] {
  const Gpu& gpu = Gpu::open(Needs::Threads);
  const Scene scene(gpu, kDraws);
  std::vector<Buffer> victims;
  gpu.submit(gpu.record([&](WGPUCommandEncoder encoder) {
    for (int i = 0; i < (options().quick ? 100 : 3'000); ++i) {
      victims.push_back(gpu.storage(64 << 10));
      wgpuCommandEncoderClearBuffer(encoder, victims.back(), 0, WGPU_WHOLE_SIZE);
    }
  }));
  gpu.waitIdle();

  std::atomic<int> frames = 0;
  std::jthread renderer([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      gpu.submit(scene.recordDraws());
      gpu.waitIdle();
      ++frames;
    }
  });
  while (frames == 0) sleepFor(0.001);

  std::vector<double> samples;
  const double end = now() + 1;
  for (const Buffer& victim : victims) {
    samples.push_back(timed([&] { wgpuBufferDestroy(victim); }));
    if (now() > end) break;
    spinFor(200 / kMicro);  // Spreads the calls over every phase of many frames.
  }
  renderer = {};
  scene.checkTarget();
  report("destroy-median", percentile(samples, 0.5) * kMicro);
  report("destroy-p99", percentile(samples, 0.99) * kMicro);
});

constexpr int64_t kLargeBuffer = int64_t{256} << 20;

// How long the job takes at best, from the return of submit.
double shortestRun(const Gpu& gpu, LongJob& job, WGPUBuffer buffer) {
  double shortest = HUGE_VAL;
  for (int i = 0; i < 3; ++i) {
    job.submit(buffer);
    shortest = std::min(shortest, timed([&] { gpu.waitIdle(); }));
  }
  return shortest;
}

// Destroys a buffer while a job uses it, and then makes no WebGPU call. Asking when the job ends
// would be a call, so its end is taken from the shortest of earlier runs, which can only overstate.
const Case memoryReturn("memory-return", [] {
  constexpr const char* kRow = "memory-return";
  constexpr double kPatience = 0.5;
  const Gpu& gpu = Gpu::open();
  const MemoryProbe probe(gpu.isSoftware());
  LongJob job(gpu, 0.02);

  const int64_t before = probe.bytesInUse();
  const Buffer buffer = gpu.storage(kLargeBuffer);
  gpu.submit(gpu.record([&](WGPUCommandEncoder encoder) {
    wgpuCommandEncoderClearBuffer(encoder, buffer, 0, WGPU_WHOLE_SIZE);
  }));
  const double jobTime = shortestRun(gpu, job, buffer);
  const int64_t peak = probe.bytesInUse();
  const int64_t mostOfIt = kLargeBuffer / 10 * 9;
  if (peak - before < mostOfIt) return reportUnmeasurable(kRow, "the driver does not show its use");

  job.submit(buffer);
  const double jobEnd = now() + jobTime;
  wgpuBufferDestroy(buffer);
  while (peak - probe.bytesInUse() < mostOfIt && now() < jobEnd + kPatience) sleepFor(0.0002);
  const double delay = now() - jobEnd;
  job.checkResult();
  if (delay >= kPatience) return reportMoreThan(kRow, kPatience * kMilli);
  report(kRow, std::max(delay, 0.0) * kMilli);
});

}  // namespace
}  // namespace bench
