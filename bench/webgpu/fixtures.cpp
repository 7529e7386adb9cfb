#include "fixtures.h"

#include <algorithm>
#include <cmath>

#include "render_state.h"

namespace bench {
namespace {

constexpr WGPUTextureFormat kTargetFormat = WGPUTextureFormat_RGBA8Unorm;
constexpr WGPUExtent3D kTargetExtent{kTargetSize, kTargetSize, 1};

constexpr const char* kSceneShader = R"(
@group(0) @binding(0) var<uniform> color: vec4f;

@vertex fn place(@location(0) position: vec2f) -> @builtin(position) vec4f {
  return vec4f(position, 0, 1);
}
@fragment fn paint() -> @location(0) vec4f { return color; }
)";

constexpr const char* kCounterShader = R"(
@group(0) @binding(0) var<storage, read_write> count: u32;

@compute @workgroup_size(1) fn main() { count += 1u; }
)";

constexpr const char* kLongJobShader = R"(
struct State { seed: u32, sum: u32, spare: u32 }
@group(0) @binding(0) var<storage, read_write> state: State;

@compute @workgroup_size(1) fn main() {
  var x = state.seed;
  for (var i = 0u; i < 50000u; i++) { x = (x ^ (x >> 15u)) * 2246822519u + i; }
  state.sum += x;
}
)";

uint32_t longJobStep() {
  uint32_t x = 0;
  for (uint32_t i = 0; i < 50'000; ++i) x = (x ^ (x >> 15)) * 2246822519u + i;
  return x;
}

RenderPipeline createScenePipeline(const Gpu& gpu) {
  const ShaderModule module = gpu.shader(kSceneShader);
  const WGPUVertexAttribute position{.format = WGPUVertexFormat_Float32x2};
  const WGPUVertexBufferLayout vertices{.stepMode = WGPUVertexStepMode_Vertex,
                                        .arrayStride = 2 * sizeof(float),
                                        .attributeCount = 1,
                                        .attributes = &position};
  const WGPUBlendState blend{
      .color = {WGPUBlendOperation_Add, WGPUBlendFactor_One, WGPUBlendFactor_Zero},
      .alpha = {WGPUBlendOperation_Add, WGPUBlendFactor_One, WGPUBlendFactor_One}};
  RenderState state(module, kTargetFormat);
  state.targets[0].blend = &blend;
  state.descriptor.vertex.bufferCount = 1;
  state.descriptor.vertex.buffers = &vertices;
  return state.create(gpu);
}

}  // namespace

Scene::Scene(const Gpu& gpu, uint32_t objects) : gpu_(gpu), pipeline_(createScenePipeline(gpu)) {
  gpu.checkErrors();
  target_ = gpu.texture(kTargetExtent, kTargetFormat,
                        WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc);
  view_ = wgpuTextureCreateView(target_, nullptr);

  const BindGroupLayout layout = wgpuRenderPipelineGetBindGroupLayout(pipeline_, 0);
  for (uint32_t i = 0; i < objects; ++i) {
    Object& object = objects_.emplace_back();
    object.vertices = gpu.filled(WGPUBufferUsage_Vertex, objectTriangle(i));
    object.color = gpu.filled(WGPUBufferUsage_Uniform, objectColor(i));
    object.group = gpu.bindGroup(layout, {object.color});
  }
  gpu.flush();
}

RenderPassEncoder Scene::beginPass(WGPUCommandEncoder encoder, WGPULoadOp loadOp) const {
  return beginRenderPass(encoder, {.view = view_, .loadOp = loadOp, .storeOp = WGPUStoreOp_Store});
}

CommandBuffer Scene::recordDraws(WGPULoadOp loadOp, uint32_t draws) const {
  return gpu_.record([&](WGPUCommandEncoder encoder) {
    const RenderPassEncoder pass = beginPass(encoder, loadOp);
    wgpuRenderPassEncoderSetPipeline(pass, pipeline_);
    for (size_t drawn = 0; drawn < draws; drawn += objects_.size()) {
      for (const Object& object : objects_) {
        wgpuRenderPassEncoderSetBindGroup(pass, 0, object.group, 0, nullptr);
        wgpuRenderPassEncoderSetVertexBuffer(pass, 0, object.vertices, 0, WGPU_WHOLE_SIZE);
        wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
      }
    }
    wgpuRenderPassEncoderEnd(pass);
  });
}

RenderBundle Scene::recordBundle(uint32_t first, uint32_t count) const {
  const WGPURenderBundleEncoderDescriptor descriptor{
      .colorFormatCount = 1, .colorFormats = &kTargetFormat, .sampleCount = 1};
  const RenderBundleEncoder bundle =
      wgpuDeviceCreateRenderBundleEncoder(gpu_.device(), &descriptor);
  wgpuRenderBundleEncoderSetPipeline(bundle, pipeline_);
  for (uint32_t i = first; i < first + count; ++i) {
    const Object& object = objects_[i];
    wgpuRenderBundleEncoderSetBindGroup(bundle, 0, object.group, 0, nullptr);
    wgpuRenderBundleEncoderSetVertexBuffer(bundle, 0, object.vertices, 0, WGPU_WHOLE_SIZE);
    wgpuRenderBundleEncoderDraw(bundle, 3, 1, 0, 0);
  }
  return wgpuRenderBundleEncoderFinish(bundle, nullptr);
}

CommandBuffer Scene::recordReplay(WGPURenderBundle bundle) const {
  return gpu_.record([&](WGPUCommandEncoder encoder) {
    const RenderPassEncoder pass = beginPass(encoder, WGPULoadOp_Clear);
    wgpuRenderPassEncoderExecuteBundles(pass, 1, &bundle);
    wgpuRenderPassEncoderEnd(pass);
  });
}

void Scene::checkTarget(uint32_t draws) const {
  const auto objects = static_cast<uint32_t>(objects_.size());
  checkScene(gpu_.read(target_, kTargetExtent), objects, draws / objects);
}

Counters::Counters(const Gpu& gpu, uint32_t count)
    : gpu_(gpu),
      pipeline_(gpu.computePipeline(kCounterShader)),
      layout_(wgpuComputePipelineGetBindGroupLayout(pipeline_, 0)) {
  for (uint32_t i = 0; i < count; ++i) {
    buffers_.push_back(gpu.storage(sizeof(uint32_t)));
    groups_.push_back(gpu.bindGroup(layout_, {buffers_.back()}));
  }
}

void Counters::encode(WGPUCommandEncoder encoder, uint32_t dispatches,
                      const WGPUComputePassDescriptor* descriptor) {
  const ComputePass pass(encoder, pipeline_, descriptor);
  for (size_t done = 0; done < dispatches; done += groups_.size()) {
    for (const BindGroup& group : groups_) pass.dispatch(group);
  }
  dispatched_ += dispatches;
}

void Counters::submit(uint32_t dispatches) {
  gpu_.submit(gpu_.record([&](WGPUCommandEncoder encoder) { encode(encoder, dispatches); }));
}

void Counters::submitApart() {
  std::vector<CommandBuffer> recorded;
  for (const BindGroup& group : groups_) {
    recorded.push_back(gpu_.record(
        [&](WGPUCommandEncoder encoder) { ComputePass(encoder, pipeline_).dispatch(group); }));
  }
  gpu_.submit(recorded);
  dispatched_ += static_cast<uint32_t>(groups_.size());
}

void Counters::checkCounts() const {
  for (const uint32_t count : gpu_.read(buffers_, 1)) {
    check(count == dispatched_ / buffers_.size(), "a dispatch was lost or ran twice");
  }
}

LongJob::LongJob(const Gpu& gpu, double seconds)
    : gpu_(gpu), pipeline_(gpu.computePipeline(kLongJobShader)), state_(gpu.storage(12)) {
  const BindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline_, 0);
  group_ = gpu.bindGroup(layout, {state_});
  double fastest = HUGE_VAL;
  for (int i = 0; i < 4; ++i) {
    fastest = std::min(fastest, timed([&] {
                         submit();
                         gpu.waitIdle();
                       }));
  }
  dispatches_ = static_cast<uint32_t>(std::ceil(dispatches_ * seconds / fastest));
}

void LongJob::submit(WGPUBuffer alsoReading) {
  gpu_.submit(gpu_.record([&](WGPUCommandEncoder encoder) {
    {
      const ComputePass pass(encoder, pipeline_);
      for (uint32_t i = 0; i < dispatches_; ++i) pass.dispatch(group_);
    }
    if (alsoReading) wgpuCommandEncoderCopyBufferToBuffer(encoder, alsoReading, 0, state_, 8, 4);
  }));
  dispatched_ += dispatches_;
}

void LongJob::checkResult() const {
  check(gpu_.read(state_, 2)[1] == dispatched_ * longJobStep(), "the long job's sum is wrong");
}

}  // namespace bench
