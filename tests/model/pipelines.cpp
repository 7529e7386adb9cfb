// Puts the shaders together from their ports, and compiles them. compute_steps.cpp and raster.cpp
// do on the CPU what the entry points here do on the GPU.

#include "model/shaders.h"
#include "support/gpu.h"

namespace skua::test::model {
namespace {

const std::string kBlend = R"(
  fn blend(a: u32, b: u32) -> u32 {
    let product = (a * 31 + b + 1) * 0x9E3779B1;
    return product ^ (product >> 15);
  })";

// Each cell of the sink takes in its share of the source, so that every cell of that matters.
const std::string kKernel = R"(
  @compute @workgroup_size(8)
  fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let size = groups * vec3u(8, 1, 1);
    let start = blend(blend(blend(saltLoad() + pepper, groups.x), groups.y), groups.z);
    let sources = sourceCount();
    let sinks = sinkCount();
    for (var i = id.x + size.x * (id.y + size.y * id.z); i < sinks; i += size.x * size.y * size.z) {
      var value = blend(start + i, sinkLoad(i));
      for (var j = i; j < max(sources, sinks); j += sinks) {
        value = blend(value, sourceLoad(j % sources));
      }
      sinkStore(i, value);
    }
  })";

// A point's depth is an odd multiple of 1/256 and a cleared depth an even one, so that the two are
// never equal, however a format rounds them.
const std::string kVertexShader = R"(
  struct Point { @builtin(position) position: vec4f, @location(0) @interpolate(flat) hash: u32 }
  @vertex fn place(@location(0) word: u32, @builtin(vertex_index) vertex: u32,
                   @builtin(instance_index) instance: u32) -> Point {
    let hash = blend(blend(blend(saltLoad(), word), vertex), instance);
    let grid = (vec2f(vec2u(hash, hash >> 4) & vec2u(15)) + 0.5) * 0.125;
    let depth = f32(((hash >> 8) & 255) | 1) * 0.00390625;
    return Point(vec4f(grid.x - 1, 1 - grid.y, depth, 1), hash);
  })";

constexpr std::string_view kNormalise = R"(
  @group(0) @binding(0) var<storage, read_write> numbers: array<vec2u>;
  @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
    numbers[id.x] = vec2u(u32(any(numbers[id.x] != vec2u())), 0);
  })";

std::string fragmentShader(const Targets& targets, const Style& style) {
  if (targets.colors.empty()) return {};
  std::string members;
  std::string values;
  for (size_t i = 0; i < targets.colors.size(); ++i) {
    const bool isUint = targets.colors[i] == WGPUTextureFormat_R32Uint;
    members += format("@location({0}) color{0}: {1},", i, isUint ? "u32" : "vec4f");
    values += format("{}(value + {}),", isUint ? "u32" : "unpack4x8unorm", i);
  }
  return format(R"(
    struct Colors {{ {} }}
    @fragment fn shade(@location(0) @interpolate(flat) hash: u32) -> Colors {{
      let value = blend(hash, {});
      {}
      return Colors({});
    }})",
                members, style.source ? "sourceLoad((hash >> 16) % sourceCount())" : "0",
                style.sink ? "sinkStore((hash >> 16) % sinkCount(), value);" : "", values);
}

WGPUDepthStencilState depthStencilState(const Targets& targets) {
  WGPUDepthStencilState state = WGPU_DEPTH_STENCIL_STATE_INIT;
  state.format = targets.depthStencil;
  state.depthCompare = WGPUCompareFunction_Greater;
  state.depthWriteEnabled = targets.depthReadOnly ? WGPUOptionalBool_False : WGPUOptionalBool_True;
  if (targets.hasStencil()) {
    state.stencilReadMask = kStencilReadMask;
    state.stencilFront.compare = WGPUCompareFunction_GreaterEqual;
    if (!targets.stencilReadOnly) {
      state.stencilFront.failOp = WGPUStencilOperation_Replace;
      state.stencilFront.passOp = WGPUStencilOperation_IncrementWrap;
    }
    state.stencilBack = state.stencilFront;
  }
  return state;
}

}  // namespace

bool Pipelines::isInArray(const Port& port) const {
  return !port.layout.buffer.hasDynamicOffset &&
         wgpuDeviceHasFeature(gpu_.device, WGPUFeatureName_SkuaBindingArrays);
}

std::string Pipelines::declare(const Port* port, uint32_t group, std::string_view name) const {
  if (!port) return {};
  std::string text = port->wgsl;
  const bool isElement = isInArray(*port);
  if (isElement) {
    text.insert(text.find(';'), ">");
    text.replace(text.find("$:"), 2, "$All: binding_array<");
  }
  std::string wgsl = format("\n@group({}) @binding(0) ", group);
  for (size_t i = 0; i < text.size(); ++i) {
    wgsl += text[i] == '$' ? name : std::string_view(&text[i], 1);
    if (isElement && text[i] == '$' && !std::isupper(text[i + 1]))
      wgsl += format("All[{}]", kElement);
  }
  return wgsl;
}

WGPUBindGroupLayout Pipelines::layout(const Port& port) {
  BindGroupLayout& known = layouts_[&port];
  WGPUBindGroupLayoutEntry entry = port.layout;
  entry.bindingArraySize = isInArray(port) ? kElement + 2 : 0;
  const WGPUBindGroupLayoutDescriptor desc{.entryCount = 1, .entries = &entry};
  if (!known) known = wgpuDeviceCreateBindGroupLayout(gpu_.device, &desc);
  return known;
}

PipelineLayout Pipelines::layout(const std::vector<const Port*>& ports, uint32_t immediateSize) {
  std::vector<WGPUBindGroupLayout> groups;
  for (const Port* port : ports) {
    if (port) groups.push_back(layout(*port));
  }
  const WGPUPipelineLayoutDescriptor desc{.bindGroupLayoutCount = groups.size(),
                                          .bindGroupLayouts = groups.data(),
                                          .immediateSize = immediateSize};
  return wgpuDeviceCreatePipelineLayout(gpu_.device, &desc);
}

WGPUComputePipeline Pipelines::pipeline(const Kernel& kernel) {
  ComputePipeline& known = kernels_[&kernel];
  if (known) return known;
  std::vector<const Port*> ports(3, &kSaltPort);
  ports[kernel.sourceGroup] = kernel.source;
  ports[kernel.sinkGroup] = kernel.sink;
  const char* pepper = kernel.takesImmediate ? "var<immediate> pepper: u32;" : "const pepper = 0u;";
  const std::string wgsl = kBlend + kKernel + pepper + declare(&kSaltPort, 0, "salt") +
                           declare(kernel.source, kernel.sourceGroup, "source") +
                           declare(kernel.sink, kernel.sinkGroup, "sink");
  return known = gpu_.computePipeline(wgsl, layout(ports, kernel.takesImmediate ? 4 : 0));
}

WGPURenderPipeline Pipelines::pipeline(const Targets& targets, const Style& style) {
  RenderPipeline& known = styles_[&style];
  if (known) return known;
  const PipelineLayout groups = layout({&kSaltPort, style.source, style.sink});
  const WGPUVertexAttribute word{.format = WGPUVertexFormat_Uint32};
  const WGPUDepthStencilState depthStencil = depthStencilState(targets);
  RenderState state{.targets = {},
                    .buffers = {{nullptr, WGPUVertexStepMode_Vertex, 4, 1, &word}},
                    .depthStencil = targets.depthStencil ? &depthStencil : nullptr,
                    .layout = groups};
  for (const WGPUTextureFormat color : targets.colors) {
    state.targets.push_back({.format = color, .writeMask = WGPUColorWriteMask_All});
  }
  state.primitive.topology = WGPUPrimitiveTopology_PointList;
  state.multisample.count = targets.sampleCount;
  const std::string wgsl = kBlend + kVertexShader + fragmentShader(targets, style) +
                           declare(&kSaltPort, 0, "salt") + declare(style.source, 1, "source") +
                           declare(style.sink, 2, "sink");
  return known = gpu_.renderPipeline(wgsl, state);
}

void Pipelines::encodeNormalise(WGPUCommandEncoder encoder, const Slice& slice) {
  if (!normalise_) normalise_ = gpu_.computePipeline(kNormalise);
  const BindGroup group =
      gpu_.bindGroup(normalise_, {{slice.buffer->handle, slice.range.first, slice.range.count}});
  Gpu::dispatch(encoder, normalise_, group, {slice.range.count / 8, 1, 1});
}

}  // namespace skua::test::model
