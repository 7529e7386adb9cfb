// Whether the cost of one item stays flat: each figure is taken at one size, and at ten times that.

#include "fixtures.h"

namespace bench {
namespace {

double drawCost(const Gpu& gpu, const Scene& scene, uint32_t draws) {
  const double seconds =
      medianSubmitTime(gpu, [&] { gpu.submit(scene.recordDraws(WGPULoadOp_Clear, draws)); });
  scene.checkTarget(draws);
  return seconds / draws;
}

// The whole life of a small job, while `live` other buffers and bind groups that the GPU has used
// lie idle. A job makes a buffer and a bind group, submits a dispatch, and gives them up again.
double jobCost(const Gpu& gpu, uint32_t live) {
  Counters others(gpu, live);
  others.submit(live);
  gpu.waitIdle();
  const double seconds = medianOf([&] {
    std::vector<Buffer> buffers;
    const double running = timed([&] {
      for (uint32_t i = 0; i < kSmallSubmits; ++i) {
        buffers.push_back(gpu.storage(sizeof(uint32_t)));
        const BindGroup group = gpu.bindGroup(others.layout(), {buffers.back()});
        gpu.submit(gpu.record([&](WGPUCommandEncoder encoder) {
          ComputePass(encoder, others.pipeline()).dispatch(group);
        }));
      }
      gpu.waitIdle();
    });
    check(gpu.read(buffers, 1) == std::vector<uint32_t>(kSmallSubmits, 1),
          "a job was lost or ran twice");
    return running + timed([&] {
             for (const Buffer& buffer : buffers) wgpuBufferDestroy(buffer);
             buffers.clear();
             gpu.flush();
           });
  });
  return seconds / kSmallSubmits;
}

double commandBufferCost(const Gpu& gpu, uint32_t count) {
  Counters counters(gpu, count);
  const double seconds = medianOf([&] {
    return timed([&] {
      counters.submitApart();
      gpu.waitIdle();
    });
  });
  counters.checkCounts();
  return seconds / count;
}

const Workload scaling("scaling", [] {
  const Gpu& gpu = Gpu::shared();
  {
    const Scene scene(gpu, 500);
    report("scaling-draws", drawCost(gpu, scene, 5'000) * kNano);
    report("scaling-draws-10x", drawCost(gpu, scene, 50'000) * kNano);
  }
  report("scaling-live", jobCost(gpu, 2'000) * kMicro);
  report("scaling-live-10x", jobCost(gpu, 20'000) * kMicro);
  report("scaling-command-buffers", commandBufferCost(gpu, 100) * kMicro);
  report("scaling-command-buffers-10x", commandBufferCost(gpu, 1'000) * kMicro);
});

}  // namespace
}  // namespace bench
