// What commands cost. A time runs from creating the encoder to the return of submit, because the
// implementations divide their work differently between encoding, finish and submit.

#include <array>
#include <barrier>
#include <thread>

#include "fixtures.h"

namespace bench {
namespace {

void measureDraws(uint32_t objects) {
  const Gpu& gpu = Gpu::open();
  const Scene scene(gpu, objects);
  const double seconds = medianSubmitTime(gpu, [&] { gpu.submit(scene.recordDraws()); });
  scene.checkTarget();
  report(seconds * kNano / kDraws);
}

const Case distinctDraws("draws-distinct", [] { measureDraws(kDraws); });
const Case reusedDraws("draws-reused", [] { measureDraws(kFewObjects); });

const Case bundle("bundle", [] {
  const Gpu& gpu = Gpu::open();
  const Scene scene(gpu, kDraws);
  const RenderBundle recorded = scene.recordBundle();
  const double seconds = medianSubmitTime(gpu, [&] { gpu.submit(scene.recordReplay(recorded)); });
  scene.checkTarget();
  report("draws-bundle", seconds * kNano / kDraws);
});

// Eight command buffers, recorded by `threadCount` threads that live across frames, in one submit.
void measureParallelDraws(int threadCount) {
  constexpr int kPasses = 8;
  const Gpu& gpu = Gpu::open(threadCount == 1 ? Needs::Nothing : Needs::Threads);
  const Scene scene(gpu, kDraws);
  std::array<CommandBuffer, kPasses> recorded;
  const auto recordShare = [&](int thread) {
    for (int i = thread; i < kPasses; i += threadCount) {
      recorded[i] = scene.recordDraws(i == 0 ? WGPULoadOp_Clear : WGPULoadOp_Load);
    }
  };

  std::barrier together(threadCount);
  std::atomic<bool> stop = false;
  std::vector<std::jthread> helpers;
  for (int thread = 1; thread < threadCount; ++thread) {
    helpers.emplace_back([&, thread] {
      for (together.arrive_and_wait(); !stop; together.arrive_and_wait()) {
        recordShare(thread);
        together.arrive_and_wait();
      }
    });
  }
  const double seconds = medianSubmitTime(gpu, [&] {
    together.arrive_and_wait();
    recordShare(0);
    together.arrive_and_wait();
    gpu.submit(recorded);
    recorded = {};
  });
  stop = true;
  together.arrive_and_wait();
  scene.checkTarget(kPasses * kDraws);
  report(seconds * kNano / (kPasses * kDraws));
}

const Case oneThread("draws-1-thread", [] { measureParallelDraws(1); });
const Case eightThreads("draws-8-threads", [] { measureParallelDraws(8); });

const Case dispatches[] = {
    {"dispatches", [] { measureDispatches<Counters>(Gpu::open(), kDispatches, Until::Submitted); }},
    {"dispatches-done", [] { measureDispatches<Counters>(Gpu::open(), kDispatches, Until::Done); }},
    {"dispatches-dependent", [] { measureDispatches<Counters>(Gpu::open(), 1, Until::Done); }},
};

const Case smallSubmit("small-submit", [] { measureSmallSubmit<Counters>(Gpu::open()); });

const Case roundTrip("round-trip", [] {
  const Gpu& gpu = Gpu::open();
  Counters counter(gpu, 1);
  const Buffer staging = gpu.buffer(4, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
  uint32_t expected = 0;
  const double seconds = medianOf([&] {
    return timed([&] {
      gpu.submit(gpu.record([&](WGPUCommandEncoder encoder) {
        counter.encode(encoder, 1);
        wgpuCommandEncoderCopyBufferToBuffer(encoder, counter.buffers()[0], 0, staging, 0, 4);
      }));
      uint32_t count = 0;
      gpu.readMapped(staging, {&count, 1});
      check(count == ++expected, "the count read back is wrong");
    });
  });
  report("round-trip", seconds * kMicro);
});

}  // namespace
}  // namespace bench
