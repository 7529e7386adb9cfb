// Growth cases for queries, indirect commands, bundles and passes.

#include <array>

#include "trial.h"
#include "webgpu/canvas.h"
#include "webgpu/fixtures.h"
#include "webgpu/queries.h"

namespace bench {
namespace {

// One pass writes every query. Only those in the first half of the set have a draw inside.
void queryOcclusion(Trial& trial) {
  const Canvas canvas(trial.gpu);
  const uint32_t drawn = trial.count / 2;
  while (trial.again()) {
    const Queries queries(trial.gpu, WGPUQueryType_Occlusion, trial.count);
    const auto order = trial.shuffled();
    const auto draw = [&](WGPURenderPassEncoder pass) {
      for (const uint32_t i : order) {
        wgpuRenderPassEncoderBeginOcclusionQuery(pass, i);
        if (i < drawn) Canvas::mark(pass, i);
        wgpuRenderPassEncoderEndOcclusionQuery(pass);
      }
    };
    trial.timeCommands([&](WGPUCommandEncoder encoder) {
      canvas.pass(encoder, draw, queries.set());
      queries.resolve(encoder);
    });
    const std::vector<uint64_t> samples = queries.read();
    for (uint32_t i = 0; i < trial.count; ++i) {
      check((samples[i] != 0) == (i < drawn), "an occlusion query is wrong");
    }
    canvas.checkMarks(drawn);
  }
}

// Compute passes of one dispatch, each of which writes two timestamps.
void queryTimestamps(Trial& trial) {
  if (!trial.gpu.offers(WGPUFeatureName_TimestampQuery)) {
    return reportUnmeasurable("the adapter has no timestamp queries");
  }
  Counters counter(trial.gpu, 1);
  while (trial.again()) {
    const Queries queries(trial.gpu, WGPUQueryType_Timestamp, 2 * trial.count);
    const auto order = trial.shuffled();
    trial.timeCommands([&](WGPUCommandEncoder encoder) {
      for (const uint32_t i : order) {
        const ComputeTimestamps writes{.querySet = queries.set(),
                                       .beginningOfPassWriteIndex = 2 * i,
                                       .endOfPassWriteIndex = 2 * i + 1};
        const WGPUComputePassDescriptor descriptor{.timestampWrites = &writes};
        counter.encode(encoder, 1, &descriptor);
      }
      queries.resolve(encoder);
    });
    const std::vector<uint64_t> times = queries.read();
    for (size_t i = 0; i < times.size(); i += 2) {
      check(times[i] != 0 && times[i] <= times[i + 1], "a pass ended before it began");
    }
    counter.checkCounts();
  }
}

// Records of indirect arguments. Two buffers hold them all, so that commands can alternate.
class Arguments {
 public:
  using Record = std::array<uint32_t, 4>;

  Arguments(const Trial& trial, Record (*recordOf)(uint32_t)) {
    std::vector<Record> records;
    for (uint32_t i = 0; i < trial.count; ++i) records.push_back(recordOf(i));
    for (Buffer& buffer : buffers_) buffer = trial.gpu.filled(WGPUBufferUsage_Indirect, records);
  }

  WGPUBuffer buffer(uint32_t record) const { return buffers_[record % 2]; }
  static uint64_t offset(uint32_t record) { return record * sizeof(Record); }

 private:
  std::array<Buffer, 2> buffers_;
};

void drawIndirect(Trial& trial) {
  const Canvas canvas(trial.gpu);
  const Arguments arguments(trial, [](uint32_t i) { return Arguments::Record{1, 1, i, 0}; });
  while (trial.again()) {
    const auto order = trial.shuffled();
    trial.timeCommands([&](WGPUCommandEncoder encoder) {
      canvas.pass(encoder, [&](WGPURenderPassEncoder pass) {
        for (const uint32_t i : order) {
          wgpuRenderPassEncoderDrawIndirect(pass, arguments.buffer(i), Arguments::offset(i));
        }
      });
    });
    canvas.checkMarks(trial.count);
  }
}

// One dispatch in three has no workgroups.
void dispatchIndirect(Trial& trial) {
  const Gpu& gpu = trial.gpu;
  const Counters counters(gpu, 0);
  const Arguments arguments(trial, [](uint32_t i) { return Arguments::Record{i % 3 != 2, 1, 1}; });
  while (trial.again()) {
    const Buffer total = gpu.storage(sizeof(uint32_t));
    const BindGroup group = gpu.bindGroup(counters.layout(), {total});
    const auto order = trial.shuffled();
    trial.timeCommands([&](WGPUCommandEncoder encoder) {
      const ComputePass pass(encoder, counters.pipeline());
      for (const uint32_t i : order) {
        pass.dispatchIndirect(group, arguments.buffer(i), Arguments::offset(i));
      }
    });
    check(gpu.read(total, 1)[0] == trial.count - trial.count / 3, "an indirect dispatch is wrong");
  }
}

void executeBundles(Trial& trial) {
  const Canvas canvas(trial.gpu);
  std::vector<RenderBundle> bundles;
  for (uint32_t i = 0; i < trial.count; ++i) bundles.push_back(canvas.bundleThatMarks(i));
  while (trial.again()) {
    std::vector<WGPURenderBundle> handles;
    for (const uint32_t i : trial.shuffled()) handles.push_back(bundles[i]);
    trial.timeCommands([&](WGPUCommandEncoder encoder) {
      canvas.pass(encoder, [&](WGPURenderPassEncoder pass) {
        for (const auto& bundle : handles) wgpuRenderPassEncoderExecuteBundles(pass, 1, &bundle);
      });
    });
    canvas.checkMarks(trial.count);
  }
}

// Render and compute passes alternate in one encoder, each pair inside one more debug group.
void alternatePasses(Trial& trial) {
  const Canvas canvas(trial.gpu);
  Counters counter(trial.gpu, 1);
  while (trial.again()) {
    trial.timeCommands([&](WGPUCommandEncoder encoder) {
      for (uint32_t i = 0; i < trial.count; ++i) {
        wgpuCommandEncoderPushDebugGroup(encoder, {"group", WGPU_STRLEN});
        canvas.pass(encoder, [&](WGPURenderPassEncoder pass) { Canvas::mark(pass, i); });
        counter.encode(encoder, 1);
      }
      for (uint32_t i = 0; i < trial.count; ++i) wgpuCommandEncoderPopDebugGroup(encoder);
    });
    canvas.checkMarks(trial.count);
    counter.checkCounts();
  }
}

const Growth cases[] = {
    {"occlusion-queries", queryOcclusion}, {"timestamps", queryTimestamps, Needs::Timestamps},
    {"indirect-draws", drawIndirect},      {"indirect-dispatches", dispatchIndirect},
    {"bundles", executeBundles},           {"passes", alternatePasses},
};

}  // namespace
}  // namespace bench
