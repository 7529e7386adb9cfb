// What creating, releasing and writing resources costs. Each batch ends with a wait for the GPU,
// so that clean-up which an implementation defers is counted too.

#include <numeric>

#include "fixtures.h"

namespace bench {
namespace {

constexpr uint32_t kBatch = 2'000;

const Case bindGroups("bind-groups", [] {
  const Gpu& gpu = Gpu::open();
  const Counters counters(gpu, kBatch);
  std::vector<BindGroup> groups;
  const auto create = [&] {
    for (const Buffer& buffer : counters.buffers()) {
      groups.push_back(gpu.bindGroup(counters.layout(), {buffer}));
    }
  };
  const double seconds = cpuTimeOf([&] {
    create();
    groups.clear();
    gpu.flush();
  });

  create();
  gpu.submit(gpu.record([&](WGPUCommandEncoder encoder) {
    const ComputePass pass(encoder, counters.pipeline());
    for (const BindGroup& group : groups) pass.dispatch(group);
  }));
  check(gpu.read(counters.buffers(), 1) == std::vector<uint32_t>(kBatch, 1),
        "a bind group does not bind its buffer");
  report("bind-group", seconds * kNano / kBatch);
});

const Case buffers("buffers", [] {
  constexpr size_t kWords = 1024;
  const Gpu& gpu = Gpu::open();
  std::vector<Buffer> batch;
  const auto create = [&] {
    for (uint32_t i = 0; i < kBatch; ++i) batch.push_back(gpu.storage(kWords * 4));
  };
  const double seconds = cpuTimeOf([&] {
    create();
    for (const Buffer& buffer : batch) wgpuBufferDestroy(buffer);
    batch.clear();
    gpu.flush();
  });

  create();
  check(gpu.read(batch, kWords) == std::vector<uint32_t>(kBatch * kWords),
        "a new buffer is not zero");
  report("buffer", seconds * kNano / kBatch);
});

const Case smallWrites("small-writes", [] {
  constexpr size_t kWords = 64;
  const Gpu& gpu = Gpu::open();
  std::vector<Buffer> targets;
  for (uint32_t i = 0; i < kBatch; ++i) targets.push_back(gpu.storage(kWords * 4));
  std::vector<uint32_t> data(kBatch * kWords);
  std::iota(data.begin(), data.end(), 0);
  const double seconds = cpuTimeOf([&] {
    for (size_t i = 0; i < kBatch; ++i) {
      ++data[i * kWords];
      wgpuQueueWriteBuffer(gpu.queue(), targets[i], 0, &data[i * kWords], kWords * 4);
    }
    gpu.flush();
  });
  check(gpu.read(targets, kWords) == data, "a small write is wrong");
  report("small-write", seconds * kNano / kBatch);
});

const Case startUp("start-up", [] {
  loadApi(options().library);
  const double start = now();
  const Gpu& gpu = Gpu::open();
  const double seconds = now() - start;
  Counters counter(gpu, 1);
  counter.submit(1);
  counter.checkCounts();
  report("start-up", seconds * kMilli);
});

const Case firstFrame("first-frame", [] {
  loadApi(options().library);
  const double start = now();
  const Gpu& gpu = Gpu::open();
  const Scene scene(gpu, kFewObjects);
  gpu.submit(scene.recordDraws(WGPULoadOp_Clear, kFewObjects));
  gpu.waitIdle();
  const double seconds = now() - start;
  scene.checkTarget(kFewObjects);
  report(seconds * kMilli);
});

}  // namespace
}  // namespace bench
