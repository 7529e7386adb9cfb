// Whether the cost of one item stays flat: each figure is taken at a small size and a large one.

#include <string>

#include "fixtures.h"

namespace bench {
namespace {

double drawCost(const Gpu& gpu, uint32_t draws) {
  const Scene scene(gpu, 500);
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

// A dispatch among many that all use one group, which has one buffer or eight.
double repeatedDispatchCost(const Gpu& gpu, bool hasEight) {
  constexpr uint32_t kCount = 1'000;
  std::string code = "@group(0) @binding(0) var<storage, read_write> count: u32;";
  std::string body = "count += 1;";
  std::vector<Buffer> b;
  b.push_back(gpu.storage(sizeof(uint32_t)));
  while (hasEight && b.size() < 8) {
    const std::string n = std::to_string(b.size());
    code += "@group(0) @binding(" + n + ") var<storage, read_write> copy" + n + ": u32;";
    body += "copy" + n + " = count;";
    b.push_back(gpu.storage(sizeof(uint32_t)));
  }
  const ComputePipeline pipeline =
      gpu.computePipeline(code + "@compute @workgroup_size(1) fn main() {" + body + "}");
  const BindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0);
  const BindGroup group =
      hasEight ? gpu.bindGroup(layout, {b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7]})
               : gpu.bindGroup(layout, {b[0]});
  uint32_t expected = 0;
  const double seconds = medianSubmitTime(gpu, [&] {
    gpu.submit(gpu.record([&](WGPUCommandEncoder encoder) {
      const ComputePass pass(encoder, pipeline);
      pass.dispatch(group);
      for (uint32_t i = 1; i < kCount; ++i) pass.dispatchAgain();
    }));
    expected += kCount;
  });
  check(gpu.read(b.back(), 1)[0] == expected, "a dispatch was lost or ran twice");
  return seconds / kCount;
}

const Case cases[] = {
    {"bindings-1", [] { report(repeatedDispatchCost(Gpu::open(), false) * kNano); }},
    {"bindings-8", [] { report(repeatedDispatchCost(Gpu::open(), true) * kNano); }},
    {"scaling-draws", [] { report(drawCost(Gpu::open(), 5'000) * kNano); }},
    {"scaling-draws-10x", [] { report(drawCost(Gpu::open(), 50'000) * kNano); }},
    {"scaling-live", [] { report(jobCost(Gpu::open(), 2'000) * kMicro); }},
    {"scaling-live-10x", [] { report(jobCost(Gpu::open(), 20'000) * kMicro); }},
    {"scaling-command-buffers", [] { report(commandBufferCost(Gpu::open(), 100) * kMicro); }},
    {"scaling-command-buffers-10x", [] { report(commandBufferCost(Gpu::open(), 1'000) * kMicro); }},
};

}  // namespace
}  // namespace bench
