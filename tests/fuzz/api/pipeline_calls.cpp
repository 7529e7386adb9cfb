// Calls that make shader modules, pipeline layouts and pipelines. WGSL has fuzzers of its own.

#include "wgsl/spirv/spirv.h"
#include "wgsl/wgsl.h"
#include "world.h"

namespace skua::fuzz {
namespace {

constexpr std::string_view kShader = R"(
  @group(0) @binding(0) var<uniform> tint: vec4f;
  @group(0) @binding(1) var picture: texture_2d<f32>;
  @group(0) @binding(2) var filtering: sampler;
  @group(1) @binding(0) var<storage, read_write> words: array<u32>;
  @group(1) @binding(1) var canvas: texture_storage_2d<rgba8unorm, write>;
  var<immediate> shift: u32;
  override width = 1u;
  @id(7) override scale = 1.0;
  var<workgroup> scratch: array<u32, width>;

  @compute @workgroup_size(width) fn compute() {
    words[shift] = scratch[0];
    textureStore(canvas, vec2(0), tint * scale);
  }
  @vertex fn vertex(@location(0) at: vec4f) -> @builtin(position) vec4f { return at * scale; }
  @fragment fn color() -> @location(0) vec4f {
    return tint * textureSample(picture, filtering, vec2f());
  }
  @fragment fn unsigned() -> @location(0) vec4u { return vec4(words[shift]); }
  struct Outputs { @location(0) a: vec4f, @location(1) b: vec4f, @builtin(frag_depth) z: f32 }
  @fragment fn outputs() -> Outputs { return Outputs(); }
)";

// Only the first device has its features, and only an automatic layout suits its texture.
constexpr std::string_view kNumbersShader = R"(
  struct Sums { most: atomic<u64>, total: atomic<f32> }
  @group(1) @binding(0) var<storage, read_write> sums: Sums;
  @group(1) @binding(1) var counts: texture_storage_2d<r32uint, atomic>;
  var<immediate> shift: i64;
  override width = 1lu;
  @id(7) override scale = 1lf;

  @compute @workgroup_size(u32(width)) fn compute() {
    atomicMax(&sums.most, width << u32(shift));
    atomicAdd(&sums.total, f32(scale));
  }
  @fragment fn color() { textureAtomicAdd(counts, vec2(i32(shift)), 1); }
)";

void createModule(World& w, Input& in) {
  const std::string_view source = in.flag(false) ? kNumbersShader : kShader;
  WGPUShaderSourceWGSL text{{in.chain(), WGPUSType_ShaderSourceWGSL},
                            view(source.substr(0, in.u64(source.size())))};
  const WGPUShaderModuleDescriptor desc{in.chain(&text.chain), in.label()};
  WGPUDevice device = w.device(in);
  w.modules[0] = wgpuDeviceCreateShaderModule(device, in.pointer(&desc));
}

// The module is not kept: SPIR-V reaches the driver as it is, so a pipeline needs it to be trusted.
void createSpirvModule(World& w, Input& in) {
  static const auto module = wgsl::compile(kShader, {});
  const wgsl::EntryPoint& entryPoint = module->entryPoints[in.below(module->entryPoints.size())];
  std::vector<uint32_t> words = wgsl::spirv::emit(wgsl::specialize(*module, entryPoint)).words;
  for (int i = 0; i < 4; ++i) {
    const size_t page = in.byte();
    uint32_t& word = words[(256 * page + in.byte()) % words.size()];
    word = in.u32(word);
  }
  WGPUShaderSourceSPIRV source{{nullptr, WGPUSType_ShaderSourceSPIRV},
                               static_cast<uint32_t>(in.count(words.size(), words.size())),
                               in.pointer(words.data())};
  const WGPUShaderModuleDescriptor desc{&source.chain};
  ShaderModule(wgpuDeviceCreateShaderModule(w.device(in), &desc));
}

void getCompilationInfo(World& w, Input& in) {
  w.startFuture<WGPUCompilationInfoCallbackInfo>(in, [&](const auto& info) {
    return wgpuShaderModuleGetCompilationInfo(w.modules.argument(in, 0), info);
  });
}

void createLayout(World& w, Input& in) {
  const WGPUBindGroupLayout groups[9] = {w.groupLayouts.argument(in, kReadGroup),
                                         w.groupLayouts.argument(in, kWriteGroup), nullptr,
                                         w.groupLayouts.argument(in, kReadGroup)};
  const WGPUPipelineLayoutDescriptor desc{in.chain(), in.label(), in.count(2, 9),
                                          in.pointer(groups), in.u32(4)};
  WGPUDevice device = w.device(in);
  w.layouts[0] = wgpuDeviceCreatePipelineLayout(device, in.pointer(&desc));
}

// The members that the three stages share.
struct Stage {
  Stage(World& w, Input& in, std::string_view usual)
      : module(w.modules.argument(in, 0)), entryPoint(view(usual)) {
    if (in.isUnusual()) {
      entryPoint = in.oneOf<WGPUStringView>(
          {view("unsigned"), view("outputs"), view("compute"), view(""), WGPU_STRING_VIEW_INIT});
    }
    constantCount = in.count(0, 2);
    if (constantCount != 0) {
      constants = {{{in.chain(), view("width"), in.f64(2)},
                    {nullptr, in.flag(false) ? in.label() : view("7"), in.f64(2)}}};
    }
  }

  template <typename State>
  State as() const {
    return {nullptr, module, entryPoint, constantCount, constants.data()};
  }

  WGPUShaderModule module;
  WGPUStringView entryPoint;
  size_t constantCount;
  std::array<WGPUConstantEntry, 2> constants{};
};

void createComputePipeline(World& w, Input& in) {
  const Stage stage(w, in, "compute");
  WGPUComputePipelineDescriptor desc{in.chain(), in.label(), w.layouts.argument(in, 0),
                                     stage.as<WGPUComputeState>()};
  desc.compute.nextInChain = in.chain();
  WGPUDevice device = w.device(in);
  const WGPUComputePipelineDescriptor* given = in.pointer(&desc);
  if (const uint32_t place = in.below(3); place < 2) {
    w.computePipelines[place] = wgpuDeviceCreateComputePipeline(device, given);
    return;
  }
  w.startFuture<WGPUCreateComputePipelineAsyncCallbackInfo>(in, [&](const auto& info) {
    return wgpuDeviceCreateComputePipelineAsync(device, given, info);
  });
}

WGPUDepthStencilState depthStencilState(World& w, Input& in) {
  const auto operation = [&] { return in.value({}, WGPUStencilOperation_DecrementWrap); };
  WGPUDepthStencilState state{
      .format = in.format(wgpuTextureGetFormat(w.textures[kDepth])),
      .depthWriteEnabled = in.value(WGPUOptionalBool_False, WGPUOptionalBool_Undefined),
      .depthCompare = in.value(WGPUCompareFunction_Always, WGPUCompareFunction_Always),
      .stencilFront = {in.value({}, WGPUCompareFunction_Always), operation(), operation()},
      .stencilBack = {.passOp = operation()},
      .stencilReadMask = in.u32(255),
      .stencilWriteMask = in.u32(255),
      .depthBias = static_cast<int32_t>(in.u32(0)),
      .depthBiasSlopeScale = in.f32(0),
      .depthBiasClamp = in.f32(0)};
  state.nextInChain = in.chain();
  return state;
}

WGPUBlendComponent blendComponent(Input& in) {
  return {in.value({}, WGPUBlendOperation_Max), in.value({}, WGPUBlendFactor_OneMinusSrc1Alpha),
          in.value({}, WGPUBlendFactor_OneMinusSrc1Alpha)};
}

void createRenderPipeline(World& w, Input& in) {
  const WGPUBlendState blend{blendComponent(in), blendComponent(in)};
  std::array<WGPUColorTargetState, 9> targets{};
  targets[0] = {in.chain(), in.format(wgpuTextureGetFormat(w.textures[kColor])), in.pointer(&blend),
                in.flags(WGPUColorWriteMask_All)};
  targets[1].format = in.format(WGPUTextureFormat_RGBA8Unorm);
  const Stage fragmentStage(w, in, "color");
  auto fragment = fragmentStage.as<WGPUFragmentState>();
  fragment.targetCount = in.count(1, targets.size());
  fragment.targets = in.pointer(targets.data());

  const WGPUVertexAttribute attributes[] = {
      {in.chain(), in.value(WGPUVertexFormat_Float32x4, WGPUVertexFormat_Unorm8x4BGRA), in.u64(0),
       in.u32(0)},
      {nullptr, WGPUVertexFormat_Uint8x2, 2, in.u32(1)}};
  std::array<WGPUVertexBufferLayout, 17> buffers{};
  buffers[0] = {nullptr, in.value(WGPUVertexStepMode_Vertex, WGPUVertexStepMode_Instance),
                in.u64(16), in.count(1, 2), in.pointer(attributes)};
  const Stage vertexStage(w, in, "vertex");
  auto vertex = vertexStage.as<WGPUVertexState>();
  vertex.bufferCount = in.count(1, buffers.size());
  vertex.buffers = in.pointer(buffers.data());

  const WGPUDepthStencilState depthStencil = depthStencilState(w, in);
  const WGPURenderPipelineDescriptor desc{
      in.chain(),
      in.label(),
      w.layouts.argument(in, 0),
      vertex,
      {in.chain(), in.value({}, WGPUPrimitiveTopology_TriangleStrip),
       in.value({}, WGPUIndexFormat_Uint32), in.value({}, WGPUFrontFace_CW),
       in.value({}, WGPUCullMode_Back), in.flag(false)},
      in.pointer(&depthStencil),
      {nullptr, in.u32(1), in.u32(~0U), in.flag(false)},
      in.pointer(&fragment)};
  WGPUDevice device = w.device(in);
  const WGPURenderPipelineDescriptor* given = in.pointer(&desc);
  if (const uint32_t place = in.below(3); place < 2) {
    w.renderPipelines[place] = wgpuDeviceCreateRenderPipeline(device, given);
    return;
  }
  w.startFuture<WGPUCreateRenderPipelineAsyncCallbackInfo>(in, [&](const auto& info) {
    return wgpuDeviceCreateRenderPipelineAsync(device, given, info);
  });
}

void getGroupLayout(World& w, Input& in) {
  const uint32_t role = in.below(kGroupRoles);
  const uint32_t index = in.u32(role);
  w.groupLayouts[role] =
      in.flip() ? wgpuComputePipelineGetBindGroupLayout(w.computePipelines.argument(in, 0), index)
                : wgpuRenderPipelineGetBindGroupLayout(w.renderPipelines.argument(in, 0), index);
}

}  // namespace

std::span<const Call> pipelineCalls() {
  static constexpr Call kCalls[] = {createModule,  createSpirvModule,     getCompilationInfo,
                                    createLayout,  createComputePipeline, createRenderPipeline,
                                    getGroupLayout};
  return kCalls;
}

void createPipelines(World& world) {
  Input plain;
  createModule(world, plain);
  createLayout(world, plain);
  createComputePipeline(world, plain);
  createRenderPipeline(world, plain);
}

}  // namespace skua::fuzz
