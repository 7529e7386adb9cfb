// The commands that set state between dispatches. In each case one of them comes before every
// dispatch, and tells it which word of one buffer to add one to.

#include "data.h"
#include "webgpu/gpu.h"

namespace bench {
namespace {

constexpr uint32_t kCount = 1'000;
constexpr WGPUStringView kName{"layer", WGPU_STRLEN};

// A buffer of sums, kSpacing bytes apart, and what a case needs in order to add to them.
struct Sums {
  // The dynamic offset, if any, is that of the sums or of a uniform buffer of spacedWords().
  enum Dynamic { None, OfSums, OfUniform };

  explicit Sums(Dynamic dynamic, Needs needs = Needs::Nothing)
      : gpu(Gpu::open(needs)),
        // Written, since wgpu-native would zero what it has only reached by a dynamic offset.
        buffer(gpu.filled(WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc,
                          std::vector<uint32_t>(size_t{kCount} * kSpacing / 4))),
        uniform(gpu.filled(WGPUBufferUsage_Uniform, spacedWords(kCount))) {
    const auto entry = [](uint32_t binding, WGPUBufferBindingType type, bool isDynamic) {
      return WGPUBindGroupLayoutEntry{.binding = binding,
                                      .visibility = WGPUShaderStage_Compute,
                                      .buffer = {.type = type, .hasDynamicOffset = isDynamic}};
    };
    const BindGroupLayout groupLayout =
        gpu.bindGroupLayout({entry(0, WGPUBufferBindingType_Storage, dynamic == OfSums),
                             entry(1, WGPUBufferBindingType_Uniform, dynamic == OfUniform)});
    layout = gpu.pipelineLayout(
        groupLayout, needs == Needs::Immediates ? WGPUShaderStage_Compute : WGPUShaderStage_None);
    group = gpu.bindGroupOf(
        groupLayout, {{.buffer = buffer, .size = dynamic == OfSums ? kSpacing : WGPU_WHOLE_SIZE},
                      {.binding = 1, .buffer = uniform, .size = 16}});
  }

  // `body` may call count(i), which adds one to sum i.
  ComputePipeline pipeline(const std::string& body, const std::string& declarations = "") const {
    return gpu.computePipeline(declarations + R"(
@group(0) @binding(0) var<storage, read_write> sums: array<u32>;
@group(0) @binding(1) var<uniform> number: u32;
fn count(i: u32) { sums[i * 64u] += 1u; }
@compute @workgroup_size(1) fn main() {)" +
                                   body + "}",
                               layout);
  }

  void bind(WGPUComputePassEncoder pass) const {
    wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, nullptr);
  }
  void bindAt(WGPUComputePassEncoder pass, uint32_t i) const {
    const uint32_t offset = i * kSpacing;
    wgpuComputePassEncoderSetBindGroup(pass, 0, group, 1, &offset);
  }

  // `dispatch` is given the pass and each number below kCount. A run adds one to the first `sums`,
  // kCount / sums times.
  void measure(WGPUComputePipeline first, uint32_t sums, const auto& dispatch) const {
    uint32_t expected = 0;
    const double seconds = medianUntilRun(gpu, [&](WGPUCommandEncoder encoder) {
      const ComputePass pass(encoder, first);
      for (uint32_t i = 0; i < kCount; ++i) dispatch(pass, i);
      expected += kCount / sums;
    });
    const std::vector<uint32_t> words = gpu.read(buffer, uint64_t{kCount} * kSpacing / 4);
    for (size_t i = 0; i < kCount; ++i) {
      check(words[i * kSpacing / 4] == (i < sums ? expected : 0), "a dispatch had the wrong state");
    }
    report(seconds * kNano / kCount);
  }

  const Gpu& gpu;
  Buffer buffer;
  Buffer uniform;
  PipelineLayout layout;
  BindGroup group;
};

void setDynamicOffsets(Sums::Dynamic dynamic) {
  const Sums sums(dynamic);
  sums.measure(sums.pipeline("count(number - 1u);"), kCount,
               [&](const ComputePass& pass, uint32_t i) {
                 sums.bindAt(pass, i);
                 pass.dispatchAgain();
               });
}

void setImmediates() {
  const Sums sums(Sums::None, Needs::Immediates);
  const ComputePipeline pipeline =
      sums.pipeline("count(chosen);", std::string(kImmediateVariable) + " chosen: u32;");
  sums.measure(pipeline, kCount, [&](const ComputePass& pass, uint32_t i) {
    if (i == 0) sums.bind(pass);
    wgpuComputePassEncoderSetImmediates(pass, 0, &i, sizeof i);
    pass.dispatchAgain();
  });
}

void switchPipelines() {
  constexpr uint32_t kPipelines = 8;
  const Sums sums(Sums::None);
  std::vector<ComputePipeline> pipelines;
  for (uint32_t i = 0; i < kPipelines; ++i) {
    pipelines.push_back(sums.pipeline("count(" + std::to_string(i) + "u);"));
  }
  sums.measure(pipelines[0], kPipelines, [&](const ComputePass& pass, uint32_t i) {
    if (i == 0) sums.bind(pass);
    wgpuComputePassEncoderSetPipeline(pass, pipelines[i % kPipelines]);
    pass.dispatchAgain();
  });
}

void markDispatches() {
  const Sums sums(Sums::OfSums);
  sums.measure(sums.pipeline("count(0u);"), kCount, [&](const ComputePass& pass, uint32_t i) {
    wgpuComputePassEncoderPushDebugGroup(pass, kName);
    wgpuComputePassEncoderInsertDebugMarker(pass, kName);
    sums.bindAt(pass, i);
    pass.dispatchAgain();
    wgpuComputePassEncoderPopDebugGroup(pass);
  });
}

const Case dispatchStateCases[] = {
    {"dispatch-storage-offsets", [] { setDynamicOffsets(Sums::OfSums); }},
    {"dispatch-uniform-offsets", [] { setDynamicOffsets(Sums::OfUniform); }},
    {"dispatch-immediates", setImmediates},
    {"dispatch-pipelines", switchPipelines},
    {"dispatch-markers", markDispatches},
};

}  // namespace
}  // namespace bench
