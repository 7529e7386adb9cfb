#include "probe_test.h"

#include <algorithm>

#include "base/format.h"

namespace skua::test {
namespace {

std::string textOf(WGPUStringView view) {
  return view.data ? std::string(view.data, view.length) : "";
}

Report copyOf(const WGPUSkuaShaderReport& report) {
  std::vector<std::string> groups(report.debugGroupCount);
  std::transform(report.debugGroups, report.debugGroups + groups.size(), groups.begin(), textOf);
  return {report.type,
          report.fault,
          report.count,
          textOf(report.message),
          textOf(report.moduleLabel),
          textOf(report.pipelineLabel),
          textOf(report.passLabel),
          groups,
          report.stage,
          {report.invocationX, report.invocationY, report.invocationZ},
          report.lineNum,
          report.linePos,
          report.offset,
          report.length,
          report.otherLineNum,
          {report.values, report.values + report.valueCount}};
}

// Each of four points covers one pixel, and is shaded once in each stage.
constexpr char kRenderStages[] = R"(
struct Point {{ @builtin(position) at: vec4f, @location(0) @interpolate(flat) result: u32 }}
@vertex fn vertex(@builtin(vertex_index) n: u32) -> Point {{
  return Point(vec4f(f32(n) / 2 - 0.75, 0, 0, 1), {});
}}
@fragment fn fragment(point: Point) -> @location(0) u32 {{ return {}; }})";

constexpr char kComputeStage[] = R"(
@group(1) @binding(0) var<storage, read_write> results: array<u32, 4>;
@compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) {
  results[id.x % 4] = f(id.x);
})";

}  // namespace

std::ostream& operator<<(std::ostream& out, const Report& report) {
  return out << '\n' << report.message;
}

Listener::Listener(WGPUSkuaShaderFault faults) {
  options.faults = faults;
  options.callbackInfo.userdata1 = this;
  options.callbackInfo.callback = [](const WGPUSkuaShaderReport* report, void* userdata, void*) {
    auto& self = *static_cast<Listener*>(userdata);
    if (self.onReport) self.onReport();
    const std::lock_guard lock(self.mutex_);
    self.reports_.push_back(copyOf(*report));
  };
  const auto note = [](WGPUSkuaLogLevel level, WGPUStringView line, void* userdata, void*) {
    auto& self = *static_cast<Listener*>(userdata);
    const std::lock_guard lock(self.mutex_);
    if (level == WGPUSkuaLogLevel_Warning) self.log_.push_back(textOf(line));
  };
  wgpuSkuaSetLogCallback(note, this, nullptr);
}

Listener::~Listener() { wgpuSkuaSetLogCallback(nullptr, nullptr, nullptr); }

std::vector<Report> Listener::takeReports() {
  const std::lock_guard lock(mutex_);
  return std::exchange(reports_, {});
}

std::vector<std::string> Listener::takeLog() {
  const std::lock_guard lock(mutex_);
  return std::exchange(log_, {});
}

uint64_t lineOf(std::string_view source, std::string_view marker) {
  const size_t at = source.find(marker);
  return at == std::string_view::npos ? 0 : 1 + std::count(source.begin(), &source[at], '\n');
}

Probed::Probed(WGPUSkuaShaderFault faults, uint32_t maxPrintCount)
    : Listener(faults), Gpu([&] {
        options.maxPrintCount = maxPrintCount;
        return GpuOptions{.allFeatures = true, .chain = &options.chain};
      }()) {
  takeLog();
}

Probed::Outcome Probed::run(WGPUShaderStage stage, const std::string& declarations,
                            const std::string& body, const std::vector<Binding>& bindings) {
  Outcome outcome;
  outcome.source = format(
      "{}\n@group(0) @binding(0) var<storage> data: array<u32>;\n"
      "fn f(n: u32) -> u32 {{\n  _ = &data;\n{}\n}}",
      declarations, body);
  const Buffer data = bufferWith({10, 11, 12});
  std::vector<Binding> all = {data};
  all.insert(all.end(), bindings.begin(), bindings.end());
  const CommandEncoder encoder = createEncoder();

  if (stage == WGPUShaderStage_Compute) {
    const ComputePipeline pipeline = computePipeline(outcome.source += kComputeStage);
    const Buffer results = createBuffer(16);
    const ComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    wgpuComputePassEncoderSetBindGroup(pass, 0, bindGroup(pipeline, all), 0, nullptr);
    const BindGroupLayout second = wgpuComputePipelineGetBindGroupLayout(pipeline, 1);
    wgpuComputePassEncoderSetBindGroup(pass, 1, bindGroup(second, {results}), 0, nullptr);
    wgpuComputePassEncoderDispatchWorkgroups(pass, 2, 1, 1);
    wgpuComputePassEncoderEnd(pass);
    submit(encoder);
    outcome.results = read(results);
  } else {
    const bool isVertex = stage == WGPUShaderStage_Vertex;
    outcome.source += format(kRenderStages, isVertex ? "f(n)" : "0",
                             isVertex ? "point.result" : "f(u32(point.at.x))");
    const RenderPipeline pipeline = renderPipeline(
        outcome.source,
        {.targets = {{.format = WGPUTextureFormat_R32Uint, .writeMask = WGPUColorWriteMask_All}},
         .primitive = {.topology = WGPUPrimitiveTopology_PointList}});
    const Texture target = createTexture({4, 1, 1}, WGPUTextureFormat_R32Uint);
    const RenderPassEncoder pass = beginRenderPass(encoder, {cleared(viewOf(target))});
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, bindGroup(pipeline, all), 0, nullptr);
    wgpuRenderPassEncoderDraw(pass, 4, 1, 0, 0);
    wgpuRenderPassEncoderEnd(pass);
    submit(encoder);
    outcome.results = as<uint32_t>(readTexture(target));
  }
  outcome.reports = takeReports();
  return outcome;
}

Probed::Outcome Probed::runKernel(const std::string& source, uint32_t workgroups, uint32_t count) {
  const std::string whole =
      source + "\n@group(0) @binding(0) var<storage, read_write> out: array<u32>;";
  const Buffer out = createBuffer(count * sizeof(uint32_t));
  runCompute(whole, {out}, {workgroups, 1, 1});
  Words results = read(out);
  return {whole, std::move(results), takeReports()};
}

std::string nameOfStage(const testing::TestParamInfo<WGPUShaderStage>& test) {
  if (test.param == WGPUShaderStage_Compute) return "Compute";
  return test.param == WGPUShaderStage_Vertex ? "Vertex" : "Fragment";
}

}  // namespace skua::test
