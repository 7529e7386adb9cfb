// Occlusion queries, timestamps and resolves, in query sets that are used again and again.

#include "webgpu/queries.h"

#include "webgpu/canvas.h"
#include "webgpu/fixtures.h"
#include "webgpu/render_state.h"

namespace bench {
namespace {

constexpr uint32_t kMostQueries = 4'096;  // In one set.

// Writes `count` queries from `first` on in one pass. All but the first of each 32 pass a sample.
void queryPass(WGPUCommandEncoder encoder, const Canvas& canvas, const Queries& queries,
               uint32_t first, uint32_t count) {
  const auto draw = [&](WGPURenderPassEncoder pass) {
    for (uint32_t i = first; i < first + count; ++i) {
      wgpuRenderPassEncoderBeginOcclusionQuery(pass, i);
      Canvas::mark(pass, i % 32 != 0 ? i : Canvas::kPixels + Canvas::kExtent.width);
      wgpuRenderPassEncoderEndOcclusionQuery(pass);
    }
  };
  canvas.pass(encoder, draw, queries.set());
}

enum class Timed { Queries, Resolves };

// The set is written and resolved in `parts`. The result is the time of a part.
double measureOcclusion(uint32_t parts, Timed timedPart) {
  const Gpu& gpu = Gpu::open();
  const Canvas canvas(gpu);
  const Queries queries(gpu, WGPUQueryType_Occlusion, kMostQueries);
  const uint32_t count = kMostQueries / parts;
  if (timedPart == Timed::Resolves) {
    gpu.run(
        [&](WGPUCommandEncoder encoder) { queryPass(encoder, canvas, queries, 0, kMostQueries); });
  }
  const double seconds = medianUntilRun(gpu, [&](WGPUCommandEncoder encoder) {
    for (uint32_t first = 0; first < kMostQueries; first += count) {
      if (timedPart == Timed::Queries) queryPass(encoder, canvas, queries, first, count);
      queries.resolve(encoder, first, count);
    }
  });
  const std::vector<uint64_t> samples = queries.read();
  for (uint32_t i = 0; i < kMostQueries; ++i) {
    check((samples[i] != 0) == (i % 32 != 0), "an occlusion query is wrong");
  }
  return seconds / parts;
}

// `span` records some work between two timestamps, of which it is given the first.
using Span = std::function<void(WGPUCommandEncoder, WGPUQuerySet, uint32_t)>;

void measureTimestamps(const Gpu& gpu, uint32_t spans, const Span& span) {
  if (!gpu.offers(WGPUFeatureName_TimestampQuery)) {
    return reportUnmeasurable("the adapter has no timestamp queries");
  }
  const Queries queries(gpu, WGPUQueryType_Timestamp, 2 * spans);
  const double seconds = medianUntilRun(gpu, [&](WGPUCommandEncoder encoder) {
    for (uint32_t i = 0; i < spans; ++i) span(encoder, queries.set(), 2 * i);
    queries.resolve(encoder);
  });
  const std::vector<uint64_t> times = queries.read();
  for (size_t i = 0; i < times.size(); i += 2) {
    check(times[i] != 0 && times[i] <= times[i + 1], "a span ended before it began");
  }
  report(seconds * kMicro / spans);
}

void timeComputePasses(uint32_t passes) {
  const Gpu& gpu = Gpu::open(Needs::Timestamps);
  Counters counter(gpu, 1);
  measureTimestamps(gpu, passes, [&](WGPUCommandEncoder encoder, WGPUQuerySet set, uint32_t i) {
    const ComputeTimestamps writes{
        .querySet = set, .beginningOfPassWriteIndex = i, .endOfPassWriteIndex = i + 1};
    const WGPUComputePassDescriptor descriptor{.timestampWrites = &writes};
    counter.encode(encoder, 1, &descriptor);
  });
  counter.checkCounts();
}

void timeRenderPasses() {
  const Gpu& gpu = Gpu::open(Needs::Timestamps);
  const Texture target =
      gpu.texture({64, 64, 1}, WGPUTextureFormat_RGBA8Unorm, WGPUTextureUsage_RenderAttachment);
  const TextureView view = wgpuTextureCreateView(target, nullptr);
  const WGPURenderPassColorAttachment color = cleared(view);
  measureTimestamps(gpu, 200, [&](WGPUCommandEncoder encoder, WGPUQuerySet set, uint32_t i) {
    const RenderTimestamps writes{
        .querySet = set, .beginningOfPassWriteIndex = i, .endOfPassWriteIndex = i + 1};
    const WGPURenderPassDescriptor descriptor{
        .colorAttachmentCount = 1, .colorAttachments = &color, .timestampWrites = &writes};
    wgpuRenderPassEncoderEnd(
        RenderPassEncoder(wgpuCommandEncoderBeginRenderPass(encoder, &descriptor)));
  });
}

void timeOnEncoder() {
  const Gpu& gpu = Gpu::open(Needs::Timestamps);
  Counters counter(gpu, 1);
  measureTimestamps(gpu, 200, [&](WGPUCommandEncoder encoder, WGPUQuerySet set, uint32_t i) {
    wgpuCommandEncoderWriteTimestamp(encoder, set, i);
    counter.encode(encoder, 1);
    wgpuCommandEncoderWriteTimestamp(encoder, set, i + 1);
  });
  counter.checkCounts();
}

// Each of `count` sets of `size` queries is made, written in one pass, resolved and destroyed.
void churnQuerySets(uint32_t count, uint32_t size) {
  const Gpu& gpu = Gpu::open();
  const Canvas canvas(gpu);
  const double seconds = medianOf([&] {
    std::vector<Queries> sets;
    const double elapsed = timed([&] {
      gpu.run([&](WGPUCommandEncoder encoder) {
        for (uint32_t i = 0; i < count; ++i) {
          queryPass(encoder, canvas, sets.emplace_back(gpu, WGPUQueryType_Occlusion, size), 0,
                    size);
          sets.back().resolve(encoder);
        }
      });
      gpu.waitIdle();
      // wgpu-native aborts when a destroyed set is released, so there the release destroys it.
      for (Queries& queries : sets) {
        if (!kIsWgpuNative) wgpuQuerySetDestroy(queries.set());
        queries.releaseSet();
      }
    });
    const std::vector<uint64_t> samples = sets.back().read();
    check(samples[0] == 0 && samples[1] != 0, "a query of a new set is wrong");
    return elapsed;
  });
  report(seconds * kMicro / count);
}

const Case queryCases[] = {
    {"occlusion-queries",
     [] { report(measureOcclusion(1, Timed::Queries) * kNano / kMostQueries); }},
    {"occlusion-passes", [] { report(measureOcclusion(128, Timed::Queries) * kMicro); }},
    {"query-resolves", [] { report(measureOcclusion(128, Timed::Resolves) * kMicro); }},
    {"query-resolve-large", [] { report(measureOcclusion(1, Timed::Resolves) * kMicro); }},
    {"query-sets", [] { churnQuerySets(20, 32); }},
    {"query-set-large", [] { churnQuerySets(1, kMostQueries); }},
    {"timestamp-pass", [] { timeComputePasses(1); }},
    {"timestamp-compute-passes", [] { timeComputePasses(200); }},
    {"timestamp-render-passes", timeRenderPasses},
    {"timestamp-commands", timeOnEncoder},
};

}  // namespace
}  // namespace bench
