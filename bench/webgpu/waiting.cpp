// Waiting: what it costs the waiter and the other threads, and whether futures leave anything.

#include <malloc.h>

#include <array>
#include <thread>

#include "fixtures.h"

namespace bench {
namespace {

// One small submit while a long job runs. The thread beside it waits for that job, or just sleeps.
double submitDuringJob(const Gpu& gpu, LongJob& job, Counters& counter, bool besideWaiter) {
  job.submit();
  std::atomic<bool> started = false;
  std::jthread neighbour([&] {
    WorkDone work;
    if (besideWaiter) gpu.onWorkDone(work);
    started = true;
    besideWaiter ? gpu.wait(work) : sleepFor(0.01);
  });
  while (!started) std::this_thread::yield();
  spinFor(0.003);
  const double seconds = timed([&] { counter.submit(1); });
  neighbour.join();
  gpu.waitIdle();
  return seconds;
}

void measureSubmitDuringJob(bool besideWaiter) {
  const Gpu& gpu = Gpu::open(besideWaiter ? Needs::Threads : Needs::Nothing);
  LongJob job(gpu, 0.025);
  Counters counter(gpu, 1);
  std::vector<double> samples(options().quick ? 1 : 9);
  for (double& sample : samples) sample = submitDuringJob(gpu, job, counter, besideWaiter);
  job.checkResult();
  counter.checkCounts();
  report(percentile(samples, 0.5) * kMicro);
}

const Case submitUndisturbed("submit-undisturbed", [] { measureSubmitDuringJob(false); });
const Case submitBesideWaiter("submit-beside-waiter", [] { measureSubmitDuringJob(true); });

const Case waitingCost("waiting-cost", [] {
  const Gpu& gpu = Gpu::open();
  LongJob job(gpu, options().quick ? 0.02 : 0.3);
  job.submit();
  const double threadBefore = threadCpuTime();
  const double processBefore = processCpuTime();
  const double seconds = timed([&] { gpu.waitIdle(); });
  const double thread = threadCpuTime() - threadBefore;
  const double process = processCpuTime() - processBefore;
  job.checkResult();
  report("waiting-thread", thread / seconds * 100);
  if (gpu.isSoftware()) return reportUnmeasurable("waiting-process", "the GPU is software");
  report("waiting-process", process / seconds * 100);
});

// A device that has done some work and now has none, with a thread waiting for its loss.
const Case idle("idle", [] {
  const Gpu& gpu = Gpu::open(Needs::Threads);
  Counters counter(gpu, 1);
  counter.submit(1);
  counter.checkCounts();
#ifndef BENCH_WGPU_NATIVE  // It has no lost future.
  WGPUFutureWaitInfo lost{.future = wgpuDeviceGetLostFuture(gpu.device())};
  std::jthread watcher([&] { wgpuInstanceWaitAny(gpu.instance(), 1, &lost, UINT64_MAX); });
#endif
  const double wakeUps = idleWakeUps();
  wgpuDeviceDestroy(gpu.device());
#ifndef BENCH_WGPU_NATIVE
  watcher.join();
  check(lost.completed, "the wait for the lost future ended before the loss");
#endif
  report("idle-wake-ups", wakeUps);
});

double heapBytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

// Work-done futures, in batches that ProcessEvents delivers. Every tenth batch follows a submit,
// so that not all are complete at birth. A slow implementation stops early.
const Case manyFutures("many-futures", [] {
  const Gpu& gpu = Gpu::open();
  Counters counter(gpu, 1);
  std::array<WorkDone, 1'000> batch;
  const auto runTenBatches = [&] {
    counter.submit(1);
    for (int i = 0; i < 10; ++i) {
      for (WorkDone& work : batch) gpu.onWorkDone(work, WGPUCallbackMode_AllowProcessEvents);
      for (const WorkDone& work : batch) {
        while (!work.done) gpu.processEvents();
        check(work.succeeded, "a work-done future failed");
      }
    }
    return 10.0 * batch.size();
  };
  for (int i = 0; i < 3; ++i) runTenBatches();

  const double target = options().quick ? 1e4 : 2e6;
  const double heapBefore = heapBytes();
  const double start = now();
  double futures = 0;
  while (futures < target && now() < start + 3) futures += runTenBatches();
  const double seconds = now() - start;
  const double growth = heapBytes() - heapBefore;
  counter.checkCounts();
  report("future", seconds * kNano / futures);
  report("futures-run", futures / 1e6);
  report("futures-heap", growth / 1024);
});

}  // namespace
}  // namespace bench
